package input

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// recordsPerCheck is how often a counter looks at its context. A few stored bytes can hold billions of empty records.
const recordsPerCheck = 16

// counter passes the records of any format to a Consumer, and keeps the counters.
type counter struct {
	src       *record.Source
	format    *format.Format
	documents Documents
	feeder    *feeder
	counted   words.Collector

	fieldSearch
	groups

	// These are addValue and keepGroup, which would otherwise be allocated for each record.
	takeValue, takeGroup func(*record.Value) error
}

// newCounter prepares for a text of about expectedBytes.
func newCounter(src *record.Source, consumer Consumer, expectedBytes int64) *counter {
	c := &counter{
		src:       src,
		documents: consumer.Documents,
		feeder:    newFeeder(src.Context, consumer.Text, src.Budget, expectedBytes),
		counted:   words.Collector{Sink: consumer.Counted},
	}
	c.fields, c.takeValue, c.takeGroup = src.Reading.FieldList(), c.addValue, c.keepGroup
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
	c.startPiece(f)
	records, err := f.Open(c.src)
	if err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is not the end.
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, records.Close()) }()
	before := *c.src.Counters
	if f.HasRecords {
		records = record.WithPartitions(records, c.src)
		c.lookAtFields(records)
	}
	for n := 1; ; n++ {
		if n%recordsPerCheck == 0 && c.src.Context.Err() != nil {
			return context.Cause(c.src.Context)
		}
		if err = records.Next(); err == nil {
			err = c.countRecord(records)
		} else if errors.Is(err, record.ErrSkipped) {
			c.sampleFields(records)
		}
		switch {
		case err == nil:
		case errors.Is(err, record.ErrSkipped):
			c.src.Counters.BadRecords++
		case err == io.EOF: //nolint:errorlint // As above.
			return c.endPiece(before)
		default:
			return err
		}
	}
}

// endPiece takes the counters as they were when the piece began.
func (c *counter) endPiece(before job.ReadCounters) error {
	counters := c.src.Counters
	if !c.format.HasRecords {
		if c.src.Reading.By != "" && len(c.names) == 0 {
			counters.Ungrouped += counters.Documents - before.Documents
		}
		return nil
	}
	if err := c.checkPiece(counters.Records+counters.SkippedRecords > before.Records+before.SkippedRecords); err != nil || c.documents != nil || c.onlyLooks {
		return err
	}
	return c.feeder.end()
}

func (c *counter) countRecord(r record.Reader) (err error) {
	if counters := c.src.Counters; c.format.HasRecords {
		filled := c.lookAtFields(r)
		if err := c.checkRecord(r); err != nil {
			return err
		}
		if !filled || c.onlyLooks {
			counters.SkippedRecords++
			return nil
		}
		if err := c.readGroups(r); err != nil {
			return err
		}
		counters.Records++
		counters.Documents++
	}
	if c.documents == nil {
		return c.readFields(r, c.takeValue)
	}
	if len(c.names) > 1 {
		return c.countInEachGroup(r)
	}
	document := Document{File: c.src.Location, IsRecord: c.format.HasRecords}
	if len(c.names) == 1 {
		document.Group = c.names[0]
	}
	if err = c.documents.Begin(document); err == nil {
		err = c.readFields(r, c.takeValue)
	}
	if err != nil {
		return err
	}
	return c.documents.End()
}

// readFields gives each value of the counted fields to take.
func (c *counter) readFields(r record.Reader, take func(*record.Value) error) (err error) {
	for field := 0; field < c.src.Counted && err == nil; field++ {
		if field != c.groupField {
			err = r.Read(field, take)
			continue
		}
		// A field can be read only once.
		for i := 0; i < len(c.names) && err == nil; i++ {
			err = take(c.src.Value(c.names[i], c.groupOffset))
		}
	}
	return err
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
