package input

import (
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format/parquet"
)

// rowError is an error that arose from the values of a Parquet file's row, and not from the file's structure.
type rowError struct {
	row   int64
	cause error
}

func (e rowError) Error() string { return e.cause.Error() }

func (t *task) readParquet(src source) error {
	ranges := t.meter(src, 0, src.Size)
	err := t.readRowGroups(ranges.open, src.Piece)
	if ranges.failure != nil {
		return ranges.failure
	}
	if failed, ok := errors.AsType[rowError](err); ok {
		row := func(int64) string { return fmt.Sprintf("row %d", failed.row+1) }
		return t.explain(src, Kind{Format: job.ParquetInput}, failed.cause, row, row)
	}
	switch {
	case errors.Is(err, errSampled):
		return err
	case err != nil:
		return t.explainParquet(src, err)
	}
	return t.endRecords()
}

func (t *task) readRowGroups(open parquet.Opener, piece job.Piece) error {
	file, err := parquet.Open(open, piece.Size, t.budget)
	if err != nil {
		return err
	}
	if t.columns == nil {
		t.columns = parquet.NewReader(t.budget, t.decoder, t.records)
	}
	if t.reading.Format == job.CountsInput {
		return t.readParquetCounts(file, piece)
	}
	if t.rules == job.FirstRules {
		file.AsInFirstRelease()
	}
	for field, name := range t.fields {
		if _, present := file.Column(name); present {
			t.noteField(field)
		}
	}
	if err := t.sampleFields(0, file.ListFields); err != nil || len(t.fields) == 0 {
		return errSampled
	}
	return t.columns.Read(file, t.fieldsAndGroup(), piece.Start, piece.End, t.countRowGroup)
}

// countRowGroup reads the columns side by side. They hold no nulls, so a row that none of the fields has is never seen.
func (t *task) countRowGroup(rows int64, columns []*parquet.Cursor) error {
	fields, group := columns[:len(t.fields)], columns[len(t.fields):]
	for ; ; rows-- {
		row := parquet.NoRow
		for _, field := range fields {
			row = min(row, field.Row)
		}
		if row == parquet.NoRow {
			t.counters.SkippedRecords += rows
			return nil
		}
		if err := t.countParquetRow(row, fields, group); err != nil {
			return err
		}
	}
}

func (t *task) countParquetRow(row int64, fields, group []*parquet.Cursor) (err error) {
	var name []byte
	if len(group) > 0 {
		if name, err = t.parquetGroup(row, group[0]); err != nil {
			return err
		}
	}
	if err := t.beginRecord(name); err != nil {
		return rowError{row, err}
	}
	for _, field := range fields {
		for field.Row == row {
			if err := t.addValidText(field.Value, 0); err != nil {
				return rowError{row, err}
			}
			if err := field.Next(); err != nil {
				return err
			}
		}
	}
	if err := t.endDocument(); err != nil {
		return rowError{row, err}
	}
	return nil
}

func (t *task) parquetGroup(row int64, column *parquet.Cursor) (name []byte, err error) {
	for found := false; err == nil && column.Row <= row; err = column.Next() {
		if column.Row < row {
			continue
		}
		if found {
			return nil, rowError{row, recordError{"a malformed record", 0, t.severalGroups()}}
		}
		if name, err = t.keepGroup(column.Value, 0); err != nil {
			return nil, rowError{row, err}
		}
		found = true
	}
	return name, err
}
