package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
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

// Pipe is an input that can be read only once, and that may block for ever.
type Pipe struct {
	name   job.Location
	open   func() (io.ReadCloser, error)
	stream io.ReadCloser
	// head holds the bytes that Peek has taken from the stream, and file is what they show.
	head []byte
	file job.File
}

// NewPipe returns a Pipe that calls open only when its bytes are needed, because opening a named pipe waits for its writer.
func NewPipe(name job.Location, open func() (io.ReadCloser, error)) *Pipe {
	return &Pipe{name: name, open: open}
}

// pipeBody reads what Peek has not read. It closes the pipe at its end, and names it in its errors.
type pipeBody struct{ *Pipe }

func (p pipeBody) Read(data []byte) (n int, err error) {
	if p.stream == nil {
		stream, err := p.open()
		if err != nil {
			return 0, Unreadable(p.name, err)
		}
		p.stream = stream
	}
	if n, err = p.stream.Read(data); err != nil {
		_ = p.Close() // It was only read.
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = Unreadable(p.name, err)
	}
	return n, err
}

// Close makes any further Read return io.EOF. A terminal would otherwise wait for more.
func (p pipeBody) Close() (err error) {
	if p.stream != nil {
		err = p.stream.Close()
	}
	p.stream = io.NopCloser(strings.NewReader(""))
	return err
}

// all returns all of the pipe's bytes, including any that Peek has read.
func (p *Pipe) all() io.Reader { return io.MultiReader(bytes.NewReader(p.head), pipeBody{p}) }

// Open returns all of the pipe's bytes, from a reader that gives up when ctx ends. It may be called once.
func (p *Pipe) Open(ctx context.Context) io.ReadCloser { return p.interruptible(ctx, p.all()) }

// interruptible reads on a goroutine of its own, which is left behind if the pipe blocks.
func (p *Pipe) interruptible(ctx context.Context, from io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		writer.CloseWithError(panics.Catch(func() error {
			_, err := io.CopyBuffer(writer, struct{ io.Reader }{from}, make([]byte, 256<<10))
			if err != nil {
				_ = pipeBody{p}.Close()
			}
			return err
		}))
	}()
	return reader
}

// Peek waits for the pipe's first bytes, and returns their number. It is less than
// PipeHead only if the pipe has ended. After an error, the pipe must not be used.
func (p *Pipe) Peek(ctx context.Context) (_ int, err error) {
	if p.head == nil {
		p.head, err = io.ReadAll(p.interruptible(ctx, io.LimitReader(pipeBody{p}, PipeHead)))
	}
	return len(p.head), err
}

// CanStream reports whether the pipe is best read as it arrives, and not from a copy. Peek must come first.
func (p *Pipe) CanStream(ctx context.Context, spec job.Spec) (bool, error) {
	p.file = job.File{Location: p.name, Size: int64(len(p.head))}
	k, err := Inspect(ctx, spec, &p.file, openBytes(p.head), Inspection{OfPipe: true, MeasureFrom: unknownSize})
	switch {
	case k.Archive != "" || k.ReadsRanges:
		return false, err // Their readers go back and forth.
	case k.Compression == compressed.Bzip2 || k.Compression == compressed.XZ:
		return false, err // These are so slow that it pays to divide the blocks of a copy among the cores.
	}
	// To say where an error is in a text that was converted to UTF-8, the reader must read that text again.
	return k.Transcoder(spec.Reading.OnInvalid) == nil, err
}

// readPipe reads a whole pipe, and adds its bytes to arrived as it goes.
func (t *task) readPipe(p *Pipe, arrived *atomic.Int64) error {
	if n, err := p.Peek(t.ctx); n == 0 || err != nil {
		return err
	}
	defer pipeBody{p}.Close()
	defer func() { p.head = nil }()
	streams, err := p.CanStream(t.ctx, t.spec)
	if err != nil {
		return err
	}
	file := p.file
	file.Size = unknownSize
	stream := whole(file, func(int64, int64) (io.ReadCloser, error) { return io.NopCloser(p.all()), nil })
	t.progress = arrived
	if streams {
		return t.read(stream)
	}

	copied, err := spill.Create(t.spillDir)
	if err != nil {
		return err
	}
	defer copied.Close()
	body, _ := t.newContent(stream).stored.open(0, unknownSize)
	if file.Size, err = io.Copy(copied, body); err != nil {
		return err
	}
	t.progress = new(atomic.Int64)
	return t.read(whole(file, copied.OpenRange))
}
