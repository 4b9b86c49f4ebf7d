package result

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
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
func TableRows(from *record.Source) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		src := *from
		src.Fields, src.Counted, src.Counters = []string{wordField: "word", countField: "count", groupField: GroupField}, groupField, new(job.ReadCounters)
		table, err := parquetrecord.Open(&src)
		if err != nil {
			yield(Row{}, err)
			return
		}
		defer table.Close()
		if table.Has(wordField) == record.Absent || table.Has(countField) == record.Absent {
			yield(Row{}, record.FileErrorf(`is not a result, which has the columns "word" and "count"`))
			return
		}
		cells := &tableCells{table: table, hasGroup: table.Has(groupField) != record.Absent}
		take := cells.take
		untilEOF(func() (Row, error) {
			if err := table.Next(); src.Counters.SkippedRecords > 0 {
				return Row{}, errNull
			} else if err != nil {
				return Row{}, err
			}
			return cells.parse(take)
		})(yield)
	}
}

// tableCells holds a copy of the cells of a table's current row.
type tableCells struct {
	table    record.Reader
	hasGroup bool
	cells    [groupField + 1][]byte
	// field is the one that is being read, and values counts those that it has given.
	field, values int
	row           Row
}

func (t *tableCells) take(value record.Value) error {
	t.cells[t.field], t.values, t.row.Offset = append(t.cells[t.field][:0], value.Text...), t.values+1, value.Offset
	return nil
}

// parse is given t.take, which would otherwise be allocated for each row.
func (t *tableCells) parse(take func(record.Value) error) (_ Row, err error) {
	notACount := func(cause error) (Row, error) {
		return Row{}, record.Error{What: "a row that is not a count", Offset: t.row.Offset, Cause: cause}
	}
	for t.field = range t.cells {
		if t.field == groupField && !t.hasGroup {
			break
		}
		t.cells[t.field], t.values = t.cells[t.field][:0], 0
		switch err := t.table.Read(t.field, take); {
		case err != nil:
			return Row{}, err
		case t.values > 1:
			return notACount(errors.New("it has a list in one of its columns"))
		case t.values == 0 && t.field != groupField:
			return Row{}, errNull
		}
	}
	if t.row.Count, err = strconv.ParseUint(string(t.cells[countField]), 10, 64); err != nil {
		return notACount(fmt.Errorf("its count %.40q is not a whole number from 0 to 2^64-1", t.cells[countField]))
	}
	if t.row.Word = t.cells[wordField]; bytes.IndexByte(t.row.Word, '\n') >= 0 || bytes.IndexByte(t.row.Word, '\r') >= 0 {
		return notACount(errLineEndInWord)
	}
	if t.row.HasGroup = t.hasGroup; t.row.Group != string(t.cells[groupField]) {
		t.row.Group = string(t.cells[groupField])
	}
	return t.row, nil
}
