package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/s2"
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
		source, err = r.decodeBlock(source, storedSize, size, lz4.UncompressBlock)
	default:
		return unsupported("pages compressed with " + codec.String())
	}
	r.content.Reset(source)
	return r.explain(err)
}

func (r *cursor) openSnappy(source io.Reader, storedSize, size int) (io.Reader, error) {
	// Only a whole page is sure to be readable. It must leave the same amount of memory free for its strings.
	if short := r.budget.Check(buffer.Page, 2*int64(storedSize+size)); short != nil {
		r.dropPage()
		return &r.pieces, r.pieces.reset(source, size, largePage(size, short))
	}
	return r.decodeBlock(source, storedSize, size, func(block, into []byte) (int, error) {
		if n, err := s2.DecodedLen(block); err != nil || n != len(into) {
			return n, err
		}
		decoded, err := s2.Decode(into, block)
		return len(decoded), err
	})
}

func largePage(size int, short error) error {
	return fmt.Errorf("its page is %s; %w", humanize.IBytes(uint64(size)), short)
}

// decodeBlock is for the codecs that work on a whole page at once.
func (r *cursor) decodeBlock(source io.Reader, storedSize, size int, decode func(block, into []byte) (int, error)) (io.Reader, error) {
	r.content.Reset(nil)
	if err := r.budget.Resize(buffer.Page, &r.page, storedSize+size); err != nil {
		return nil, largePage(size, err)
	}
	block, decoded := r.page[:storedSize], r.page[storedSize:]
	if _, err := io.ReadFull(source, block); err != nil {
		return nil, err
	}
	n, err := decode(block, decoded)
	if err == nil && n != size {
		err = errors.New("a page is not as long as it says")
	}
	return bytes.NewReader(decoded), err
}
