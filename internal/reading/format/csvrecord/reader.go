// Package csvrecord reads the rows of CSV and TSV files, as programs and spreadsheets save them.
//
// Package encoding/csv parses the rows. It would hold a row of any length, so it is given
// one window of whole lines after another, which grows only within the task's budget.
package csvrecord

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// reader is a record.Reader whose fields are columns.
type reader struct {
	src  *record.Source
	rows *rowReader
	// columns has the column of each field, or -1. cells is the latest row.
	columns []int
	cells   []string
}

// Open reads the header of a table, and fails unless it has one of the counted fields.
func (d Dialect) Open(src *record.Source) (record.Reader, error) {
	rows, err := newRowReader(src.Text, src.Budget, d, src.Fields[:src.Counted])
	if err != nil {
		return nil, record.AtOffset(0, err)
	}
	r := &reader{src: src, rows: rows, columns: make([]int, len(src.Fields))}
	for field, name := range src.Fields {
		if r.columns[field], err = rows.column(name); err != nil {
			return nil, err
		}
	}
	if src.Counted == 0 || slices.Max(r.columns[:src.Counted]) >= 0 || rows.isEmpty() {
		return r, nil
	}
	// A wrong encoding can hide the name.
	if _, err := src.Valid(rows.row, 0); err != nil {
		return nil, err
	}
	var names job.FieldNames
	r.ListFields(names.Add)
	return nil, record.FileErrorf("has no column %q in its first %d rows: choose a --field among %s%s", src.Fields[0], headerRows, names, record.OrLeaveOut(src.Location))
}

func (r *reader) Next() (err error) {
	r.cells, err = r.rows.next()
	if err == nil {
		return nil
	}
	switch _, malformed := errors.AsType[malformedError](err); {
	case malformed:
		return r.src.Skippable(r.rows.row, r.rows.offset, err)
	case errors.Is(err, errAmbiguousQuotes):
		return record.Error{What: "an ambiguous row", Offset: r.rows.offset, Cause: fmt.Errorf(
			"%w. Give --input-format unquoted-tsv if quotes are plain text in this file, or --input-format csv if they enclose cells", err)}
	case r.rows.mayLackQuoting() && record.IsTooLong(err):
		err = fmt.Errorf("%w. If quotes are plain text in this file, give --input-format unquoted-tsv instead", err)
	}
	return record.AtOffset(r.rows.offset, err)
}

func (r *reader) Has(field int) record.Presence {
	switch column := r.columns[field]; {
	case column < 0:
		return record.Absent
	case column >= len(r.cells) || r.cells[column] == "":
		return record.Null
	}
	return record.Filled
}

func (r *reader) Read(field int, take func(*record.Value) error) error {
	if r.Has(field) != record.Filled {
		return nil
	}
	// This avoids a copy of what may be a large value.
	cell := r.cells[r.columns[field]]
	text, err := r.src.Valid(unsafe.Slice(unsafe.StringData(cell), len(cell)), r.rows.offset)
	if err != nil {
		// A cell is not at any one place in the file, so the row is searched for the invalid byte.
		_, inRow := r.src.Valid(r.rows.row, r.rows.offset)
		return cmp.Or(inRow, err)
	}
	return take(r.src.Value(text, r.rows.offset))
}

func (r *reader) ListFields(see func(name string)) {
	for column, name := range r.rows.header.names {
		// A column that was asked for is not offered again when all its cells are empty.
		if name != "" && !slices.Contains(r.columns, column) {
			see(name)
		}
	}
}

func (*reader) Close() error { return nil }
