package parquet

import (
	"fmt"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wordmill/wordmill/internal/job"
)

// codec compresses pages. The zero value leaves them as they are.
type codec struct {
	name     format.CompressionCodec
	compress func(to, page []byte) ([]byte, error)
}

func newCodec(name job.PartCodec) (codec, error) {
	switch name {
	case job.PlainParts:
		return codec{}, nil
	case job.SnappyParts:
		return codec{format.Snappy, new(snappy.Codec).Encode}, nil
	case job.GzipParts:
		return codec{format.Gzip, (&gzip.Codec{Level: gzip.DefaultCompression}).Encode}, nil
	case job.ZstdParts:
		// The library's own codec has a window of 8 MiB, which is of no use for sorted words.
		encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false))
		return codec{format.Zstd, func(to, page []byte) ([]byte, error) { return encoder.EncodeAll(page, to), nil }}, err
	}
	return codec{}, fmt.Errorf("the compression %q is unknown to this release of Wordmill", name)
}
