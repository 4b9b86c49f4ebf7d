package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/panics"
)

// Small files are fetched ahead and in parallel. Otherwise the task would wait
// for the store, or for a cold disk, once for every file.
const (
	maxPrefetch     = 1 << 20
	bytesAhead      = 8 << 20
	prefetchesAhead = 64
	// localFilesPerPrefetch is enough local files to be worth a goroutine.
	localFilesPerPrefetch = 32
)

// source is a piece, and a way to read any range of its file.
type source struct {
	job.Piece
	open record.Opener
}

// prefetch is the pieces that one goroutine fetches: a small object, or several small files that
// are local or adjacent in the uploads. If size is zero, it is one piece that is streamed instead.
type prefetch struct {
	pieces job.Split
	size   int64

	// data is a slice of the ring. held is its size plus any gap that it left at the end of the ring.
	data  []byte
	held  int64
	ready chan struct{}
	err   error
}

// ring is a ring buffer for prefetches. They release their space in the order in which they reserved it.
type ring struct {
	size, next int64
	memory     []byte
	room       *semaphore.Weighted
}

func (r *ring) reserve(ctx context.Context, p *prefetch) error {
	if r.memory == nil {
		r.memory = make([]byte, r.size)
	}
	if p.held = p.size; r.next+p.size > r.size {
		p.held, r.next = p.size+r.size-r.next, 0
	}
	p.data = r.memory[r.next:][:p.size]
	r.next += p.size
	return r.room.Acquire(ctx, p.held)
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

		ahead := ring{size: min(bytesAhead, split.Bytes()), room: semaphore.NewWeighted(bytesAhead)}
		prefetches := make(chan *prefetch, prefetchesAhead)
		// stopped is set before prefetches is closed.
		var stopped error
		fetches.Go(func() {
			defer close(prefetches)
			stopped = panics.Catch(func() error { return f.startFetches(ctx, split, &ahead, &fetches, prefetches) })
		})

		for p := range prefetches {
			if !f.yieldPrefetched(ctx, p, yield) {
				return
			}
			ahead.room.Release(p.held)
		}
		if err := cmp.Or(context.Cause(ctx), stopped); err != nil {
			yield(source{}, err)
		}
	}
}

// startFetches sends all of a split's pieces to started, in order, and fetches the small ones as the ring has room.
func (f fetcher) startFetches(ctx context.Context, split job.Split, ahead *ring, fetches *sync.WaitGroup, started chan<- *prefetch) error {
	for rest := split; len(rest) > 0; {
		p := nextPrefetch(rest)
		rest = rest[len(p.pieces):]
		if p.size > 0 {
			if err := ahead.reserve(ctx, p); err != nil {
				return err
			}
			fetches.Go(func() {
				defer close(p.ready)
				p.err = panics.Catch(func() error { return f.fetch(ctx, p) })
			})
		}
		select {
		case started <- p:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func nextPrefetch(rest job.Split) *prefetch {
	first := rest[0]
	if !first.Whole() || first.Size > maxPrefetch {
		return &prefetch{pieces: rest[:1]}
	}
	p := &prefetch{pieces: rest[:1], size: first.Size, ready: make(chan struct{})}
	for _, next := range rest[1:] {
		adjoins := first.Uploaded && next.Uploaded && next.UploadOffset == first.UploadOffset+p.size
		if !adjoins && (!isLocal(first) || !isLocal(next) || len(p.pieces) == localFilesPerPrefetch) || !next.Whole() || p.size+next.Size > maxPrefetch {
			break
		}
		p.pieces, p.size = rest[:len(p.pieces)+1], p.size+next.Size
	}
	return p
}

func isLocal(piece job.Piece) bool { return !piece.Uploaded && !piece.Location.IsS3() }

func (f fetcher) fetch(ctx context.Context, p *prefetch) error {
	if first := p.pieces[0]; first.Uploaded {
		return f.readInto(ctx, first.File, p.data)
	}
	rest := p.data
	for _, piece := range p.pieces {
		if err := f.readInto(ctx, piece.File, rest[:piece.Size]); err != nil {
			return err
		}
		rest = rest[piece.Size:]
	}
	return nil
}

func (f fetcher) readInto(ctx context.Context, file job.File, data []byte) error {
	reader, err := f.open(ctx, file, 0, int64(len(data)))
	if err != nil {
		return err
	}
	_, err = io.ReadFull(reader, data)
	return errors.Join(err, reader.Close())
}

func (f fetcher) yieldPrefetched(ctx context.Context, p *prefetch, yield func(source, error) bool) bool {
	if p.size == 0 {
		return yield(f.stream(ctx, p.pieces[0]), nil)
	}
	if <-p.ready; p.err != nil {
		yield(source{}, p.err)
		return false
	}
	rest := p.data
	for _, piece := range p.pieces {
		data := rest[:piece.Size]
		rest = rest[piece.Size:]
		if !yield(source{piece, openBytes(data)}, nil) {
			return false
		}
	}
	return true
}

// stream returns a source that reads a piece from the store when it is needed.
func (f fetcher) stream(ctx context.Context, piece job.Piece) source {
	return source{piece, func(offset, length int64) (io.ReadCloser, error) { return f.open(ctx, piece.File, offset, length) }}
}

func (f fetcher) open(ctx context.Context, file job.File, offset, length int64) (io.ReadCloser, error) {
	if file.Uploaded {
		return store.OpenBlob(ctx, f.store, f.uploads, file.UploadOffset+offset, length), nil
	}
	reader, err := f.store.Open(ctx, file.Location, file.Version, offset, length)
	return reader, ExplainOpenError(file.Location, err)
}

// openBytes opens ranges of a file that is in memory.
func openBytes(data []byte) record.Opener {
	return func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data[offset : offset+length])), nil
	}
}
