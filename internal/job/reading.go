package job

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/reading/charset"
)

// OnInvalid says what to do with bytes that are not text.
type OnInvalid string

// The ways to treat invalid bytes.
const (
	FailOnInvalid  OnInvalid = "fail"
	ReplaceInvalid OnInvalid = "replace"
)

// InputFormat says what a file holds, once it is decompressed and decoded.
type InputFormat string

// The formats of input.
const (
	// FormatByName leaves it to each file's name, and to whether there is a Field.
	FormatByName InputFormat = ""
	TextInput    InputFormat = "text"
	// LinesInput is a text in which each line is a document.
	LinesInput InputFormat = "lines"
	// JSONLInput is one object on each line, unless the start of a file shows that it is JSONInput.
	JSONLInput InputFormat = "jsonl"
	// JSONInput is objects that may span lines, and may be in an array.
	JSONInput InputFormat = "json"
	CSVInput  InputFormat = "csv"
	TSVInput  InputFormat = "tsv"
	// UnquotedTSVInput is TSV in which every quote is plain text.
	UnquotedTSVInput InputFormat = "unquoted-tsv"
	// WETInput is the text of web pages, as Common Crawl publishes it.
	WETInput     InputFormat = "wet"
	ParquetInput InputFormat = "parquet"
	// CountsInput is an earlier result: words with their counts.
	CountsInput InputFormat = "counts"
)

// HasRecords reports whether the documents of a format are records, which have fields.
func (f InputFormat) HasRecords() bool {
	return slices.Contains([]InputFormat{JSONLInput, JSONInput, CSVInput, TSVInput, UnquotedTSVInput, WETInput, ParquetInput}, f)
}

// MaxFields is how many fields of a record a job may count.
const MaxFields = 32

// Reading says how the input's bytes become text.
type Reading struct {
	OnInvalid OnInvalid   `json:"on_invalid"`
	Format    InputFormat `json:"format,omitempty"`
	// Encoding is a name from the WHATWG Encoding Standard. Empty means UTF-8.
	Encoding string `json:"encoding,omitempty"`
	// Field is what to count in each record, with dots between nested names. MoreFields are counted after it.
	Field      string   `json:"field,omitempty"`
	MoreFields []string `json:"more_fields,omitempty"`
	// GroupField is a field whose value the reader hands on with each document. It is not counted.
	GroupField     string `json:"group_field,omitempty"`
	SkipBadRecords bool   `json:"skip_bad_records,omitempty"`
}

// FieldList lists all the fields that are counted.
func (r Reading) FieldList() []string {
	if r.Field == "" {
		return nil
	}
	return append([]string{r.Field}, r.MoreFields...)
}

// Check says which setting this release does not know.
func (r Reading) Check() error {
	if _, err := charset.ByLabel(r.Encoding); err != nil {
		return fmt.Errorf("--encoding: %w", err)
	}
	fields := r.FieldList()
	if len(fields) > MaxFields {
		return fmt.Errorf("--field may be given %d times at most", MaxFields)
	}
	for i, field := range r.MoreFields {
		if r.Field == "" || field == "" {
			return errors.New("--field is empty")
		} else if slices.Contains(fields[:i+1], field) {
			return fmt.Errorf("--field %.60q is given twice, which would count its words twice", field)
		}
	}
	return cmp.Or(
		oneOf("--on-invalid", r.OnInvalid, FailOnInvalid, ReplaceInvalid),
		oneOf("--input-format", r.Format, FormatByName, TextInput, LinesInput, JSONLInput, JSONInput,
			CSVInput, TSVInput, UnquotedTSVInput, WETInput, ParquetInput, CountsInput),
	)
}

