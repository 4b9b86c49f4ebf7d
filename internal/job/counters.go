package job

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Counters are what tasks measure. A job's are the sums of its tasks'.
type Counters struct {
	ReadCounters
	MapperCounters
	Words    uint64 `json:"words,omitempty"`
	Distinct uint64 `json:"distinct,omitempty"`
	Written  uint64 `json:"written,omitempty"`
	// Hits is how many items of a benchmark share an n-gram with the input.
	Hits         uint64 `json:"hits,omitempty"`
	ShuffleBytes int64  `json:"shuffle_bytes,omitempty"`
	OutputBytes  int64  `json:"output_bytes,omitempty"`
}

// Add counts other in.
func (c *Counters) Add(other Counters) {
	c.ReadCounters.Add(other.ReadCounters)
	c.MapperCounters.Add(other.MapperCounters)
	c.Words += other.Words
	c.Distinct += other.Distinct
	c.Written += other.Written
	c.Hits += other.Hits
	c.ShuffleBytes += other.ShuffleBytes
	c.OutputBytes += other.OutputBytes
}

// ReadCounters are what reading the input measures.
type ReadCounters struct {
	// Documents are the records and the text files that were counted.
	Documents int64 `json:"documents,omitempty"`
	// Records had a value in a field. In SkippedRecords all fields were absent or null, and BadRecords were malformed.
	Records        int64 `json:"records"`
	SkippedRecords int64 `json:"skipped_records"`
	BadRecords     int64 `json:"bad_records"`
	// LeftOut are the records and the text files that failed a condition.
	LeftOut int64 `json:"left_out,omitempty"`
	// FoundConsulted has a bit for each of Reading.Consulted that some record had.
	FoundConsulted uint32 `json:"found_consulted,omitempty"`
	// FoundFields has a bit for each field that some record had, even as null. It is zero unless the job has several.
	FoundFields uint32 `json:"found_fields,omitempty"`
	// Ungrouped counts the documents that lack the field which names the group.
	Ungrouped int64 `json:"ungrouped,omitempty"`
	// Fields are some that the records had, for as long as one of the job's fields has not been found.
	Fields FieldNames `json:"fields_seen,omitempty"`

	// Members are the files that were read from archives. SkippedMembers were hidden, or only described a dataset.
	Members            int64     `json:"members,omitempty"`
	SkippedMembers     int64     `json:"skipped_members,omitempty"`
	FirstSkippedMember Location  `json:"first_skipped_member,omitempty"`
	BlockSums          BlockSums `json:"block_sums,omitempty"`
}

// SkipMember counts a member of an archive that is not read.
func (c *ReadCounters) SkipMember(at Location) {
	// An archive can hold a name that is too long for a commit.
	c.Add(ReadCounters{SkippedMembers: 1, FirstSkippedMember: Location(fmt.Sprintf("%.300s", at))})
}

// Add counts other in, except for its BlockSums.
func (c *ReadCounters) Add(other ReadCounters) {
	c.Members += other.Members
	c.SkippedMembers += other.SkippedMembers
	if name := other.FirstSkippedMember; name != "" {
		c.FirstSkippedMember = min(cmp.Or(c.FirstSkippedMember, name), name)
	}
	c.Documents += other.Documents
	c.Records += other.Records
	c.SkippedRecords += other.SkippedRecords
	c.BadRecords += other.BadRecords
	for _, name := range other.Fields.list() {
		c.Fields.insert(name)
	}
	c.LeftOut += other.LeftOut
	c.FoundFields |= other.FoundFields
	c.FoundConsulted |= other.FoundConsulted
	c.Ungrouped += other.Ungrouped
}

// HasFound reports whether a record had something to count, and each of a job's counted and consulted fields was seen, also that of the group.
func (c *ReadCounters) HasFound(counted, consulted int) bool {
	return c.Records+c.LeftOut > 0 && c.Ungrouped < max(c.Documents, 1) &&
		(counted <= 1 || bits.OnesCount32(c.FoundFields) == counted) && bits.OnesCount32(c.FoundConsulted) == consulted
}

// CheckField fails a whole job's counters if it had records, and none had one of its fields or met its conditions.
// Otherwise it drops what was collected only for this check.
func (c *ReadCounters) CheckField(reading Reading) error {
	fields, consulted := reading.FieldList(), reading.Consulted()
	switch unseen := bits.TrailingZeros32(^c.FoundConsulted); {
	case c.Documents+c.LeftOut > 0 && unseen < len(consulted) && c.Fields == "":
		return fmt.Errorf("no document has the field %q: --where and --id need records, or folders such as lang=en", consulted[unseen])
	case c.Documents+c.LeftOut > 0 && unseen < len(consulted):
		return fmt.Errorf("no record has the field %q: choose among %s", consulted[unseen], c.Fields)
	case c.Documents == 0 && c.LeftOut > 0:
		return errors.New("--where leaves out all of the input that has text: check the value")
	case c.Documents > 0 && c.Ungrouped == c.Documents && c.Fields == "":
		return fmt.Errorf("no document has the field %q: to count each plain text file by itself, give --by-file", reading.By)
	case c.Documents > 0 && c.Ungrouped == c.Documents:
		return fmt.Errorf("no record has the field %q: choose a field for --by among %s", reading.By, c.Fields)
	case len(fields) == 0 || c.HasFound(len(fields), len(consulted)) || c.Records+c.SkippedRecords+c.BadRecords == 0:
		c.FoundFields, c.FoundConsulted, c.Ungrouped, c.Fields = 0, 0, 0, ""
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

// Has reports whether the list shows a name.
func (f FieldNames) Has(name string) bool {
	return slices.Contains(f.list(), fmt.Sprintf("%.60q", name))
}

// Holding returns the name of something that has a field of some name inside it, if the list shows one.
func (f FieldNames) Holding(field string) (outer string, found bool) {
	for _, quoted := range f.list() {
		name, _ := strconv.Unquote(quoted)
		if outer, found = strings.CutSuffix(name, "."+field); found {
			break
		}
	}
	return outer, found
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

// BlockSums is what is left to verify of the bzip2 files that several tasks share. Package bzip2 reads and joins it.
type BlockSums string
