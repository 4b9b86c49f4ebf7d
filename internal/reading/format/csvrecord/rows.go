package csvrecord

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// malformedError is a row that cannot be counted. The rowReader can go on after it.
type malformedError string

func (e malformedError) Error() string { return string(e) }

// errNewHeader is a header that follows some rows, as cat leaves it. The rowReader has taken its names, and can go on.
var errNewHeader = errors.New("the table has another header from here on")

// errAmbiguousHeader is a row that has some of the names of the columns. The rowReader cannot go on after it.
var errAmbiguousHeader = errors.New("it may be the header of another table that was joined to this one, but its columns differ: count each table as a file of its own")

const byteOrderMark = "\uFEFF"

// rowReader reads a table from a stream.
type rowReader struct {
	shape
	// row is the latest one, and offset is where it is in the stream. spare is for trying another syntax.
	row, spare row
	offset     int64

	dialect Dialect
	quoting quoting
	// padded says that spaces follow the separators, and endsInCRLF that no row has yet ended with a LF alone.
	padded, endsInCRLF bool
	// nameLengths has a bit for the length of each name, modulo 64. It rules out nearly all rows as headers.
	nameLengths uint64
	input       *buffer.Reader
}

// newRowReader reads up to the end of the header of the stream that input has been reset to.
func newRowReader(input *buffer.Reader, dialect Dialect) (*rowReader, error) {
	r := &rowReader{input: input, dialect: dialect}
	return r, r.start()
}

func (r *rowReader) start() error {
	head, whole, err := r.input.Peek(headBytes)
	if err != nil {
		return err
	}
	// The rows of the shape outlive the buffer's content.
	r.shape = shapeOf(slices.Clone(head), whole, r.dialect)
	r.quoting, r.padded, r.row.written = quotingOf(r.dialect, r.shape), r.isPadded(), head[:r.header.end]
	r.endsInCRLF = bytes.HasSuffix(r.row.written, []byte("\r\n"))
	r.setNames(r.names)
	r.input.Skip(r.header.end)
	return nil
}

func (r *rowReader) setNames(names []string) {
	r.names, r.nameLengths = names, 0
	for _, name := range names {
		r.nameLengths |= 1 << (len(name) % 64)
	}
}

// keptCells leaves room for a later header with more columns, and bounds the memory of a row that is all separators.
func (r *rowReader) keptCells() int { return len(r.names) + 1024 }

// isEmpty reports, before the first call of next, whether all rows are empty.
func (r *rowReader) isEmpty() bool {
	data, ended := r.input.Unread()
	const blank = " ,;|\t\r\n"
	return ended && len(bytes.Trim(r.row.written, blank))+len(bytes.Trim(data, blank)) == 0
}

// next moves to the next row that is not empty, which may have fewer cells than the header. The error is io.EOF
// after the last row, errNewHeader, a malformedError, one of the two ambiguous errors, or a failure of the input.
func (r *rowReader) next() error {
	for {
		data, ended := r.input.Unread()
		if r.offset = r.input.Offset(); len(data) == 0 && ended {
			return io.EOF
		}
		marked := bytes.HasPrefix(data, []byte(byteOrderMark))
		if marked {
			data = data[len(byteOrderMark):]
		}
		err := r.parseRow(data, ended)
		if r.row.written == nil {
			if err := r.input.More(); err != nil {
				return r.input.Refuse(err, new(extent).find)
			}
			continue
		}
		if marked {
			r.input.Skip(len(byteOrderMark))
		}
		if err == nil && r.hasOtherSeparator() {
			return cmp.Or(r.start(), errNewHeader)
		}
		r.input.Skip(len(r.row.written))
		switch {
		case err != nil:
			return err
		case r.row.extent == 0:
		case r.isHeader(marked):
			// The first header of R's tables has gained a cell.
			if names := r.syntax.names(&r.row); !slices.Equal(names, r.names) && (r.header.width == len(r.names) || !slices.Equal(names, r.names[1:])) {
				r.setNames(names)
				r.below = nil
				return errNewHeader
			}
		case r.mayBeHeader():
			return errAmbiguousHeader
		case r.row.extent > len(r.names):
			return malformedError(fmt.Sprintf("it has %d cells and the header has %d, so a cell that holds %q may lack its quotes, or the header may lack a name",
				r.row.width, len(r.names), r.separator))
		default:
			return nil
		}
	}
}

