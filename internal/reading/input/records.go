package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/result"
)

// sampledRecords is the number of records whose field names are collected for a message.
const sampledRecords = 200

// counter passes the records of any format to a Consumer, and keeps the counters.
type counter struct {
	src       *record.Source
	format    *format.Format
	documents Documents
	feeder    *feeder
	counted   words.Collector
	// fields are the ones that the job names. sampled is how many records have had their own listed.
	fields  []string
	sampled int

	// groupField is the index of the field that names the group, or -1. group is
	// a copy of its value in the current record, and groupValues counts such values.
	groupField, groupValues int
	group                   record.Value

	// These are addValue and keepGroup, which would otherwise be allocated for each record.
	takeValue, takeGroup func(*record.Value) error
}

// newCounter prepares for a text of about expectedBytes.
func newCounter(src *record.Source, consumer Consumer, expectedBytes int64) *counter {
	c := &counter{
		src:       src,
		documents: consumer.Documents,
		feeder:    newFeeder(consumer.Text, src.Budget, expectedBytes),
		counted:   words.Collector{Sink: consumer.Counted},
		fields:    src.Reading.FieldList(),
	}
	c.takeValue, c.takeGroup = c.addValue, c.keepGroup
	src.MayJoin = consumer.Documents == nil
	return c
}

// total returns the counters of all that has been read.
func (c *counter) total() job.ReadCounters {
	total := *c.src.Counters
	if total.HasFound(len(c.fields)) {
		total.Fields = ""
	}
	return total
}

// countRecords reads the open piece.
func (c *counter) countRecords(f *format.Format) (err error) {
	c.chooseFields(f)
	records, err := f.Open(c.src)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, records.Close()) }()
	if f.HasRecords {
		found, _ := c.lookAtFields(records)
		c.src.Counters.FoundFields |= found
	}
	for {
		if err = records.Next(); err == nil {
			err = c.countRecord(records)
		} else if errors.Is(err, record.ErrSkipped) {
			c.sampleFields(records)
		}
		switch {
		case err == nil:
		case errors.Is(err, record.ErrSkipped):
			c.src.Counters.BadRecords++
		case err == io.EOF: //nolint:errorlint // An error that wraps io.EOF is not the end.
			if f.HasRecords && c.documents == nil {
				return c.feeder.end()
			}
			return nil
		default:
			return err
		}
	}
}

func (c *counter) chooseFields(f *format.Format) {
	if f == c.format {
		return
	}
	fields := slices.Clip(c.fields)
	if len(fields) == 0 || !f.HasRecords {
		fields = []string{f.DefaultField}
	}
	c.format, c.src.Counted, c.groupField = f, len(fields), -1
	if by := c.src.Reading.By; by != "" && f.HasRecords {
		if !slices.Contains(fields, by) {
			fields = append(fields, by)
		}
		c.groupField = slices.Index(fields, by)
	}
	c.src.Fields = fields
}

// lookAtFields reports whether a record has something to count. If the job has several fields, it also
// returns a bit for each that exists, so that a misspelt one can fail the job.
func (c *counter) lookAtFields(r record.Reader) (found uint32, filled bool) {
	for field := range c.src.Counted {
		presence := r.Has(field)
		filled = filled || presence == record.Filled
		if presence != record.Absent && c.src.Counted > 1 {
			found |= 1 << field
		}
	}
	c.sampleFields(r)
	return found, filled
}

// sampleFields collects the names of a record's fields, for as long as the job might fail for lack of a field.
func (c *counter) sampleFields(r record.Reader) {
	if counters := c.src.Counters; c.sampled < sampledRecords && !counters.HasFound(len(c.fields)) {
		c.sampled++
		r.ListFields(counters.Fields.Add)
	}
}

func (c *counter) countRecord(r record.Reader) (err error) {
	c.group.Text, c.groupValues = c.group.Text[:0], 0
	if counters := c.src.Counters; c.format.HasRecords {
		found, filled := c.lookAtFields(r)
		if filled && c.groupField >= 0 {
			if err := r.Read(c.groupField, c.takeGroup); err != nil {
				return err
			}
		}
		counters.FoundFields |= found
		if !filled {
			counters.SkippedRecords++
			return nil
		}
		counters.Records++
		counters.Documents++
	}
	if c.documents != nil {
		err = c.documents.Begin(Document{File: c.src.Location, IsRecord: c.format.HasRecords, Group: c.group.Text})
	}
	for field := 0; field < c.src.Counted && err == nil; field++ {
		if field != c.groupField {
			err = r.Read(field, c.takeValue)
		} else if c.groupValues > 0 {
			err = c.addValue(&c.group) // A field can be read only once.
		}
	}
	if c.documents != nil && err == nil {
		return c.documents.End()
	}
	return err
}

func (c *counter) keepGroup(value *record.Value) error {
	by := c.src.Reading.By
	switch c.groupValues++; {
	case value.Stream != nil:
		return record.FileErrorf("has its documents in the field %q, so that cannot name a group: choose another field for --by", by)
	case len(value.Text) > group.MaxName:
		return record.Error{What: "a group's name that is too long", Offset: value.Offset, Cause: fmt.Errorf(
			"the field %q must not be longer than %d KiB: choose another field for --by", by, group.MaxName>>10)}
	case c.groupValues == 1:
		c.group = record.Value{Text: append(c.group.Text[:0], value.Text...), Offset: value.Offset}
		return nil
	}
	several := fmt.Errorf("the field %q has several values, but a record can be in only one group", by)
	if c.format.CanSkip {
		return c.src.Skippable(nil, value.Offset, several)
	}
	return c.src.Malformed(nil, value.Offset, several)
}

// addValue adds one text of a document. If nobody asks for documents, many values share a block, and only a line feed lies between them.
func (c *counter) addValue(value *record.Value) error {
	if value.Stream != nil {
		return c.feeder.feed(value.Stream, value.Offset)
	}
	err := c.feeder.writeRecord(value.Text)
	if err == nil && c.documents != nil {
		err = c.feeder.end()
	}
	if err == nil {
		return nil
	}
	if word, long := errors.AsType[longWordError](err); long {
		return longWordError{value.Offset, word.short}
	}
	return err
}

// countRows reads the open piece of an earlier result.
func (c *counter) countRows(f *format.Format) error {
	inGroup := false
	for row, err := range f.Rows(c.src) {
		if err != nil {
			return err
		}
		word := row.Word
		switch {
		case len(word) > words.MaxLength:
			err = longWordError{offset: row.Offset}
		case row.Count == 0:
			continue
		case c.src.Reading.By == "":
			word = row.Key()
		case !inGroup || !row.HasGroup || row.Group != string(c.group.Text):
			inGroup, err = true, c.enterGroup(row)
		}
		if err == nil {
			err = c.counted.AddCount(nil, word, row.Count)
		}
		if err != nil {
			return err
		}
	}
	return c.counted.Flush()
}

func (c *counter) enterGroup(row *result.Row) error {
	if !row.HasGroup {
		return record.Error{What: "a word with no group", Offset: row.Offset, Cause: errors.New(
			"--by group takes only results that were counted with --by or --by-file")}
	}
	c.groupValues = 0
	if err := cmp.Or(c.keepGroup(&record.Value{Text: []byte(row.Group), Offset: row.Offset}), c.counted.Flush()); err != nil {
		return err
	}
	return c.documents.Begin(Document{File: c.src.Location, Group: c.group.Text})
}
