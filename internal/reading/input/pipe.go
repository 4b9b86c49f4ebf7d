package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/support/panics"
	"github.com/wordmill/wordmill/internal/support/spill"
)

const (
	// PipeHead is how much of a pipe Peek reads. That is enough to decompress the start of its text.
	PipeHead = 1 << 20
	// unknownSize is the size of a pipe whose end has not been seen.
	unknownSize = 1 << 60
)

// Pipe is an input that can be read only once.
type Pipe struct {
	name job.Location
	open func() (io.ReadCloser, error)
	// After Peek, head holds the first bytes. rest is nil if they are all that there is.
	head []byte
	rest io.ReadCloser
}

// NewPipe returns a Pipe that calls open only when its bytes are needed, because opening a named pipe waits for its writer.
func NewPipe(name job.Location, open func() (io.ReadCloser, error)) *Pipe {
	return &Pipe{name: name, open: open}
}

// Peek waits for the pipe's first bytes, and returns their number. It is less than
// PipeHead only if the pipe has ended. After an error, the pipe must not be used.
func (p *Pipe) Peek(ctx context.Context) (int, error) {
	if p.head != nil {
		return len(p.head), nil
	}
	done := make(chan error, 1)
	go func() { done <- panics.Catch(func() error { return p.readHead(ctx) }) }()
	select {
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return 0, cmp.Or(context.Cause(ctx), Unreadable(p.name, err))
		}
		return len(p.head), nil
	}
}

func (p *Pipe) readHead(ctx context.Context) error {
	stream, err := p.open()
	if err != nil {
		return err
	}
	untilDone := &meteredReader{ctx: ctx, reader: stream, count: new(atomic.Int64)}
	if p.head, err = io.ReadAll(io.LimitReader(untilDone, PipeHead)); err != nil || len(p.head) < PipeHead {
		_ = stream.Close() // it was only read
		return err
	}
	p.rest = stream
	return nil
}

// Open returns all of the pipe's bytes, including any that Peek has read. It may be called once.
func (p *Pipe) Open() (io.ReadCloser, error) {
	switch head := bytes.NewReader(p.head); {
	case p.head == nil:
		return p.open()
	case p.rest == nil:
		return io.NopCloser(head), nil
	default:
		return struct {
			io.Reader
			io.Closer
		}{io.MultiReader(head, p.rest), p.rest}, nil
	}
}

// file describes the part of the pipe that Peek has read.
func (p *Pipe) file() job.File {
	return job.File{Location: p.name, Size: int64(len(p.head)), Compression: string(compressed.BySignature(p.head))}
}

// openHead reads a range of the pipe, as far as Peek has read it.
func (p *Pipe) openHead(offset, length int64) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(bytes.NewReader(p.head), offset, length)), nil
}

// CanStream reports whether the pipe is best read as it arrives, and not from a copy. Peek must come first.
func (p *Pipe) CanStream(ctx context.Context, reading job.Reading) (bool, error) {
	_, streams, err := p.inspect(ctx, reading)
	return streams, err
}

// inspect says what the pipe's first bytes show it to be, and whether it can be read as it arrives.
func (p *Pipe) inspect(ctx context.Context, reading job.Reading) (file job.File, streams bool, err error) {
	if file, err = Inspect(ctx, p.openHead, p.file(), reading, Inspection{IsPipe: true, MeasureFrom: unknownSize}); err != nil {
		return file, false, err
	}
	k := KindOfFile(file, reading)
	switch {
	case k.Archive != "" || k.Format == job.ParquetInput:
		return file, false, nil // Their readers go back and forth.
	case k.Compression == compressed.Bzip2 || k.Compression == compressed.XZ:
		return file, false, nil // These are so slow that it pays to divide the blocks of a copy among the cores.
	}
	t, err := newSample(ctx, reading)
	if err != nil {
		return file, false, err
	}
	t.reading = reading
	// To say where an error is in a text that was converted to UTF-8, the reader must read that text again.
	c, err := t.openContent(source{job.Piece{File: file, End: file.Size}, p.openHead}, k)
	_ = c.close() // whoever reads the pipe meets any other error again
	return file, !errors.Is(err, errIsParquet) && t.transcoder(c, k) == nil, nil
}

// readPipe reads a whole pipe, and adds its bytes to arrived as it goes.
func (t *task) readPipe(p *Pipe, spillDir string, arrived *atomic.Int64) error {
	if n, err := p.Peek(t.ctx); n == 0 {
		return err
	}
	file, streams, err := p.inspect(t.ctx, t.reading)
	if err != nil {
		return err
	}
	stream, err := p.Open()
	if err != nil {
		return err
	}
	defer func() { p.head, _ = nil, stream.Close() }()
	body := &meteredReader{ctx: t.ctx, reader: pipeBody{p.name, stream}, count: arrived}
	if !streams {
		return t.readCopy(file, body, spillDir)
	}

	// The first range that is opened is the whole pipe. Any later one is its head, for an error's message.
	opened := false
	open := func(offset, length int64) (io.ReadCloser, error) {
		if opened {
			return p.openHead(offset, length)
		}
		opened = true
		return io.NopCloser(body), nil
	}
	file.Size = unknownSize
	return t.read(source{job.Piece{File: file, End: file.Size}, open})
}

// readCopy reads a stream by way of a temporary file.
func (t *task) readCopy(file job.File, stream io.Reader, spillDir string) error {
	copied, err := spill.Create(spillDir)
	if err != nil {
		return err
	}
	defer copied.Close()
	if file.Size, err = io.Copy(copied, stream); err != nil {
		return err
	}
	return t.read(source{job.Piece{File: file, End: file.Size}, copied.OpenRange})
}

// pipeBody names a pipe in its errors.
type pipeBody struct {
	name   job.Location
	stream io.Reader
}

func (b pipeBody) Read(p []byte) (int, error) {
	n, err := b.stream.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = Unreadable(b.name, err)
	}
	return n, err
}
