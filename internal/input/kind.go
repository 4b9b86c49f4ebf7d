package input

import (
	"path"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/input/compressed"
	"github.com/wordmill/wordmill/internal/job"
)

// kind is how a file is read. It follows from the last two suffixes of its name, and the job's settings.
type kind struct {
	compression compressed.Format
	format      job.InputFormat
	// packing is the suffix of an archive, or of a compression that cannot be read.
	packing string
}

// packings must not be taken for text. A tar of texts is valid UTF-8, and its headers would pass for words.
var packings = []string{".tar", ".tgz", ".tbz2", ".txz", ".zip", ".7z", ".rar", ".lz4", ".lzma", ".lzo", ".snappy"}

func kindOf(at job.Location, reading job.Reading) kind {
	last := path.Ext(string(at))
	suffix, before := strings.ToLower(last), strings.ToLower(path.Ext(strings.TrimSuffix(string(at), last)))
	k := kind{compression: compressed.BySuffix(suffix), format: reading.Format}
	if k.compression != "" || suffix == ".snappy" && isParquet(before) {
		suffix = before
	}
	if reading.Format == job.FormatByName && slices.Contains(packings, suffix) {
		k.packing = suffix
	}
	switch {
	case k.format != job.FormatByName:
	case isParquet(suffix):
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

func isParquet(suffix string) bool { return suffix == ".parquet" || suffix == ".parq" }

func (k kind) hasFields() bool { return k.format == job.JSONLInput || k.format == job.ParquetInput }

// likelySize estimates how much text some of a file's bytes stand for.
func (k kind) likelySize(bytes int64) int64 {
	if k.format == job.ParquetInput {
		return 2 * bytes
	}
	return k.compression.Ratio() * bytes
}
