package jsonrecord

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	outside
	// mayBeObjects are the fields inside which another one is counted.
	mayBeObjects fieldSet
	// skipsLine says that the rest of a malformed line is still to be skipped.
	skipsLine bool
}

// OpenLines reads JSON Lines, where no record spans lines. A field is a path with dots between nested names, which goes through lists.
func OpenLines(src *record.Source) (record.Reader, error) { return newReader(src, false), nil }

// Open reads ordinary JSON, where a record may span lines and may be an element of an array.
// In a job that names no field, an element may be a string.
func Open(src *record.Source) (record.Reader, error) { return newReader(src, true), nil }

func newReader(src *record.Source, multiline bool) *reader {
	r := &reader{src: src, parser: parser{
		scanner: scanner{multiline: multiline || src.Reading.Records != ""},
		fields:  src.Fields, values: make([][]place, len(src.Fields)), budget: src.Budget, counted: 1<<src.Counted - 1,
	}}
	if src.Reading.Records != "" {
		r.path = src.Reading.Records + "."
	}
	for field, name := range src.Fields {
		if name != "" {
			r.named |= 1 << field
		}
		if src.IgnoresCase(field) {
			r.anyCase |= 1 << field
		}
		if slices.ContainsFunc(src.Fields[:src.Counted], func(other string) bool { return strings.HasPrefix(other, name+".") }) {
			r.mayBeObjects |= 1 << field
		}
	}
	return r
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
			return record.AtOffset(r.offset, text.Refuse(err, new(extent{multiline: r.multiline}).find))
		}
	}
}

func (*reader) Close() error { return nil }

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
	switch r.written, r.last = data[:end], element; {
	case data[0] == '{':
		return r.checkTypes()
	case r.fields[0] == "" && len(r.frames) > 0:
		r.keep(1, place{End: uint32(end)})
		return nil
	case data[0] == '"' && len(r.frames) > 0:
		return r.skippable(fmt.Errorf("%w: to count the strings of an array, leave out --field", notAnObject(r.written)))
	}
	return r.skippable(notAnObject(r.written))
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
