package compressed

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

const (
	// sampledText is how much of a file is decompressed to estimate its ratio.
	sampledText = 2 << 20
	// sampleMemory is what the smallest task may use for reading. A file whose window is too large for it is not sampled.
	sampleMemory = 16 << 20
)

// Measure tells the planner how a file can be cut. It returns the number of blocks if the file has
// an index of several, and otherwise an estimate of the length of its text. It returns neither for bzip2.
func Measure(ctx context.Context, f File) (blocks, textSize int64, err error) {
	switch f.Format {
	case Bzip2:
		return 0, 0, nil
	case XZ:
		index, err := readXZIndex(f)
		if len(index.blocks) == 1 {
			return 0, int64(index.blocks[0].textSize), nil
		}
		return int64(len(index.blocks)), 0, err
	default:
	}
	estimate, err := sample(ctx, f)
	if _, short := errors.AsType[buffer.ShortError](err); short {
		textSize, err = statedSize(f, 0)
		return 0, textSize, err
	} else if err != nil {
		return 0, 0, err
	}
	// What the file says of its size is about one member only, so it counts only if it is near the estimate.
	stated, err := statedSize(f, estimate)
	if stated > estimate*2/3 && stated < estimate*3 {
		return 0, stated, err
	}
	return 0, estimate, err
}

func sample(ctx context.Context, f File) (textSize int64, err error) {
	d := NewDecoder(ctx, buffer.NewBudget(sampleMemory))
	body, err := f.Open(0, f.Size)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	stored := &io.LimitedReader{R: body, N: f.Size}
	text, err := d.Open(f.Format, stored)
	if err != nil {
		return 0, err
	}
	length, err := io.CopyN(io.Discard, text, sampledText)
	if errors.Is(err, io.EOF) {
		return length, nil
	}
	used := f.Size - stored.N - int64(d.input.Buffered())
	return int64(float64(f.Size) * float64(length) / float64(max(used, 1))), err
}

// statedSize returns the length that a file gives for its text, or zero.
func statedSize(f File, estimate int64) (int64, error) {
	switch f.Format {
	case Gzip:
		trailer, err := f.read(f.Size-4, 4)
		if err != nil {
			return 0, err
		}
		// Only the lowest 32 bits are stored.
		low := int64(binary.LittleEndian.Uint32(trailer))
		return low + max(estimate-low+math.MaxInt32, 0)>>32<<32, nil
	case Zstd:
		start, err := f.read(0, min(f.Size, zstd.HeaderMaxSize))
		var header zstd.Header
		_ = header.Decode(start) // With an error, the size stays zero.
		return int64(header.FrameContentSize), err
	default:
		return 0, nil
	}
}
