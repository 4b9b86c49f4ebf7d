package csvrecord

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// malformedError is a row that cannot be counted. The rowReader can go on after it.
type malformedError string

func (e malformedError) Error() string { return string(e) }

// rowReader reads a table from a stream.
type rowReader struct {
	// row is the latest row as it is written, and offset is where it is in the stream.
	row    []byte
	offset int64

	header  header
	dialect Dialect
	quoting quoting
	input   *buffer.Reader
	budget  *buffer.Budget
	// window is the whole lines that are in memory and not yet read. ended says that the stream ends with them.
	window []byte
	ended  bool
	// table reads from the window, and has returned its rows up to the offset parsed. It is nil if it must start again.
	table    *csv.Reader
	parsed   int64
	source   bytes.Reader
	buffered bufio.Reader
}

// newRowReader reads the header of the stream that input has been reset to, which is the first row that names one of
// the wanted columns. The separator is a comma, a semicolon or a tab. It holds buffer.Values in the budget.
func newRowReader(input *buffer.Reader, budget *buffer.Budget, dialect Dialect, wanted []string) (*rowReader, error) {
	r := &rowReader{input: input, budget: budget, dialect: dialect}
	data, ended := input.Unread()
	for ; len(data) <= headerBytes && !ended; data, ended = input.Unread() {
		if err := input.More(); err != nil {
			return nil, err
		}
	}
	replaceLoneCRs(data, ended)
	r.header = findHeader(data[:min(len(data), headerBytes)], len(data) <= headerBytes, dialect.separators(), wanted)
	r.row = data[:r.header.end]
	r.quoting = quotingOf(dialect, r.header.separator, r.row)
	input.Skip(r.header.end)
	return r, nil
}

// isEmpty reports, before the first call of next, whether all rows are empty.
func (r *rowReader) isEmpty() bool {
	data, ended := r.input.Unread()
	const blank = " ,;\t\r\n"
	return ended && len(bytes.Trim(r.row, blank))+len(bytes.Trim(data, blank)) == 0
}

// column returns the index of a column, or -1. Letter case matters only if the exact name is there. It fails if two columns have the name.
func (r *rowReader) column(name string) (int, error) {
	names, name := r.header.names, columnName(name)
	exact := slices.Contains(names, name)
	matches := func(other string) bool { return other == name || !exact && strings.EqualFold(other, name) }
	at := slices.IndexFunc(names, matches)
	if at >= 0 && slices.ContainsFunc(names[at+1:], matches) {
		return 0, record.FileErrorf("has two columns that are named %q: rename one of them", name)
	}
	return at, nil
}

// next returns the cells of the next row, which may be fewer than the header has. It skips empty rows,
// and copies of the header. The error is io.EOF after the last row, a malformedError, errAmbiguousQuotes, or a failure of the input.
func (r *rowReader) next() ([]string, error) {
	for {
		cells, err := r.read()
		if err != nil {
			return nil, err
		}
		names := r.header.names
		if len(cells) > len(names) && !isEmpty(cells[len(names):]) {
			return nil, malformedError(fmt.Sprintf("it has %d cells and the header has %d, so a cell that holds %q may lack its quotes",
				len(cells), len(names), r.header.separator))
		}
		isHeader := r.header.filled > 1 && slices.EqualFunc(cells, names, func(cell, name string) bool { return columnName(cell) == name })
		if !isHeader && !isEmpty(cells) {
			return cells, nil
		}
	}
}

func isEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

func (r *rowReader) read() ([]string, error) {
	for {
		// Empty lines are skipped here, so that the offset is that of the row itself.
		if rest := bytes.TrimLeft(r.window, "\r\n"); len(rest) < len(r.window) {
			r.parsed += int64(len(r.window) - len(rest))
			r.take(len(r.window) - len(rest))
		}
		if r.offset = r.input.Offset(); len(r.window) == 0 && r.ended {
			return nil, io.EOF
		}
		if len(r.window) > 0 {
			if cells, complete, err := r.parse(); complete {
				return cells, err
			}
		}
		if err := r.extend(); err != nil {
			// One more copy leaves room for the cells of an ordinary row.
			return nil, r.input.Refuse(err, copies+1, new(extent).find)
		}
	}
}

