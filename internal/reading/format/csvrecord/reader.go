// Package csvrecord reads the rows of CSV and TSV files, as programs and spreadsheets save them.
//
// It parses them itself. Package encoding/csv does not say which cells were quoted, knows
// only one way to escape a quote, and holds several copies of a row of any length.
package csvrecord

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// reader is a record.Reader whose fields are columns.
type reader struct {
	src  *record.Source
	rows *rowReader
	// columns has the column of each field, or -1. quotesText says for each field that a bare NA is a missing value.
	columns    []int
	quotesText []bool
}

// Open reads the header of a table, and fails unless it has one of the counted fields.
func (d Dialect) Open(src *record.Source) (record.Reader, error) {
	rows, err := newRowReader(src.Text, d)
	if err != nil {
		return nil, record.AtOffset(0, err)
	}
	r := &reader{src: src, rows: rows, columns: make([]int, len(src.Fields)), quotesText: make([]bool, len(src.Fields))}
	if err := r.findColumns(); err != nil {
		return nil, err
	}
	for field, column := range r.columns {
		r.quotesText[field] = column >= 0 && rows.quotesText(column)
	}
	return r, nil
}

// findColumns looks the fields up in the latest header.
func (r *reader) findColumns() (err error) {
	src := r.src
	for field := range src.Fields {
		if r.columns[field], err = src.FindColumn(field, r.rows.names); err != nil {
			return err
		}
	}
	if src.MayLackFields() || slices.Max(r.columns[:src.Counted]) >= 0 || r.rows.offset == 0 && r.rows.isEmpty() {
		return nil
	}
	// A wrong encoding can hide the name.
	if _, err := src.Valid(r.rows.row.written, r.rows.offset); err != nil {
		return err
	}
	var names job.FieldNames
	r.ListFields(names.Add)
	lacks := "has no column"
	if r.rows.hasTitle && r.rows.offset == 0 {
		lacks = "starts with what looks like a title, and under that has no column"
	} else if r.rows.offset == 0 {
		lacks = "has a first row that is its header (remove it if it is a title), and no column"
	}
	return src.LacksField(lacks, names)
}

func (r *reader) Next() error {
	for {
		err := r.rows.next()
		_, malformed := errors.AsType[malformedError](err)
		isOwn := r.rows.offset >= r.src.Own.From
		switch {
		case r.rows.offset >= r.src.Own.To:
			return io.EOF
		case errors.Is(err, errNewHeader):
			if err := r.findColumns(); err != nil {
				return err
			}
		case err != nil && !malformed:
			return r.explain(err)
		case malformed && (isOwn || !r.src.Reading.SkipBadRecords): // Whichever task fails first then names the first bad row.
			return r.src.Skippable(r.rows.row.written, r.rows.offset, err)
		case isOwn:
			return nil
		}
	}
}

// explain is for an error after which no row can be found.
func (r *reader) explain(err error) error {
	switch {
	case errors.Is(err, errAmbiguousQuotes):
		return record.Error{What: "an ambiguous row", Offset: r.rows.offset, Cause: fmt.Errorf(
			"%w. Give --input-format unquoted-tsv if quotes are plain text in this file, or --input-format csv if they enclose cells", err)}
	case errors.Is(err, errAmbiguousHeader):
		return record.Error{What: "an ambiguous row", Offset: r.rows.offset, Cause: err}
	case r.rows.mayLackQuoting() && record.IsTooLong(err):
		err = fmt.Errorf("%w. If quotes are plain text in this file, give --input-format unquoted-tsv instead", err)
	}
	return record.AtOffset(r.rows.offset, err)
}

func (r *reader) Has(field int) record.Presence {
	column := r.columns[field]
	if column < 0 {
		return record.Absent
	}
	text := r.rows.value(column)
	if len(text) == 0 || !r.rows.row.cells[column].quoted && isNullWord(text) && (text[0] == '\\' || r.quotesText[field]) {
		return record.Null
	}
	return record.Filled
}

func (r *reader) Read(field int, take func(*record.Value) error) error {
	if r.Has(field) != record.Filled {
		return nil
	}
	c := r.rows.row.cells[r.columns[field]]
	text, err := r.src.Valid(r.rows.value(r.columns[field]), r.rows.offset+int64(c.start))
	if err != nil {
		return err
	}
	if c.escaped {
		text = r.rows.unescape(text)
	}
	return take(r.src.Value(withLineFeeds(text), r.rows.offset))
}

// withLineFeeds writes each line end as a LF, in place, so that a value does not depend on the system that saved the table.
func withLineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	for plain := text[:0]; ; {
		before, after, found := bytes.Cut(text, []byte("\r"))
		if plain = append(plain, before...); !found {
			return plain
		}
		plain, text = append(plain, '\n'), bytes.TrimPrefix(after, []byte("\n"))
	}
}

func (r *reader) ListFields(see func(name string)) {
	for column, name := range r.rows.names {
		// A column that was asked for is not offered again when all its cells are empty.
		if name != "" && !slices.Contains(r.columns, column) {
			see(name)
		}
	}
}

func (*reader) Close() error { return nil }
