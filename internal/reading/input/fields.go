package input

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/reading/where"
)

// sampledRecords is the number of records whose field names are collected for a message.
const sampledRecords = 200

// errFieldFound ends a counter that only looks for a field.
var errFieldFound = errors.New("a record has the field")

// fieldSearch keeps a misspelt or renamed field from passing as one that is merely absent.
type fieldSearch struct {
	// fields are the ones that the job counts, and consulted those of job.Reading.Consulted.
	fields, consulted []string
	// onlyLooks makes the counter stop at the first record that has one, and count nothing.
	onlyLooks bool

	// pieceHasField says that some record of the open piece has one, even as null. Until then, others collects the fields that they do have.
	pieceHasField bool
	others        job.FieldNames
	// sampledInPiece and sampledInTask are how many records have had their fields listed.
	sampledInPiece, sampledInTask int
	// unnamed counts the piece's records that have fields although the job names none.
	unnamed int
}

// startPiece says which fields the format is to read, and what the file's folders say of them.
func (c *counter) startPiece(f *format.Format) {
	src := c.src
	if f != c.format {
		if src.Fields = slices.Clip(c.fields); len(c.fields) == 0 || !f.HasRecords {
			src.Fields = []string{f.DefaultField}
		}
		c.format, src.Counted = f, len(src.Fields)
		c.addLabels()
	}

	c.pieceHasField, c.others, c.sampledInPiece, c.unnamed = false, "", 0, 0
	src.Partitions, c.foldersAllow = nil, where.FoldersAllow(src.Reading.Where, src.File)
	for field, name := range src.Fields {
		if value, found := src.PartitionValue(name); found {
			src.Partitions = slices.Grow(src.Partitions, len(src.Fields))[:len(src.Fields)]
			src.Partitions[field] = &value
		}
	}
}

// lookAtFields reports whether a record has something to count. If the job has several fields,
// it also notes each that exists, so that a misspelt one can fail the job.
func (c *counter) lookAtFields(r record.Reader) (filled bool) {
	for field := range c.src.Counted {
		if presence := r.Has(field); presence != record.Absent {
			c.pieceHasField, filled = c.pieceHasField || !c.src.InPartition(field), filled || presence == record.Filled
			if c.src.Counted > 1 {
				c.src.Counters.FoundFields |= 1 << field
			}
		}
	}
	for i := range c.consulted {
		if r.Has(c.allLabels[i].field) != record.Absent {
			c.src.Counters.FoundConsulted |= 1 << i
		}
	}
	c.sampleFields(r)
	return filled
}

// sampleFields collects the names of a record's fields, for as long as the job might fail for lack of a field.
func (c *counter) sampleFields(r record.Reader) {
	if counters := c.src.Counters; c.sampledInTask < sampledRecords && !counters.HasFound(len(c.fields), len(c.consulted)) {
		c.sampledInTask++
		c.listFields(r, &counters.Fields)
	}
	if !c.pieceHasField && c.sampledInPiece < sampledRecords {
		c.sampledInPiece++
		c.listFields(r, &c.others)
	}
}

func (c *counter) listFields(r record.Reader, into *job.FieldNames) {
	r.ListFields(into.Add)
	for name := range c.src.File.Partitions() {
		into.Add(name)
	}
}

// checkRecord ends the reading once there is no more to learn from it.
func (c *counter) checkRecord(r record.Reader) error {
	// Without a field, only a format's default and the strings of a JSON array can be counted.
	if len(c.fields) == 0 && r.Has(0) == record.Absent {
		if c.unnamed++; c.unnamed >= sampledRecords || c.src.Text.Offset() > maxSample {
			return c.checkPiece(true)
		}
	} else if c.onlyLooks && c.pieceHasField {
		return errFieldFound
	}
	return nil
}

// checkPiece refuses a whole file that has records and none with a field.
func (c *counter) checkPiece(hasRecords bool) error {
	if c.unnamed > 0 || hasRecords && c.src.Whole() && c.lacksField() {
		return c.src.LacksField("has no record with the field", c.others)
	}
	return nil
}

// lacksField reports whether the latest piece must have one of the fields, and has shown none.
func (c *counter) lacksField() bool {
	return c.format.HasRecords && !c.pieceHasField && !c.src.MayLackFields()
}

// lookForField reads a whole file only until a record has one of the job's fields, and fails if none has.
func (o *opener) lookForField(src source) (found bool, _ error) {
	defer func(counters job.ReadCounters, progress *atomic.Int64, wanted record.Wanted) {
		*o.records.Counters, o.progress, o.records.Wanted = counters, progress, wanted
	}(*o.records.Counters, o.progress, o.records.Wanted)
	o.progress = new(atomic.Int64)

	c, err := o.open(whole(src.File, src.open))
	if err == nil {
		looker := newCounter(o.records, Consumer{}, 0)
		looker.onlyLooks = true
		err = looker.countRecords(c.kind.Format)
	}
	if found = errors.Is(err, errFieldFound); found {
		err = nil
	}
	return found, c.finish(err)
}
