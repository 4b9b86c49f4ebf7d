package result

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/wordmill/wordmill/internal/job"
	parquetrecord "github.com/wordmill/wordmill/internal/reading/format/parquet"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// The fields of a part in Parquet.
const (
	wordField = iota
	countField
	groupField
)

var errNull = record.FileErrorf("is not a result, because a row has a null for its word or its count")

// TableRows yields the rows of a part in Parquet.
func TableRows(from *record.Source) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		src := *from
		src.Fields, src.Counted, src.Counters = []string{wordField: "word", countField: "count", groupField: GroupField}, groupField, new(job.ReadCounters)
		src.Partitions = nil
		table, err := parquetrecord.Open(&src)
		if err != nil {
			if err != io.EOF { //nolint:errorlint // An error that wraps io.EOF is not the end.
				yield(nil, err)
			}
			return
		}
		defer table.Close()
		if table.Has(wordField) == record.Absent || table.Has(countField) == record.Absent {
			yield(nil, record.FileErrorf(`is not a result, which has the columns "word" and "count"`))
			return
		}
		cells := &tableCells{table: table, fields: groupField}
		if table.Has(groupField) != record.Absent {
			cells.fields++
		}
		cells.take = cells.keep
		untilEOF(func(row *Row) error {
			if err := table.Next(); src.Counters.SkippedRecords > 0 {
				return errNull
			} else if err != nil {
				return err
			}
			return cells.parse(row)
		})(yield)
	}
}

// tableCells holds a copy of the cells of a table's current row.
type tableCells struct {
	table record.Reader
	cells [groupField + 1][]byte
	// fields is how many the table has, field is the one that is being read, and values counts those that it has given.
	fields, field, values int
	offset                int64
	// take is keep, which would otherwise be allocated for each row.
	take func(*record.Value) error
}

func (t *tableCells) keep(value *record.Value) error {
	t.cells[t.field] = append(t.cells[t.field], value.Text...)
	t.offset = value.Offset
	t.values++
	return nil
}

func (t *tableCells) notACount(cause error) error {
	return record.Error{What: "a row that is not a count", Offset: t.offset, Cause: cause}
}

func (t *tableCells) parse(row *Row) (err error) {
	for t.field = range t.fields {
		t.cells[t.field], t.values = t.cells[t.field][:0], 0
		switch err := t.table.Read(t.field, t.take); {
		case err != nil:
			return err
		case t.values > 1:
			return t.notACount(errors.New("it has a list in one of its columns"))
		case t.values == 0 && t.field != groupField:
			return errNull
		}
	}
	row.Word, row.Offset, row.HasGroup = t.cells[wordField], t.offset, t.fields > groupField
	if row.Count, err = strconv.ParseUint(string(t.cells[countField]), 10, 64); err != nil {
		return t.notACount(fmt.Errorf("its count %.40q is not a whole number from 0 to 2^64-1", t.cells[countField]))
	}
	if slices.ContainsFunc(row.Word, func(b byte) bool { return b == '\n' || b == '\r' }) {
		return t.notACount(errLineEndInWord)
	}
	if row.Group != string(t.cells[groupField]) {
		row.Group = string(t.cells[groupField])
	}
	return nil
}
