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
	// Progress counts the bytes read from the store.
	Progress *atomic.Int64
}

// Read feeds the text of each of the split's pieces to scanner.
func (r Reader) Read(ctx context.Context, split job.Split, scanner words.Scanner) error {
	feeder := newFeeder(scanner, r.Spec.Reading.OnInvalid, split.Bytes())
	for src, err := range (fetcher{r.Store, r.Spec.Uploads()}).sources(ctx, split) {
		if err != nil {
			return err
		}
		piece := newCutReader(src, r.Spec.Counting.Separators())
		err := feeder.feed(text{
			Reader: meteredReader{ctx, piece, r.Progress},
			name:   src.Location,
			start:  func() int64 { return piece.offset },
		})
		if err = errors.Join(err, piece.Close()); err != nil {
			return err
		}
	}
	return nil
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
