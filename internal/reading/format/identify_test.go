package format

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
		{"/a.NDJSON.zstd", job.Reading{}, ".zst", "jsonl"},
		{"/a.jsonl.gz", job.Reading{InputFormat: job.TextInput}, ".gz", job.TextInput},
		{"/a.json.gz", field, ".gz", "jsonl"},
		{"/a.gz.parquet", field, "", "parquet"},
		{"/a.parquet.gzip", field, "", "parquet"},
		{"/part-r-00000.jsonl.zst", job.Reading{InputFormat: job.CountsInput}, ".zst", job.CountsInput},
	} {
		if got := NewIdentifier(job.Spec{Reading: c.reading}).Expect(job.File{Location: c.name}); got.Compression != c.compression || got.Name != c.format {
			t.Errorf("%s is %+v, want %q and %q", c.name, got, c.compression, c.format)
		}
	}
}
