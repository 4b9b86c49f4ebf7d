package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/dustin/go-humanize"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// decompress points content at what is left of a page: storedSize bytes, which decompress to size bytes.
func (r *cursor) decompress(p page, storedSize, size int) (err error) {
	source := p.stored
	switch codec := p.codec; {
	case size < 0:
		return damaged("a page's size is wrong")
	case codec == format.Uncompressed || storedSize == 0:
	case codec == format.Gzip:
		source, err = r.decoder.Open(compressed.Gzip, source)
	case codec == format.Zstd:
		source, err = r.decoder.Open(compressed.Zstd, source)
	case codec == format.Brotli:
		const largestWindow = 16 << 20
		source, err = brotli.NewReader(source), r.budget.Hold(buffer.Window, int64(min(2*size, largestWindow)))
	case codec == format.Snappy:
		source, err = r.openSnappy(source, storedSize, size)
	case codec == format.Lz4Raw:
		source, err = r.decodeLZ4(source, storedSize, size)
	default:
		return unsupported("pages compressed with " + codec.String())
	}
	r.content.Reset(source)
	return r.explain(err)
}

// openSnappy takes the next storedSize bytes of the chunk.
func (r *cursor) openSnappy(source io.Reader, storedSize, size int) (io.Reader, error) {
	start := r.chunk.start() + r.chunk.Size - r.unfetched.N - int64(r.input.Buffered())
	r.snappy.budget = r.budget
	return &r.snappy, r.snappy.reset(source, storedSize, size, func() (io.ReadCloser, error) { return r.file.open(start, int64(storedSize)) })
}

func largePage(size int, short error) error {
	return fmt.Errorf("its page is %s; %w", humanize.IBytes(uint64(size)), short)
}

// decodeLZ4 works on a whole page at once.
func (r *cursor) decodeLZ4(source io.Reader, storedSize, size int) (io.Reader, error) {
	r.content.Reset(nil)
	if err := r.budget.Resize(buffer.Page, &r.page, storedSize+size); err != nil {
		return nil, largePage(size, err)
	}
	block, decoded := r.page[:storedSize], r.page[storedSize:]
	if _, err := io.ReadFull(source, block); err != nil {
		return nil, err
	}
	n, err := lz4.UncompressBlock(block, decoded)
	if err == nil && n != size {
		err = errors.New("a page is not as long as it says")
	}
	return bytes.NewReader(decoded), err
}