// parse reads the first row of the window, unless the row may go on after it.
func (r *rowReader) parse() (cells []string, complete bool, err error) {
	if r.dialect == UnquotedTSV {
		return r.splitLine(), true, nil
	}
	if r.table == nil {
		r.table, r.parsed = r.newTable(), 0
	}
	cells, err = r.table.Read()
	length := int(r.table.InputOffset() - r.parsed)
	if r.parsed += int64(length); err == nil {
		cells, err = r.takeRow(cells, length)
		return cells, true, err
	}

	r.table = nil
	if errors.Is(err, csv.ErrBareQuote) {
		// A quote in the middle of a cell, as in 5" disk, is plain text.
		lazy := r.newTable()
		lazy.LazyQuotes, lazy.TrimLeadingSpace = true, r.header.separator != '\t'
		cells, err = lazy.Read()
		length = int(lazy.InputOffset())
		// An odd quote that opened a cell would make it swallow the rows after it.
		if err == nil && (length < len(r.window) || r.ended) && r.closesItsQuotes(cells, length) {
			r.quoting.learn(unquoted)
			cells, err = r.takeRow(cells, length)
			return cells, true, err
		}
	}
	if length == len(r.window) && !r.ended {
		return nil, false, nil
	}
	cells = r.splitLine()
	if separator := r.header.separator; separator == '\t' || separator == noSeparator {
		r.quoting.learn(unquoted)
		return cells, true, nil
	}
	return nil, true, malformedError(`a cell starts with a quote, but does not end with one, or has a quote inside that is not doubled as ""`)
}

// closesItsQuotes reports whether each cell that spans lines is written in the row exactly as the standard says.
func (r *rowReader) closesItsQuotes(cells []string, length int) bool {
	row := strings.ReplaceAll(string(r.window[:length]), "\r\n", "\n")
	return !slices.ContainsFunc(cells, func(cell string) bool {
		return strings.Contains(cell, "\n") && !strings.Contains(row, `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`)
	})
}

func (r *rowReader) newTable() *csv.Reader {
	r.source.Reset(r.window)
	r.buffered.Reset(&r.source)
	table := csv.NewReader(&r.buffered)
	table.Comma, table.FieldsPerRecord, table.ReuseRecord = r.header.separator, -1, true
	return table
}

func (r *rowReader) take(length int) {
	r.row, r.window = r.window[:length], r.window[length:]
	r.input.Skip(length)
}

// This is the memory that encoding/csv takes if the whole window is one row.
const copies, bytesPerCell = 5, 48

// extend makes the window longer, or finds the end of the stream.
func (r *rowReader) extend() error {
	for before := len(r.window); ; {
		data, ended := r.input.Unread()
		if replaceLoneCRs(data, ended); !ended {
			data = data[:bytes.LastIndexByte(data, '\n')+1]
		}
		if len(data) > before || ended {
			r.window, r.ended, r.table = data, ended, nil
			return r.budget.Hold(buffer.Values, int64(copies*len(data)+bytesPerCell*bytes.Count(data, []byte(string(r.header.separator)))))
		}
		if err := r.input.More(); err != nil {
			return err
		}
	}
}

// replaceLoneCRs turns the line ends of Excel for Mac into ones that encoding/csv knows.
func replaceLoneCRs(data []byte, ended bool) {
	for {
		at := bytes.IndexByte(data, '\r')
		if at < 0 {
			return
		}
		if at+1 < len(data) && data[at+1] != '\n' || at+1 == len(data) && ended {
			data[at] = '\n'
		}
		data = data[at+1:]
	}
}

// extent measures a row that is too long to be parsed, from one block of it after another.
type extent struct{ inQuotes bool }

func (e *extent) find(block []byte) (end int) {
	for at, b := range block {
		if e.inQuotes = e.inQuotes != (b == '"'); b == '\n' && !e.inQuotes {
			return at
		}
	}
	return -1
}
