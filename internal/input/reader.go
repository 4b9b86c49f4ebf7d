package input

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/words"
)

// Reader reads the split of one map task.
type Reader struct {
	Store store.Store
	Spec  job.Spec
	// Memory is the task's, of which the reader takes what MemoryFor says.
	Memory   int64
	SpillDir string
	// Progress counts the bytes read from the store.
	Progress *atomic.Int64
}

// Consumer takes what a Reader reads.
type Consumer struct {
	// Text takes input that is text.
	Text words.Scanner
	// Counted takes input that is words with their counts already.
	Counted words.Sink
}

// MemoryFor says how much reading a split may hold. The rest of the task's memory is the table's.
func (r Reader) MemoryFor(job.Split) int64 { return 24 << 20 }

// Read feeds each of the split's pieces to the consumer.
func (r Reader) Read(ctx context.Context, split job.Split, consumer Consumer) (job.ReadCounters, error) {
	feeder := newFeeder(consumer.Text, r.Spec.Reading.OnInvalid, split.Bytes())
	for src, err := range (fetcher{r.Store, r.Spec.Uploads()}).sources(ctx, split) {
		if err != nil {
			return job.ReadCounters{}, err
		}
		piece := newCutReader(src, r.Spec.Counting.Separators())
		err := feeder.feed(text{
			Reader: meteredReader{ctx, piece, r.Progress},
			name:   src.Location,
			start:  func() int64 { return piece.offset },
		})
		if err = errors.Join(err, piece.Close()); err != nil {
			return job.ReadCounters{}, err
		}
	}
	return job.ReadCounters{}, nil
}

// meteredReader counts bytes, and is where a long read notices that it should stop.
type meteredReader struct {
	ctx    context.Context
	reader io.Reader
	count  *atomic.Int64
}

func (r meteredReader) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	n, err := r.reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}
