package store

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/support/spill"
)

const (
	// bufferSize is the largest piece that is held in memory.
	bufferSize = 8 << 20
	// smallBuffer is the size up to which a buffer grows gradually. Beyond it, a full-size buffer is used.
	smallBuffer = 512 << 10
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// piece is the section of a stream that one request carries: a blob's chunk or an upload's part.
type piece struct {
	index       int
	size, limit int64
	data        []byte
	spool       *spill.File // takes the place of data if limit is above bufferSize
	spoolSum    uint32
}

func (p *piece) write(data []byte) error {
	p.size += int64(len(data))
	if p.spool != nil {
		p.spoolSum = crc32.Update(p.spoolSum, castagnoli, data)
		_, err := p.spool.Write(data)
		return err
	}
	if cap(p.data) != bufferSize && (p.index > 0 || p.size > smallBuffer) {
		p.data = append(buffers.Get().(*[bufferSize]byte)[:0], p.data...)
	}
	p.data = append(p.data, data...)
	return nil
}

func (p *piece) checksum() uint32 {
	if p.spool != nil {
		return p.spoolSum
	}
	return crc32.Checksum(p.data, castagnoli)
}

func (p *piece) reader() io.Reader {
	if p.spool != nil {
		return io.NewSectionReader(p.spool, 0, p.size)
	}
	return bytes.NewReader(p.data)
}

func (p *piece) free() {
	if p.spool != nil {
		_ = p.spool.Close()
	} else if cap(p.data) == bufferSize {
		buffers.Put((*[bufferSize]byte)(p.data[:bufferSize]))
	}
}

// pieceWriter cuts a stream into pieces, and sends each while the next one fills.
type pieceWriter struct {
	limit    func(index int) int64
	send     func(context.Context, *piece) error
	spillDir string

	ctx     context.Context // ends at the first failure
	cancel  context.CancelCauseFunc
	sending errgroup.Group
	slots   chan struct{} // one token for each piece that exists
	filling *piece
	count   int
	size    int64
}

// start prepares a writer that holds at most the given number of pieces at once.
func (w *pieceWriter) start(ctx context.Context, pieces int) {
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.slots = make(chan struct{}, pieces)
}

func (w *pieceWriter) Write(data []byte) (written int, err error) {
	for written < len(data) && w.ctx.Err() == nil {
		if w.filling == nil {
			w.beginPiece()
			continue
		}
		n := int(min(int64(len(data)-written), w.filling.limit-w.filling.size))
		if err := w.filling.write(data[written : written+n]); err != nil {
			w.cancel(err)
			break
		}
		written += n
		w.size += int64(n)
		if w.filling.size == w.filling.limit {
			w.sendPiece()
		}
	}
	return written, context.Cause(w.ctx)
}

// beginPiece waits for room. It leaves w.filling nil only if w.ctx has ended.
func (w *pieceWriter) beginPiece() {
	select {
	case w.slots <- struct{}{}:
	case <-w.ctx.Done():
		return
	}
	next := &piece{index: w.count, limit: w.limit(w.count)}
	if next.limit > bufferSize {
		var err error
		if next.spool, err = spill.Create(w.spillDir); err != nil {
			w.cancel(err)
			return
		}
	}
	w.filling = next
	w.count++
}

func (w *pieceWriter) sendPiece() {
	full := w.filling
	w.filling = nil
	w.sending.Go(func() error {
		err := w.send(w.ctx, full)
		if err != nil {
			w.cancel(err)
		}
		full.free()
		<-w.slots
		return err
	})
}

// flush sends what is left, waits for every piece, and closes the writer.
func (w *pieceWriter) flush() error {
	defer w.stop()
	if w.filling != nil && w.ctx.Err() == nil {
		w.sendPiece()
	}
	err := w.sending.Wait()
	return cmp.Or(context.Cause(w.ctx), err)
}

// stop closes the writer, and returns once no piece is in flight.
func (w *pieceWriter) stop() {
	w.cancel(fs.ErrClosed)
	_ = w.sending.Wait()
	if w.filling != nil {
		w.filling.free()
		w.filling = nil
	}
}