// parseRow sets row, which is not whole if more data is needed. It changes the syntax where the row shows that to be wrong.
func (r *rowReader) parseRow(data []byte, ended bool) error {
	r.parse(&r.row, data, ended, r.keptCells())
	if r.row.loneCR && r.row.extent > len(r.names) {
		r.loneCR = true
		r.parse(&r.row, data, ended, r.keptCells())
	}
	if r.endsInCRLF && bytes.HasSuffix(r.row.written, []byte("\n")) && !bytes.HasSuffix(r.row.written, []byte("\r\n")) {
		r.joinAtLineFeeds(data, ended)
	}
	parsed := r.row.written
	if parsed == nil {
		parsed = data
	}
	if !r.plainQuotes && (r.row.malformed && r.backslashes || bytes.Contains(parsed, []byte(`\"`))) {
		r.preferOtherEscapes(data, ended)
	}
	if r.row.written == nil || r.plainQuotes {
		return nil
	}
	return r.settleQuotes(data, ended)
}

// joinAtLineFeeds takes a lone LF for part of a cell if the row then fits the header. If it does not, the file mixes its line ends.
func (r *rowReader) joinAtLineFeeds(data []byte, ended bool) {
	const longest = 64 << 10
	joined := r.syntax
	joined.onlyCRLF = true
	joined.parse(&r.spare, data[:min(len(data), longest)], ended && len(data) <= longest, r.keptCells())
	switch {
	case r.spare.written == nil && len(data) <= longest:
		r.row.written = nil
	case r.spare.written != nil && !r.spare.malformed && r.spare.width == len(r.names) && len(r.names) > 1:
		r.row, r.spare = r.spare, r.row
	default:
		r.endsInCRLF = false
	}
}

// mayBeHeader reports whether most of the row's cells are names of columns, or one is and another has a word where the table starts with a number.
func (r *rowReader) mayBeHeader() bool {
	var seen []string
	for column := range r.row.cells {
		if text := r.row.text(column); len(text) > 0 && r.nameLengths>>(len(text)%64)&1 != 0 {
			if at := slices.IndexFunc(r.names, func(name string) bool { return name == string(text) }); at >= 0 && !slices.Contains(seen, r.names[at]) {
				seen = append(seen, r.names[at])
			}
		}
	}
	if len(seen) == 0 || len(r.names) < 2 {
		return false
	}
	for column := range r.row.cells {
		if startsWithDigit(r.row.text(column)) {
			return false
		}
	}
	return len(seen) > 1 && 2*len(seen) > r.row.width || namesNumbers(line{row: r.row}, r.below[:min(len(r.below), 1)])
}

// isHeader reports whether the row has all the names of the columns, or nothing but some of them, in any order and letter case.
// A table of one column may well have its name as a value, unless a byte order mark shows that a file starts there.
func (r *rowReader) isHeader(marked bool) bool {
	isName := func(text []byte) bool {
		text = bytes.TrimSpace(text)
		return slices.ContainsFunc(r.names, func(name string) bool { return len(name) == len(text) && bytes.EqualFold([]byte(name), text) })
	}
	if r.row.extent < 2 && !marked || r.row.extent <= len(r.names) && !isName(r.row.text(0)) {
		return false
	}
	old, names := nameSet(r.names), nameSet(r.syntax.names(&r.row))
	shared := 0
	for name := range names {
		if old[name] {
			shared++
		}
	}
	return shared == len(old) && (shared > 1 || marked) || shared == r.row.width && shared > 1
}

func nameSet(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		if name != "" {
			set[strings.ToLower(name)] = true
		}
	}
	return set
}

// hasOtherSeparator reports whether the row is one cell that spells the header with another separator.
func (r *rowReader) hasOtherSeparator() bool {
	if r.row.width != 1 || len(r.names) < 2 || len(r.row.written) > headBytes {
		return false
	}
	return slices.ContainsFunc([]byte(r.dialect.separators()), func(separator byte) bool {
		other := syntax{separator: separator}
		other.parse(&r.spare, r.row.written, true, r.keptCells())
		return r.spare.width > 1 && maps.Equal(nameSet(other.names(&r.spare)), nameSet(r.names))
	})
}

// value returns the text of one of the row's cells, with any escapes still in it.
func (r *rowReader) value(column int) []byte {
	if column >= len(r.row.cells) {
		return nil
	}
	text := r.row.text(column)
	// One space after one separator may be part of a value.
	if !r.row.cells[column].quoted && (r.padded || r.separator != '\t' && r.row.extent > 2 && r.row.isPadded()) {
		return bytes.Trim(text, " ")
	}
	return text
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
