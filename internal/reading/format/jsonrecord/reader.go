package jsonrecord

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// Options say what a Reader looks for, and in which kind of file.
type Options struct {
	// Fields are up to 64 paths with dots between nested names. A path goes through lists.
	Fields []string
	// Multiline is for ordinary JSON, where a record may span lines and may be an element of an array.
	Multiline bool
	// FirstRelease accepts only one object on each line, with no NaN, and only a string in the field.
	FirstRelease bool
}

// MalformedError is a record that cannot be counted.
type MalformedError struct {
	Cause error
	// Fatal says that the start of the next record cannot be found. Otherwise the Reader can go on.
	Fatal bool
}

func (e MalformedError) Error() string { return e.Cause.Error() }

// Reader reads records from a stream, and holds only one of them in memory.
type Reader struct {
	// Record is the latest record, or the start of a malformed one, and Offset is where it is in the stream.
	Record []byte
	Offset int64

	input *buffer.Reader
	parser
	// arrays is how many arrays are open around the records, and last is the token before the next record.
	arrays int
	last   token
	// skipsLine says that the rest of a malformed line is still to be skipped.
	skipsLine bool
}

type token uint8

const (
	lineStart token = iota
	opener
	comma
	element
	// padding is a space or a byte order mark outside any array.
	padding
)

// NewReader returns a Reader of the stream that input has been reset to. It holds buffer.Values in the budget.
func NewReader(input *buffer.Reader, budget *buffer.Budget, o Options) *Reader {
	return &Reader{input: input, parser: parser{
		scanner: scanner{multiline: o.Multiline, firstRelease: o.FirstRelease},
		fields:  o.Fields, values: make([][]Value, len(o.Fields)), budget: budget,
	}}
}

// Next reads a record. The error is io.EOF after the last one, a MalformedError, or a failure of the input.
func (r *Reader) Next() error {
	for {
		data, ended := r.input.Unread()
		err := r.seek(data, ended)
		if data, _ = r.input.Unread(); err == nil {
			err = r.read(data, ended)
		}
		if err != errCutShort { //nolint:errorlint // Nothing wraps it, and this runs for every record.
			return err
		}
		if err := r.input.More(); err != nil {
			return r.input.Refuse(err, 0, new(extent{multiline: r.multiline}).find)
		}
	}
}

const byteOrderMark = "\uFEFF"

// seek skips what lies between records. That includes the byte order marks that are left when files are concatenated.
func (r *Reader) seek(data []byte, ended bool) error {
	at := 0
	defer func() {
		r.input.Skip(at)
		r.Record, r.Offset = nil, r.input.Offset()
	}()
	for ; at < len(data); at++ {
		switch b := data[at]; {
		case isLineEnd(b) || b == ' ' || b == '\t':
			r.skipsLine = r.skipsLine && !isLineEnd(b)
			if r.arrays == 0 && isLineEnd(b) {
				r.last = lineStart
			} else if r.arrays == 0 {
				r.last = padding
			}
		case r.skipsLine:
		case b == ']' && r.arrays > 0 && r.last != comma:
			r.arrays, r.last = r.arrays-1, element
		case r.arrays > 0 && r.last == element:
			if b != ',' {
				return MalformedError{fmt.Errorf("%.20q follows an element of the array, with no comma", data[at:]), true}
			}
			r.last = comma
		case b == '[' && r.multiline && r.arrays < MaxDepth:
			r.arrays, r.last = r.arrays+1, opener
		case b != byteOrderMark[0] || r.arrays > 0 || r.firstRelease && r.last != lineStart:
			return nil
		case len(data)-at < len(byteOrderMark) && !ended:
			return errCutShort
		case bytes.HasPrefix(data[at:], []byte(byteOrderMark)):
			at, r.last = at+len(byteOrderMark)-1, padding
		default:
			return nil
		}
	}
	switch {
	case !ended:
		return errCutShort
	case r.arrays > 0:
		return MalformedError{errors.New("the file ends before its array does"), true}
	}
	return io.EOF
}

// read reads the record at the start of data.
func (r *Reader) read(data []byte, ended bool) error {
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
			return r.err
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
	} else if b := data[after]; !isLineEnd(b) && (r.firstRelease || b != '{' && b != byteOrderMark[0]) {
		return r.malformed(data, errors.New("more follows the object on the same line"))
	}

	r.input.Skip(end)
	if r.Record, r.last = data[:end], element; data[0] != '{' {
		return MalformedError{Cause: notAnObject(r.Record)}
	}
	return r.checkTypes()
}

func notAnObject(text []byte) error {
	if text[0] == '[' {
		return errors.New("it starts an array, but each line must be an object")
	}
	return fmt.Errorf("%.40q is not a JSON object", text)
}

func (r *Reader) malformed(data []byte, cause error) error {
	if !r.multiline && errors.Is(cause, errCutShort) {
		cause = errLineEnds
	}
	r.Record, r.skipsLine = firstLine(data), true
	return MalformedError{cause, r.multiline}
}

func firstLine(data []byte) []byte {
	if end := bytes.IndexAny(data, "\n\r"); end >= 0 {
		return data[:end]
	}
	return data
}

func (r *Reader) checkTypes() error {
	for i, values := range r.values {
		for _, v := range values {
			switch first := r.Record[v.Start]; {
			case first == '{':
				return MalformedError{Cause: fmt.Errorf("the field %q is an object, so name one of the fields in it, after a dot", r.fields[i])}
			case r.firstRelease && first != '"' && first != 'n':
				return MalformedError{Cause: fmt.Errorf("the field %q is not a string", r.fields[i])}
			}
		}
	}
	return nil
}

// Values returns the strings, numbers and booleans of a field in the latest record.
// present says that the record has the field, even if it is null or an empty list.
func (r *Reader) Values(field int) (values []Value, present bool) {
	all := r.values[field]
	values = all[:0]
	for _, v := range all {
		if first := r.Record[v.Start]; !isNull(first) && first != '[' {
			values = append(values, v)
		}
	}
	r.values[field] = values
	return values, len(all) > 0
}

// Text returns the text of a value of the latest record. It may be called once for each value, because it may overwrite it.
func (r *Reader) Text(v Value) []byte {
	if v.textEnd > 0 {
		return r.texts[v.textStart:v.textEnd]
	}
	return Decode(r.Record[v.Start:v.End])
}

// ListFields calls see with each field of the latest record that can be counted. Text must not have been called on the record.
func (r *Reader) ListFields(see func(name string)) {
	if r.data = r.Record; r.peek(0) == '{' {
		r.listFields(0, 0, "", see)
	}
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
