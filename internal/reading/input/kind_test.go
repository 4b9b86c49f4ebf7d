package input

import (
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

func TestKindsByName(t *testing.T) {
	t.Parallel()
	field := job.Reading{Field: "text"}
	for _, c := range []struct {
		name        job.Location
		reading     job.Reading
		compression compressed.Format
		format      job.InputFormat
	}{
		{"/a.gz/plain", job.Reading{}, "", job.TextInput},
		{"/a.json", job.Reading{}, "", job.TextInput},
		{"/a.TXT.Bz2", job.Reading{}, ".bz2", job.TextInput},
		{"/a.NDJSON.zstd", job.Reading{}, ".zst", job.JSONLInput},
		{"/a.jsonl.gz", job.Reading{Format: job.TextInput}, ".gz", job.TextInput},
		{"/a.json.gz", field, ".gz", job.JSONLInput},
		{"/a.gz.parquet", field, "", job.ParquetInput},
		{"/a.parquet.gzip", field, "", job.ParquetInput},
		{"/part-r-00000.jsonl.zst", job.Reading{Format: job.CountsInput}, ".zst", job.CountsInput},
	} {
		if got := KindOf(c.name, c.reading); got.Compression != c.compression || got.Format != c.format {
			t.Errorf("%s is %+v, want %q and %q", c.name, got, c.compression, c.format)
		}
	}
}
