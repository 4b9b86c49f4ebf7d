// Package compressed reads compressed files within a memory budget: every
// member or stream of one to its very end, or the text of one piece of it.
package compressed

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed/bzip2"
	"github.com/wordmill/wordmill/internal/reading/compressed/inflate"
)

// UnsupportedError says why a file that may well be sound cannot be read.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// IsUnsupported reports whether an error is about a feature of a file, and not about damage.
func IsUnsupported(err error) bool {
	_, ok := errors.AsType[UnsupportedError](err)
	return ok || errors.Is(err, bzip2.ErrRandomized)
}

// Decoder reads one file after another, and reuses the buffers that are costly to set up.
type Decoder struct {
	ctx     context.Context // It is stored because an io.Reader takes no context.
	budget  *buffer.Budget
	use     buffer.Use
	input   *bufio.Reader
	inflate *inflate.Reader
	// At most one of these three is set. window is the most memory that it has needed.
	zstd   *zstd.Decoder
	xz     *xz.Reader
	bzip2  *bzip2.Reader
	window int64
}

// NewDecoder returns a Decoder that takes its windows from budget, and whose readers fail once ctx has ended.
func NewDecoder(ctx context.Context, budget *buffer.Budget) *Decoder {
	return &Decoder{ctx: ctx, budget: budget, use: buffer.Window}
}

// NewArchiveDecoder returns a Decoder for an archive, whose members may need a Decoder of their own.
func NewArchiveDecoder(ctx context.Context, budget *buffer.Budget) *Decoder {
	return &Decoder{ctx: ctx, budget: budget, use: buffer.ArchiveWindow}
}

// Open starts to decompress a source. The reader that it returned before must no longer be used.
func (d *Decoder) Open(format Format, source io.Reader) (io.Reader, error) {
	text, err := d.open(format, source)
	return stoppable{d.ctx, text}, err
}

// stoppable looks at its context before each read, because a few stored bytes can hold gigabytes of text.
type stoppable struct {
	ctx  context.Context
	text io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	return s.text.Read(p)
}

func (d *Decoder) open(format Format, source io.Reader) (io.Reader, error) {
	if d.input == nil {
		d.input = bufio.NewReaderSize(nil, 128<<10)
	}
	d.input.Reset(source)
	switch format {
	case Gzip:
		return &members{Decoder: d, wrapper: gzipWrapper}, nil
	case Deflate:
		return &members{Decoder: d, wrapper: zlibWrapper}, nil
	case RawDeflate:
		return d.startInflating(), nil
	case Bzip2:
		if err := d.reserveBzip2(); err != nil {
			return nil, err
		}
		d.bzip2.Reset(d.input)
		return d.bzip2, nil
	case Zstd:
		return d.openZstd()
	case XZ:
		return d.openXZ()
	}
	panic("compressed: unknown format " + string(format))
}

func (d *Decoder) reserveBzip2() error {
	if d.bzip2 != nil {
		return nil
	}
	d.Release()
	if err := d.budget.Hold(d.use, bzip2.Memory); err != nil {
		return err
	}
	d.bzip2, d.window = new(bzip2.Reader), bzip2.Memory
	return nil
}

// Shrink gives back the memory that a large window took.
func (d *Decoder) Shrink() {
	if d.window > buffer.Large {
		d.Release()
	}
}

// Release gives back all that the Decoder took from its budget. It can still be used afterwards.
func (d *Decoder) Release() {
	d.zstd, d.xz, d.bzip2, d.window = nil, nil, nil, 0
	d.budget.Release(d.use)
}

// skipPadding returns io.EOF if nothing follows but the zeros with which some writers fill their last block.
func (d *Decoder) skipPadding() error {
	for zeros := 0; ; zeros++ {
		switch b, err := d.input.ReadByte(); {
		case err != nil:
			return err
		case b != 0 && zeros > 0:
			return fmt.Errorf("%d zero bytes lie between two members", zeros)
		case b != 0:
			return d.input.UnreadByte()
		}
	}
}

// unexpectedEOF turns io.EOF into io.ErrUnexpectedEOF.
func unexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
