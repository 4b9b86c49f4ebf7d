package parquet

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// Count is a row of a result. Its bytes are valid until the next row is read.
type Count struct {
	Row int64
	// Group is empty if the result has no such column, or if it is null.
	Group, Word []byte
	Count       uint64
}

// HasGroups reports whether the file, if it is a result, has a group for each count.
func (f *File) HasGroups() bool {
	_, present := f.Column("group")
	return present
}

// ReadCounts calls take with each row of a result, in the row groups that belong to the bytes from start to end.
func (r *Reader) ReadCounts(file *File, start, end int64, take func(Count) error) error {
	fields := []string{"word", "count"}
	if file.HasGroups() {
		fields = append(fields, "group")
	}
	for _, name := range fields {
		if column, present := file.Column(name); !present || column.collection != "" {
			return errors.New(`it is not a result, which has the columns "word" and "count" with one value in each row`)
		}
	}
	return r.Read(file, fields, start, end, func(rows int64, columns []*Cursor) error {
		word, count := columns[0], columns[1]
		for range rows {
			row := Count{Row: word.Row, Word: word.Value}
			// A cursor skips nulls, so a null shows as a row that only the other one is at, or as an early end.
			if word.Row != count.Row || word.Row == NoRow {
				return errors.New("a row has a null for its word or its count")
			}
			var err error
			if row.Count, err = strconv.ParseUint(string(count.Value), 10, 64); err != nil {
				return fmt.Errorf("row %d has the count %.40q, which is not a whole number from 0 to 2^64-1", row.Row+1, count.Value)
			}
			if group := columns[len(columns)-1]; group != count && group.Row == row.Row {
				row.Group = group.Value
			}
			if err := take(row); err != nil {
				return err
			}
			if err := leaveRow(row.Row, columns); err != nil {
				return err
			}
		}
		return nil
	})
}

func leaveRow(row int64, columns []*Cursor) error {
	for _, column := range columns {
		if column.Row == row {
			if err := column.Next(); err != nil {
				return err
			}
		}
	}
	return nil
}

// ReadAllCounts is ReadCounts for a whole file outside any task, which has no limit on its memory.
func ReadAllCounts(open Opener, size int64, take func(Count) error) error {
	budget := buffer.NewBudget(math.MaxInt64)
	file, err := Open(open, size, budget)
	if err != nil {
		return err
	}
	return NewReader(budget, compressed.NewDecoder(budget), buffer.NewReader(budget)).ReadCounts(file, 0, size, take)
}
