// Package format decides how a file is read. Formats is the table of the input formats, and
// Identifier.Identify picks a file's row. The planner and the workers both go by its answer.
//
// To add a format, write a package below this one with a record.Reader, and give it a row.
package format

import (
	"iter"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format/csvrecord"
	"github.com/wordmill/wordmill/internal/reading/format/jsonrecord"
	"github.com/wordmill/wordmill/internal/reading/format/parquet"
	"github.com/wordmill/wordmill/internal/reading/format/plaintext"
	"github.com/wordmill/wordmill/internal/reading/format/warc"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/result"
)

// Format is a row of the table.
type Format struct {
	// Name is the value of --input-format.
	Name job.InputFormat
	// Suffixes choose the format by a file's name, after any suffix for compression.
	Suffixes []string
	// Signature, if set, recognizes the format's first bytes under another name.
	Signature func(head []byte) bool

	// HasRecords says that its documents are records, which have fields.
	HasRecords bool
	// DefaultField is counted if the job names no field. Without one, such a job reads the file as
	// plain text if TextWithoutField is set, and otherwise refuses it.
	DefaultField     string
	TextWithoutField bool
	// AlwaysUTF8 says that --encoding does not apply. CanSkip says that --skip-bad-records does, and HasLists that --records does.
	AlwaysUTF8, CanSkip, HasLists bool

	// Cuts says where its text may be cut. The zero value is for a format in which only
	// a reader that started at the top can tell where a record starts.
	Cuts Cuts
	// PassesOver says that such a reader can pass over the records outside record.Source.Own, so that tasks can share a file anyway.
	PassesOver bool
	// ReadsRanges says that its reader opens the stored bytes itself, and so that the file is never compressed as a whole.
	ReadsRanges bool

	// Cost is what it adds to the work for a byte of text. See planner.Work.
	Cost int64
	// Ratio, if set, is about how many times smaller the format's own compression makes text.
	Ratio int64

	// Open starts to read a piece, or returns io.EOF if it has no records. Rows does so for an earlier result in this format.
	Open func(*record.Source) (record.Reader, error)
	Rows func(*record.Source) iter.Seq2[*result.Row, error]
}

// Formats lists the input formats.
var Formats = []*Format{
	// Where plain text may be cut follows from what the job counts.
	{Name: job.TextInput, Open: plaintext.Open},
	{Name: "lines", Cuts: afterLineFeeds, Open: plaintext.OpenLines},
	{
		Name: JSONLines, Suffixes: []string{".jsonl", ".ndjson"},
		HasRecords: true, CanSkip: true, HasLists: true, Cuts: betweenLines, Cost: 1, Open: jsonrecord.OpenLines,
	},
	{Name: JSON, HasRecords: true, CanSkip: true, HasLists: true, Cost: 1, Open: jsonrecord.Open},
	{
		Name: "csv", Suffixes: []string{".csv"},
		HasRecords: true, TextWithoutField: true, CanSkip: true, PassesOver: true, Cost: 1, Open: csvrecord.CSV.Open,
	},
	{
		Name: "tsv", Suffixes: []string{".tsv"},
		HasRecords: true, TextWithoutField: true, CanSkip: true, PassesOver: true, Cost: 1, Open: csvrecord.TSV.Open,
	},
	{Name: "unquoted-tsv", HasRecords: true, CanSkip: true, PassesOver: true, Cost: 1, Open: csvrecord.UnquotedTSV.Open},
	{
		Name: "wet", Suffixes: []string{".wet"}, Signature: warc.IsWET,
		HasRecords: true, DefaultField: warc.PageText, AlwaysUTF8: true, Open: warc.OpenWET,
	},
	{
		Name: "parquet", Suffixes: []string{".parquet", ".parq"}, Signature: parquet.HasSignature,
		HasRecords: true, AlwaysUTF8: true, ReadsRanges: true, Cost: 1, Ratio: 2, Open: parquet.Open, Rows: result.TableRows,
	},
	{Name: job.CountsInput, Cuts: betweenLines, Rows: result.LineRows},
}

// These are the two layouts of JSON. A file with no better clue has the first if the job names a field, unless its first bytes show the other.
const (
	JSONLines job.InputFormat = "jsonl"
	JSON      job.InputFormat = "json"
)

// Named returns the format that has a name, or nil.
func Named(name job.InputFormat) *Format {
	return find(func(f *Format) bool { return f.Name == name })
}

func find(matches func(*Format) bool) *Format {
	if at := slices.IndexFunc(Formats, matches); at >= 0 {
		return Formats[at]
	}
	return nil
}

func withSuffix(suffix string) *Format {
	return find(func(f *Format) bool { return slices.Contains(f.Suffixes, suffix) })
}

// ShowsRanges reports whether a file's first bytes are those of a format that reads ranges.
func ShowsRanges(head []byte) bool {
	return find(func(f *Format) bool { return f.ReadsRanges && f.Signature(head) }) != nil
}
