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
	labels

	// These are addValue and keepLabel, which would otherwise be allocated for each record.
	takeValue, takeLabel func(*record.Value) error
}

// newCounter prepares for a text of about expectedBytes.
func newCounter(src *record.Source, consumer Consumer, expectedBytes int64) *counter {
	c := &counter{
		src:       src,
		documents: consumer.Documents,
		feeder:    newFeeder(src.Context, consumer, src.Budget, expectedBytes),
		counted:   words.Collector{Sink: consumer.Counted},
	}
	c.fields, c.consulted, c.takeValue, c.takeLabel = src.Reading.FieldList(), src.Reading.Consulted(), c.addValue, c.keepLabel
	src.MayJoin, src.Verbatim = consumer.Documents == nil, consumer.Verbatim
	return c
}

// total returns the counters of all that has been read.
func (c *counter) total() job.ReadCounters {
	total := *c.src.Counters
	if total.HasFound(len(c.fields), len(c.consulted)) {
		total.Fields = ""
	}
	return total
}

// countRecords reads the open piece.
func (c *counter) countRecords(f *format.Format) (err error) {
	if c.startPiece(f); !f.HasRecords {
		if kept, err := c.labelByFolders(); !kept {
			return err
		}
	}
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
		if c.src.Reading.By != "" && len(c.names()) == 0 {
			counters.Ungrouped += counters.Documents - before.Documents
		}
		return nil
	}
	if err := c.checkPiece(counters.Records+counters.SkippedRecords+counters.LeftOut > before.Records+before.SkippedRecords+before.LeftOut); err != nil || c.documents != nil || c.onlyLooks {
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
		if len(c.allLabels) > 0 {
			if kept, err := c.readLabels(r); !kept {
				return err
			}
		}
		counters.Records++
		counters.Documents++
	}
	if c.documents == nil {
		return c.readFields(r, c.takeValue)
	}
	document := Document{File: c.src.Location, IsRecord: c.format.HasRecords, Resumes: c.format.Name == job.TextInput && c.src.Start > 0}
	if names := c.names(); len(names) > 1 && c.src.Reading.By != "" {
		return c.countInEachGroup(r)
	} else if len(names) > 0 {
		document.Name = names[0]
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
		copied := c.ofField[field]
		if copied == nil {
			err = r.Read(field, take)
			continue
		}
		// A field can be read only once.
		for i := 0; i < len(copied.values) && err == nil; i++ {
			err = take(c.src.Value(copied.values[i], c.offset))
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
