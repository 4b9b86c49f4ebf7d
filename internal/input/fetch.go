package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// Small remote files are fetched ahead, or the store's latency would be paid
// once for each of them in turn.
const (
	maxBundle    = 1 << 20
	bytesAhead   = 8 << 20
	bundlesAhead = 64
)

// source is a piece, and a way to read any range of its file.
type source struct {
	job.Piece
	open func(offset, length int64) (io.ReadCloser, error)
}

// bundle is the pieces that one request fetches: a small object, or small files
// that lie end to end in the uploads. With no size, it is one piece left to stream.
type bundle struct {
	pieces job.Split
	size   int64

	ready chan struct{}
	data  []byte
	err   error
}

type fetcher struct {
	store   store.Store
	uploads job.Location
}

// sources yields a split's pieces in order.
func (f fetcher) sources(ctx context.Context, split job.Split) iter.Seq2[source, error] {
	return func(yield func(source, error) bool) {
		var fetches sync.WaitGroup
		defer fetches.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		room := semaphore.NewWeighted(bytesAhead)
		bundles := make(chan *bundle, bundlesAhead)
		fetches.Go(func() {
			defer close(bundles)
			for rest := split; len(rest) > 0; {
				b := nextBundle(rest)
				rest = rest[len(b.pieces):]
				if b.size > 0 {
					if room.Acquire(ctx, b.size) != nil {
						return
					}
					fetches.Go(func() { f.fetch(ctx, b) })
				}
				select {
				case bundles <- b:
				case <-ctx.Done():
					return
				}
			}
		})

		for b := range bundles {
			if !f.yieldBundle(ctx, b, yield) {
				return
			}
			room.Release(b.size)
		}
		if ctx.Err() != nil {
			yield(source{}, context.Cause(ctx))
		}
	}
}

func nextBundle(rest job.Split) *bundle {
	first := rest[0]
	if !first.Whole() || first.Size > maxBundle || !first.Uploaded && !first.Location.IsS3() {
		return &bundle{pieces: rest[:1]}
	}
	b := &bundle{pieces: rest[:1], size: first.Size, ready: make(chan struct{})}
	for _, next := range rest[1:] {
		if !first.Uploaded || !next.Uploaded || !next.Whole() ||
			next.UploadOffset != first.UploadOffset+b.size || b.size+next.Size > maxBundle {
			break
		}
		b.pieces, b.size = rest[:len(b.pieces)+1], b.size+next.Size
	}
	return b
}

func (f fetcher) fetch(ctx context.Context, b *bundle) {
	defer close(b.ready)
	reader, err := f.open(ctx, b.pieces[0].File, 0, b.size)
	if err != nil {
		b.err = err
		return
	}
	data := bytes.NewBuffer(make([]byte, 0, b.size+bytes.MinRead))
	_, err = data.ReadFrom(reader)
	b.data, b.err = data.Bytes(), errors.Join(err, reader.Close())
}

func (f fetcher) yieldBundle(ctx context.Context, b *bundle, yield func(source, error) bool) bool {
	if b.size == 0 {
		piece := b.pieces[0]
		return yield(source{piece, func(offset, length int64) (io.ReadCloser, error) {
			return f.open(ctx, piece.File, offset, length)
		}}, nil)
	}
	if <-b.ready; b.err != nil {
		yield(source{}, b.err)
		return false
	}
	rest := b.data
	for _, piece := range b.pieces {
		data := rest[:piece.Size]
		rest = rest[piece.Size:]
		open := func(offset, length int64) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(data[offset : offset+length])), nil
		}
		if !yield(source{piece, open}, nil) {
			return false
		}
	}
	return true
}

func (f fetcher) open(ctx context.Context, file job.File, offset, length int64) (io.ReadCloser, error) {
	if file.Uploaded {
		return store.OpenBlob(ctx, f.store, f.uploads, file.UploadOffset+offset, length), nil
	}
	reader, err := f.store.Open(ctx, file.Location, file.Version, offset, length)
	return reader, explain(file.Location, err)
}

// explain adds the way out to an error in opening an input.
func explain(at job.Location, err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission) && !at.IsS3():
		return unreadable(at, err)
	case errors.Is(err, store.ErrChanged) || errors.Is(err, store.ErrNotFound):
		return fmt.Errorf("%w: run the job again once the input is at rest", err)
	}
	return err
}
