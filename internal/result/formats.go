package result

import (
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/wordmill/wordmill/internal/job"
)

// partFormat is a value of --format. The first one is the default, which a job stores as no name at all.
type partFormat struct {
	stored       job.PartFormat
	name, suffix string
	lines        lineFormat
}

var formats = []partFormat{
	{job.TSVLines, "tsv", "", tsvLines},
	{job.JSONLines, "jsonl", ".jsonl", jsonLines},
	// A table takes lines of TSV, and makes rows of them.
	{job.ParquetRows, "parquet", ".parquet", tsvLines},
}

// codec is a value of --compress, likewise.
type codec struct {
	stored       job.PartCodec
	name, suffix string
	// newWriter is nil for a codec that serves only for the pages of a table.
	newWriter func(io.Writer) (io.WriteCloser, error)
}

var codecs = []codec{
	{job.PlainParts, "none", "", func(w io.Writer) (io.WriteCloser, error) { return uncompressed{w}, nil }},
	{job.GzipParts, "gzip", ".gz", func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }},
	{job.ZstdParts, "zstd", ".zst", func(w io.Writer) (io.WriteCloser, error) {
		const window = 1 << 20 // It can be small, since sorted words resemble their neighbours.
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window), zstd.WithZeroFrames(true))
	}},
	{job.SnappyParts, "snappy", "", nil},
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }

// FormatNames lists the values of --format.
func FormatNames() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// CodecNames lists the values of --compress.
func CodecNames() (names []string) {
	for _, c := range codecs {
		names = append(names, c.name)
	}
	return names
}

func formatOf(stored job.PartFormat) partFormat {
	return formats[max(slices.IndexFunc(formats, func(f partFormat) bool { return f.stored == stored }), 0)]
}

func codecOf(stored job.PartCodec) codec {
	return codecs[max(slices.IndexFunc(codecs, func(c codec) bool { return c.stored == stored }), 0)]
}