// ReadCounters are what reading the input measures.
type ReadCounters struct {
	// Documents are the records and the text files that were counted. A job with FirstRules leaves
	// it at zero, because the workers of the first release refuse a record that has it.
	Documents int64 `json:"documents,omitempty"`
	// Records had a value in a field. In SkippedRecords all fields were absent or null, and BadRecords were malformed.
	Records        int64 `json:"records"`
	SkippedRecords int64 `json:"skipped_records"`
	BadRecords     int64 `json:"bad_records"`
	// FoundFields has a bit for each field that some record had, even as null. It is zero unless the job has several.
	FoundFields uint32 `json:"found_fields,omitempty"`
	// Fields are some that the records had, for as long as one of the job's fields has not been found.
	Fields FieldNames `json:"fields_seen,omitempty"`

	// Members are the files that were read from archives. SkippedMembers were hidden, or only described a dataset.
	Members            int64    `json:"members,omitempty"`
	SkippedMembers     int64    `json:"skipped_members,omitempty"`
	FirstSkippedMember Location `json:"first_skipped_member,omitempty"`
	// BlockSums is what is left to verify of the bzip2 files that several tasks share.
	BlockSums BlockSums `json:"block_sums,omitempty"`
}

// SkipMember counts a member of an archive that is not read.
func (c *ReadCounters) SkipMember(at Location) {
	// An archive can hold a name that is too long for a commit.
	c.Add(ReadCounters{SkippedMembers: 1, FirstSkippedMember: Location(fmt.Sprintf("%.300s", at))})
}

// Add counts other in.
func (c *ReadCounters) Add(other ReadCounters) {
	c.Members += other.Members
	c.SkippedMembers += other.SkippedMembers
	if name := other.FirstSkippedMember; name != "" {
		c.FirstSkippedMember = min(cmp.Or(c.FirstSkippedMember, name), name)
	}
	c.BlockSums.Join(other.BlockSums)
	c.Documents += other.Documents
	c.Records += other.Records
	c.SkippedRecords += other.SkippedRecords
	c.BadRecords += other.BadRecords
	for _, name := range other.Fields.list() {
		c.Fields.insert(name)
	}
	if c.FoundFields |= other.FoundFields; c.Records > 0 && c.FoundFields == 0 {
		c.Fields = ""
	}
}

// HasFound reports whether a record was counted, and each of a job's fields was seen.
func (c *ReadCounters) HasFound(fields int) bool {
	return c.Records > 0 && (fields <= 1 || bits.OnesCount32(c.FoundFields) == fields)
}

// CheckField fails a whole job's counters if it had records, and none had one of its fields.
// Otherwise it drops what was collected only for this check.
func (c *ReadCounters) CheckField(reading Reading) error {
	fields := reading.FieldList()
	if len(fields) == 0 || c.HasFound(len(fields)) || c.Records+c.SkippedRecords+c.BadRecords == 0 {
		c.FoundFields, c.Fields = 0, ""
		return nil
	}
	missing := fields[bits.TrailingZeros32(^c.FoundFields)%len(fields)]
	if c.Fields == "" {
		return fmt.Errorf("no record has a value in the field %q, or in any other: check that the input holds records", missing)
	}
	return fmt.Errorf("no record has a value in the field %q: choose a --field among %s", missing, c.Fields)
}

// FieldNames is a short, sorted list of quoted names, one on each line. As a
// string, it leaves counters comparable.
type FieldNames string

const maxFieldNames = 40

// Add puts a name in the list.
func (f *FieldNames) Add(name string) { f.insert(fmt.Sprintf("%.60q", name)) }

func (f *FieldNames) insert(quoted string) {
	names := f.list()
	if at, found := slices.BinarySearch(names, quoted); !found && at <= maxFieldNames {
		names = slices.Insert(names, at, quoted)
		// One name too many stands for all the rest.
		*f = FieldNames(strings.Join(names[:min(len(names), maxFieldNames+1)], "\n"))
	}
}

func (f FieldNames) list() []string {
	return strings.FieldsFunc(string(f), func(r rune) bool { return r == '\n' })
}

func (f FieldNames) String() string {
	names := f.list()
	if len(names) > maxFieldNames {
		return strings.Join(names[:maxFieldNames], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
