package compressed

import (
	"io"
	"sync"

	"github.com/wordmill/wordmill/internal/support/panics"
)

const (
	chunkSize   = 256 << 10
	chunksAhead = 4
)

// Ahead reads a source on another goroutine, so that one core decompresses while another counts.
type Ahead struct {
	full, empty chan []byte
	stop        chan struct{}
	reading     sync.WaitGroup
	// err is set before full is closed.
	err           error
	chunk, unread []byte
}

// ReadAhead starts reading. Nothing else may use the source until the Ahead is closed.
// A panic in the source is returned by Read as an error.
func ReadAhead(source io.Reader) *Ahead {
	a := &Ahead{full: make(chan []byte, chunksAhead), empty: make(chan []byte, chunksAhead), stop: make(chan struct{})}
	for range chunksAhead {
		a.empty <- make([]byte, chunkSize)
	}
	a.reading.Go(func() {
		defer close(a.full)
		for a.err == nil {
			select {
			case chunk := <-a.empty:
				a.full <- a.fill(chunk[:chunkSize], source)
			case <-a.stop:
				a.err = io.ErrClosedPipe
			}
		}
	})
	return a
}

// fill differs from io.ReadFull in that it keeps io.EOF and io.ErrUnexpectedEOF apart.
func (a *Ahead) fill(chunk []byte, source io.Reader) []byte {
	filled := 0
	a.err = panics.Catch(func() (err error) {
		var n int
		for ; filled < len(chunk) && err == nil; filled += n {
			n, err = source.Read(chunk[filled:])
		}
		return err
	})
	return chunk[:filled]
}

func (a *Ahead) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.chunk != nil {
			a.empty <- a.chunk
		}
		if a.chunk = <-a.full; a.chunk == nil {
			return 0, a.err
		}
		a.unread = a.chunk
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// Close waits until the source is no longer being read.
func (a *Ahead) Close() {
	close(a.stop)
	a.reading.Wait()
}
