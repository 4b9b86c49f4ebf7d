package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/wordmill/wordmill/internal/job"
)

func TestBlobRoundTrip(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, s Store, root job.Location) {
		at := root.Join("blob")
		for _, size := range []int64{0, 3, chunkSize, 2*chunkSize + 3} {
			data := noise(int(size))
			w := NewBlobWriter(t.Context(), s, at)
			writeUnevenly(t, w, data)
			check(t, w.Close())
			w.Abort()
			if w.Size() != size {
				t.Errorf("Size is %d, want %d", w.Size(), size)
			}
			for _, span := range [][2]int64{{0, size}, {size, size}, {chunkSize - 1, chunkSize + 1}, {chunkSize, chunkSize + 9}} {
				from, to := min(span[0], size), min(span[1], size)
				got, err := io.ReadAll(OpenBlob(t.Context(), s, at, from, to-from))
				if err != nil || !bytes.Equal(got, data[from:to]) {
					t.Errorf("bytes %d to %d of %d: got %d and %v", from, to, size, len(got), err)
				}
			}
		}
		wantNames(t, s, at, "000000", "000001", "000002")
		check(t, iotest.TestReader(OpenBlob(t.Context(), s, at, chunkSize-50, 100), noise(chunkSize + 50)[chunkSize-50:]))

		_, err := io.ReadAll(OpenBlob(t.Context(), s, at, 2*chunkSize, 4))
		wantError(t, err, ErrNotFound, "000002")
		check(t, s.Delete(t.Context(), at.Join("000001")))
		_, err = io.ReadAll(OpenBlob(t.Context(), s, at, chunkSize-1, 2))
		wantError(t, err, ErrNotFound, "000001")
	})
}

// heldStore ends each Put with the next error that it is sent.
type heldStore struct {
	Store
	begun   atomic.Int64
	results chan error
}

func (s *heldStore) Put(context.Context, job.Location, []byte) error {
	s.begun.Add(1)
	return <-s.results
}

func TestBlobWriterHoldsTwoChunksAndAbortWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &heldStore{results: make(chan error)}
		w := NewBlobWriter(t.Context(), s, "blob")
		var aborted atomic.Bool
		var writeErr error
		go func() {
			_, writeErr = w.Write(make([]byte, 4*chunkSize))
			w.Abort()
			aborted.Store(true)
		}()
		synctest.Wait()
		if s.begun.Load() != 2 {
			t.Errorf("%d puts are in flight, want 2", s.begun.Load())
		}

		full := errors.New("disk full")
		s.results <- full
		synctest.Wait()
		if aborted.Load() {
			t.Error("Abort returned with a put in flight")
		}
		s.results <- nil
		synctest.Wait()
		wantError(t, writeErr, full)
		wantError(t, w.Close(), full)
		if s.begun.Load() != 2 {
			t.Error("a put began after the failure")
		}
	})
}
