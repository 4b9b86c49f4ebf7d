package jsonrecord

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// reader is a record.Reader. It holds only one record in memory, and buffer.Values in the budget.
type reader struct {
	src *record.Source
	parser
	// written is the latest record, or the start of a malformed one, and offset is where it is in the text.
	written []byte
	offset  int64
	// arrays is how many arrays are open around the records, and last is the token before the next record.
	arrays int
	last   token
	// skipsLine says that the rest of a malformed line is still to be skipped.
	skipsLine bool
}

type token uint8

const (
	opener token = iota
	comma
	element
)

// OpenLines reads JSON Lines, where no record spans lines. A field is a path with dots between nested names, which goes through lists.
func OpenLines(src *record.Source) (record.Reader, error) { return newReader(src, false), nil }

// Open reads ordinary JSON, where a record may span lines and may be an element of an array.
func Open(src *record.Source) (record.Reader, error) { return newReader(src, true), nil }

func newReader(src *record.Source, multiline bool) *reader {
	return &reader{src: src, parser: parser{
		scanner: scanner{multiline: multiline},
		fields:  src.Fields, values: make([][]place, len(src.Fields)), budget: src.Budget,
	}}
}

func (r *reader) Next() error {
	for text := r.src.Text; ; {
		data, ended := text.Unread()
		err := r.seek(data, ended)
		if data, _ = text.Unread(); err == nil {
			err = r.read(data, ended)
		}
		if err != errCutShort { //nolint:errorlint // Nothing wraps it, and this runs for every record.
			return err
		}
		if err := text.More(); err != nil {
			return record.AtOffset(r.offset, text.Refuse(err, 0, new(extent{multiline: r.multiline}).find))
		}
	}
}

func (*reader) Close() error { return nil }

const byteOrderMark = "\uFEFF"

// seek skips what lies between records. That includes the byte order marks that are left when files are concatenated.
func (r *reader) seek(data []byte, ended bool) error {
	at := 0
	defer func() {
		r.src.Text.Skip(at)
		r.written, r.offset = nil, r.src.Text.Offset()
	}()
	for ; at < len(data); at++ {
		switch b := data[at]; {
		case isLineEnd(b) || b == ' ' || b == '\t':
			r.skipsLine = r.skipsLine && !isLineEnd(b)
		case r.skipsLine:
		case b == ']' && r.arrays > 0 && r.last != comma:
			r.arrays, r.last = r.arrays-1, element
		case r.arrays > 0 && r.last == element:
			if b != ',' {
				return r.fatal(nil, at, fmt.Errorf("%.20q follows an element of the array, with no comma", data[at:]))
			}
			r.last = comma
		case b == '[' && r.multiline && r.arrays < MaxDepth:
			r.arrays, r.last = r.arrays+1, opener
		case b != byteOrderMark[0] || r.arrays > 0:
			return nil
		case len(data)-at < len(byteOrderMark) && !ended:
			return errCutShort
		case bytes.HasPrefix(data[at:], []byte(byteOrderMark)):
			at += len(byteOrderMark) - 1
		default:
			return nil
		}
	}
	switch {
	case !ended:
		return errCutShort
	case r.arrays > 0:
		return r.fatal(nil, at, errors.New("the file ends before its array does"))
	}
	return io.EOF
}

// read reads the record at the start of data.
func (r *reader) read(data []byte, ended bool) error {
	if data[0] != '{' && !r.multiline {
		const quoted = 160
		if line := firstLine(data); len(line) == len(data) && len(line) < quoted && !ended {
			return errCutShort
		}
		return r.malformed(data, notAnObject(firstLine(data)))
	}
	end := r.parse(data)
	if end == failed {
		if _, short := errors.AsType[buffer.ShortError](r.err); short || !ended && errors.Is(r.err, errCutShort) {
			return record.AtOffset(r.offset, r.err)
		}
		return r.malformed(data, r.err)
	}
	if r.multiline {
		// A number is complete only when something follows it.
		if end == len(data) && !ended && data[0] != '{' {
			return errCutShort
		}
	} else if after := r.space(end); after == len(data) {
		if !ended {
			return errCutShort
		}
	} else if b := data[after]; !isLineEnd(b) && b != '{' && b != byteOrderMark[0] {
		return r.malformed(data, errors.New("more follows the object on the same line"))
	}

	r.src.Text.Skip(end)
	if r.written, r.last = data[:end], element; data[0] != '{' {
		return r.skippable(notAnObject(r.written))
	}
	return r.checkTypes()
}

func notAnObject(text []byte) error {
	if text[0] == '[' {
		return errors.New("it starts an array, but each line must be an object")
	}
	return fmt.Errorf("%.40q is not a JSON object", text)
}

// malformed is for an error of syntax. In JSON Lines, the next record is on the next line.
func (r *reader) malformed(data []byte, cause error) error {
	r.written, r.skipsLine = firstLine(data), true
	if r.multiline {
		return r.fatal(r.written, 0, cause)
	}
	if errors.Is(cause, errCutShort) {
		cause = errLineEnds
	}
	return r.skippable(fmt.Errorf("%w. If records span several lines, give --input-format json. If the file is not JSON, name its --input-format, such as csv%s",
		cause, record.OrLeaveOut(r.src.Location)))
}

func (r *reader) skippable(cause error) error { return r.src.Skippable(r.written, r.offset, cause) }

// fatal is for an error at an index of the unread text.
func (r *reader) fatal(written []byte, at int, cause error) error {
	return r.src.Malformed(written, r.src.Text.Offset()+int64(at), fmt.Errorf(
		"%w. In a JSON array or indented JSON, the records after such an error cannot be found: repair the file%s", cause, record.OrLeaveOut(r.src.Location)))
}

func firstLine(data []byte) []byte {
	if end := bytes.IndexAny(data, "\n\r"); end >= 0 {
		return data[:end]
	}
	return data
}

// extent measures a record that is too long to be parsed, from one block of it after another.
type extent struct {
	multiline, inString, inEscape bool
	depth                         int
}

func (e *extent) find(block []byte) (end int) {
	for at, b := range block {
		switch {
		case isLineEnd(b) && !e.multiline:
			return at
		case e.inEscape:
			e.inEscape = false
		case e.inString:
			e.inEscape, e.inString = b == '\\', b != '"'
		case b == '"':
			e.inString = true
		case b == '{' || b == '[':
			e.depth++
		case b == '}' || b == ']':
			if e.depth--; e.depth <= 0 {
				return at + 1
			}
		}
	}
	return -1
}
