package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/format/csvrecord"
)

var dialects = map[job.InputFormat]csvrecord.Dialect{
	job.CSVInput: csvrecord.CSV, job.TSVInput: csvrecord.TSV, job.UnquotedTSVInput: csvrecord.UnquotedTSV,
}

func (t *task) readTable(text io.Reader, dialect csvrecord.Dialect) error {
	t.records.Reset(text)
	table, err := csvrecord.NewReader(t.records, t.budget, dialect, t.fields)
	if err != nil {
		return lineError(0, err)
	}
	columns, err := t.findColumns(table)
	if err != nil {
		return err
	}
	for {
		cells, err := table.Next()
		switch {
		case err == nil:
			if err := t.countRow(table, cells, columns); err != nil {
				return err
			}
		case errors.Is(err, io.EOF):
			return t.endRecords()
		case errors.Is(err, csvrecord.ErrAmbiguousQuotes):
			return recordError{"an ambiguous row", table.Offset, fmt.Errorf(
				"%w. Give --input-format unquoted-tsv if quotes are plain text in this file, or --input-format csv if they enclose cells", err)}
		case table.MayLackQuoting() && isTooLong(err):
			return lineError(table.Offset, fmt.Errorf("%w. If quotes are plain text in this file, give --input-format unquoted-tsv instead", err))
		case !isA[csvrecord.MalformedError](err):
			return lineError(table.Offset, err)
		case t.reading.SkipBadRecords:
			t.counters.BadRecords++
		default:
			return t.malformed(table.Row, table.Offset, fmt.Errorf("%w. %s", err, skipCost))
		}
	}
}

// findColumns returns the column of each field and then that of the group, with -1 for one that the table lacks.
func (t *task) findColumns(table *csvrecord.Reader) (columns []int, err error) {
	var names job.FieldNames
	listNames := func(see func(string)) {
		for column, name := range table.Names() {
			// A column that was asked for is not offered again when all its cells are empty.
			if name != "" && !slices.Contains(columns, column) {
				see(name)
			}
		}
	}
	for field, name := range t.fieldsAndGroup() {
		column, err := table.Column(name)
		if err != nil {
			return nil, wrongKindError(err.Error())
		}
		if columns = append(columns, column); column >= 0 && field < len(t.fields) {
			t.noteField(field)
		}
	}
	if err := t.sampleFields(0, listNames); err != nil {
		return nil, err
	}
	if len(t.fields) == 0 {
		return nil, errSampled
	}
	if slices.Max(columns[:len(t.fields)]) >= 0 || table.IsEmpty() {
		return columns, nil
	}
	// A wrong encoding can hide the name.
	if _, err := t.validText(table.Row, 0); err != nil {
		return nil, err
	}
	listNames(names.Add)
	return nil, wrongKindError(fmt.Sprintf("has no column %q in its first %d rows: choose a --field among %s%s",
		t.fields[0], csvrecord.HeaderRows, names, orLeaveOut(t.name)))
}

func (t *task) countRow(table *csvrecord.Reader, cells []string, columns []int) (err error) {
	cell := func(column int) string {
		if column < 0 || column >= len(cells) {
			return ""
		}
		return cells[column]
	}
	if !slices.ContainsFunc(columns[:len(t.fields)], func(column int) bool { return cell(column) != "" }) {
		t.counters.SkippedRecords++
		return nil
	}
	// A cell is not at any one place in the file, so the row is searched for the invalid byte.
	if t.reading.OnInvalid != job.ReplaceInvalid && charset.FirstInvalid(table.Row) >= 0 &&
		slices.ContainsFunc(columns, func(column int) bool { return !utf8.ValidString(cell(column)) }) {
		_, err := t.validText(table.Row, table.Offset)
		return err
	}
	var group []byte
	if len(columns) > len(t.fields) {
		if group, err = t.keepGroup(readOnlyBytes(cell(columns[len(t.fields)])), table.Offset); err != nil {
			return err
		}
	}
	if err := t.beginRecord(group); err != nil {
		return err
	}
	for _, column := range columns[:len(t.fields)] {
		if text := cell(column); text != "" {
			if err := t.addValidText(readOnlyBytes(text), table.Offset); err != nil {
				return err
			}
		}
	}
	return t.endDocument()
}
