package input

import (
	"path"
	"strings"

	"github.com/wordmill/wordmill/internal/input/compressed"
	"github.com/wordmill/wordmill/internal/job"
)

// kind is how a file is read. It follows from the last two suffixes of its name, and the job's settings.
type kind struct {
	compression compressed.Format
	format      job.InputFormat
}

func kindOf(at job.Location, reading job.Reading) kind {
	last := path.Ext(string(at))
	suffix, before := strings.ToLower(last), strings.ToLower(path.Ext(strings.TrimSuffix(string(at), last)))
	k := kind{compressed.BySuffix(suffix), reading.Format}
	if k.compression != "" || suffix == ".snappy" {
		suffix = before
	}
	switch {
	case k.format != job.FormatByName:
	case suffix == ".parquet" || suffix == ".parq":
		k.format = job.ParquetInput
	case suffix == ".jsonl" || suffix == ".ndjson" || reading.Field != "":
		k.format = job.JSONLInput
	default:
		k.format = job.TextInput
	}
	if k.format == job.ParquetInput {
		k.compression = "" // in a name such as x.parquet.gzip, that is the codec of the pages
	}
	return k
}

func (k kind) hasFields() bool { return k.format == job.JSONLInput || k.format == job.ParquetInput }

// likelySize estimates how much text some of a file's bytes stand for.
func (k kind) likelySize(bytes int64) int64 {
	if k.format == job.ParquetInput {
		return 2 * bytes
	}
	return k.compression.Ratio() * bytes
}
