package compressed

import (
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"
)

func (d *Decoder) openZstd() (_ io.Reader, err error) {
	frames := &zstdFrames{Decoder: d}
	// Before a file's first frame, a window that is too small can be freed at once.
	if header, err := frames.peekFrame(); err != nil {
		return nil, unexpectedEOF(err)
	} else if d.zstd == nil || windowOf(header) > d.window {
		d.Release()
	}
	if d.zstd == nil {
		const anyWindow = 1 << 41 // the budget is the limit
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderMaxWindow(anyWindow), zstd.WithDecoderMaxMemory(anyWindow))
		if err != nil {
			return nil, err
		}
	}
	return d.zstd, d.zstd.Reset(frames)
}

// zstdFrames passes the input on, and reserves memory for each frame's window before
// the library sees it. The library could refuse a window, but not say what it needs.
type zstdFrames struct {
	*Decoder
	// left is how many bytes lie before the next header.
	left              int64
	inFrame, checksum bool
}

func (f *zstdFrames) Read(p []byte) (n int, err error) {
	switch {
	case f.left > 0:
	case f.inFrame:
		err = f.enterBlock()
	default:
		if err = f.skipPadding(); err == nil {
			err = f.enterFrame()
		}
	}
	if err != nil {
		return 0, err
	}
	n, err = f.input.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	return n, unexpectedEOF(err)
}

func (f *zstdFrames) peekFrame() (header zstd.Header, err error) {
	data, err := f.input.Peek(zstd.HeaderMaxSize)
	if err != nil && (len(data) == 0 || !errors.Is(err, io.EOF)) {
		return header, err
	}
	if err = header.Decode(data); errors.Is(err, io.ErrUnexpectedEOF) {
		// The library takes io.ErrUnexpectedEOF here for the end of the file.
		err = errors.New("unexpected EOF in a frame's header")
	}
	return header, err
}

func windowOf(header zstd.Header) int64 {
	if header.SingleSegment {
		return int64(min(header.FrameContentSize, 1<<48))
	}
	return int64(header.WindowSize)
}

func (f *zstdFrames) enterFrame() error {
	header, err := f.peekFrame()
	if err != nil {
		return err
	}
	if header.DictionaryID != 0 {
		return UnsupportedError("it needs a zstd dictionary")
	}
	f.left = int64(header.HeaderSize) + int64(header.SkippableSize)
	f.inFrame, f.checksum = !header.Skippable, header.HasCheckSum

	if window := windowOf(header); window > f.window {
		const blockBuffers = 1 << 20
		// The smaller window lives until the larger one is made.
		if err := f.budget.Hold(f.use, f.window+window+blockBuffers); err != nil {
			return fmt.Errorf("its zstd window is %s; %w", humanize.IBytes(uint64(window)), err)
		}
		f.window = window
	}
	return nil
}

func (f *zstdFrames) enterBlock() error {
	const headerSize, checksumSize, repeatedByte = 3, 4, 1
	data, err := f.input.Peek(headerSize)
	if err != nil {
		return unexpectedEOF(err)
	}
	header := int64(data[0]) | int64(data[1])<<8 | int64(data[2])<<16
	last, kind, size := header&1 == 1, header>>1&3, header>>3
	if kind == repeatedByte {
		size = 1
	}
	f.left, f.inFrame = headerSize+size, !last
	if last && f.checksum {
		f.left += checksumSize
	}
	return nil
}
