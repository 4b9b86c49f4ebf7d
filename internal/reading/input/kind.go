package input

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// Kind is how a file is read. It follows from the last two suffixes of its name and from the job's settings.
type Kind struct {
	Compression compressed.Format
	// Archive is set if the file holds other files, each of which has a Kind of its own.
	Archive job.ArchiveFormat
	Format  job.InputFormat
	// Suffix is the name's suffix in lower case, after any suffix for compression is removed.
	Suffix string
	// Unsupported says that Suffix names an archive or a compression that cannot be read.
	Unsupported bool
	// IsResult says that the file holds words with their counts, as lines or as Parquet.
	IsResult bool
}

// unsupported lists the suffixes of files that must not be read as text.
var unsupported = []string{".7z", ".rar", ".lz4", ".lzma", ".lzo", ".snappy"}

// KindOfFile is KindOf with what the planner saw in the file itself.
func KindOfFile(file job.File, reading job.Reading) Kind {
	k := KindOf(file.Location, reading)
	if k.Format = cmp.Or(file.Format, k.Format); file.Archive != "" {
		k.Archive, k.Format = file.Archive, job.TextInput
	}
	k.Compression = cmp.Or(compressed.Format(file.Compression), k.Compression)
	return k
}

// KindOf tells how the file at a location is read. Its first bytes may still show another compression.
func KindOf(at job.Location, reading job.Reading) Kind {
	k := kindOfContent(at, reading)
	if format, implied := archive.BySuffix(k.Suffix); format != "" {
		return Kind{Archive: format, Compression: cmp.Or(kindOfContent(at, job.Reading{}).Compression, implied), Format: job.TextInput, Suffix: k.Suffix}
	}
	return k
}

// kindOfContent is KindOf for a file that is no archive.
func kindOfContent(at job.Location, reading job.Reading) Kind {
	last := path.Ext(string(at))
	suffix, before := strings.ToLower(last), strings.ToLower(path.Ext(strings.TrimSuffix(string(at), last)))
	k := Kind{Compression: compressed.BySuffix(suffix), Format: reading.Format, Suffix: suffix}
	if k.Compression != "" || suffix == ".snappy" && isParquet(before) {
		k.Suffix = before
	}
	k.Unsupported = reading.Format == job.FormatByName && slices.Contains(unsupported, k.Suffix)
	k.IsResult = reading.Format == job.CountsInput
	switch {
	case k.IsResult && isParquet(k.Suffix):
		k.Format = job.ParquetInput
	case k.Format != job.FormatByName:
	case isParquet(k.Suffix):
		k.Format = job.ParquetInput
	case k.Suffix == ".wet":
		k.Format = job.WETInput
	case k.Suffix == ".csv" && reading.Field != "":
		k.Format = job.CSVInput
	case k.Suffix == ".tsv" && reading.Field != "":
		k.Format = job.TSVInput
	case k.Suffix == ".jsonl" || k.Suffix == ".ndjson" || reading.Field != "":
		k.Format = job.JSONLInput
	default:
		k.Format = job.TextInput
	}
	if k.Format == job.ParquetInput {
		k.Compression = "" // In a name such as x.parquet.gzip, the suffix names the codec of the pages.
	}
	return k
}

// kindOf is KindOfFile by the job's rules. The first release did not know archives, CSV, TSV and WET by their names.
func (t *task) kindOf(file job.File) Kind {
	if t.rules != job.FirstRules {
		return KindOfFile(file, t.reading)
	}
	k := kindOfContent(file.Location, t.reading)
	if slices.Contains([]job.InputFormat{job.CSVInput, job.TSVInput, job.WETInput}, k.Format) {
		if k.Format = job.TextInput; t.reading.Field != "" {
			k.Format = job.JSONLInput
		}
	}
	return k
}

func isParquet(suffix string) bool { return suffix == ".parquet" || suffix == ".parq" }

// HasRecords reports whether the file's documents are records, which have fields.
func (k Kind) HasRecords() bool { return k.Format.HasRecords() }

// HasFields reports whether a job must name one of the file's fields.
func (k Kind) HasFields() bool { return k.HasRecords() && k.Format != job.WETInput && !k.IsResult }

// isPlain reports whether all of the file's text is counted.
func (k Kind) isPlain() bool { return k.Format == job.TextInput || k.Format == job.LinesInput }

// CanSplit reports whether several tasks can share the file's text, if none of them may cut a unit of plain text.
func (k Kind) CanSplit(indivisible job.Unit) bool {
	switch k.Format {
	case job.JSONInput, job.CSVInput, job.TSVInput, job.UnquotedTSVInput, job.WETInput:
		return false // Only a reader that started at the top can tell where one of their records starts.
	case job.TextInput:
		// A piece of a compressed file cannot look back for the start of an empty line.
		return indivisible != job.Document && (indivisible != job.Paragraph || k.Compression == "")
	default:
		return true
	}
}

// LikelySize estimates how many bytes of text some of the file's stored bytes hold.
func (k Kind) LikelySize(bytes int64) int64 {
	switch {
	case k.Format == job.ParquetInput:
		return 2 * bytes
	case k.Archive == job.Zip:
		return compressed.Deflate.Ratio() * bytes
	default:
		return k.Compression.Ratio() * bytes
	}
}
