package jsonrecord

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// outside is the reader's place in what surrounds the records: their arrays, and the objects on the way to those.
// It is streamed, so it may be of any size.
type outside struct {
	// path is the job's Records with a dot after it, or is empty.
	path   string
	frames []frame
	// last is the token before the next value. After a colon, toValue is how much of the path leads to that value.
	last    token
	toValue int

	// reached says that the path has led somewhere since the latest value at the top began, and everReached that it has at all.
	reached, everReached bool
	// passed has the names of the lists and objects off the path, until then.
	passed job.FieldNames
}

// frame is an array or an object that is open.
type frame struct {
	closer byte
	// matched is how much of the path leads to it, or is offPath.
	matched int
}

const offPath = -1

type token uint8

const (
	opener token = iota
	comma
	colon
	element
)

const byteOrderMark = "\uFEFF"

// seek skips what lies between records. That includes the byte order marks that are left when files are concatenated.
func (r *reader) seek(data []byte, ended bool) (err error) {
	at := 0
	defer func() {
		r.src.Text.Skip(at)
		r.written, r.offset = nil, r.src.Text.Offset()
	}()
	for r.data = data; at < len(data); {
		b, next := data[at], at+1
		switch {
		case isLineEnd(b) || b == ' ' || b == '\t':
			r.skipsLine = r.skipsLine && !isLineEnd(b)
		case r.skipsLine:
		case b == byteOrderMark[0] && len(data)-at < len(byteOrderMark) && !ended:
			return errCutShort
		case b == byteOrderMark[0] && len(r.frames) == 0 && bytes.HasPrefix(data[at:], []byte(byteOrderMark)):
			next = at + len(byteOrderMark)
		case !r.multiline:
			return nil
		default:
			next = r.step(at, ended)
		}
		switch {
		case next == at:
			return nil
		case next != failed:
			at = next
		case errors.Is(r.err, errCutShort) && !ended:
			return errCutShort
		default:
			return r.fatal(nil, at, r.err)
		}
	}
	switch {
	case !ended:
		return errCutShort
	case len(r.frames) > 0:
		return r.fatal(nil, at, errors.New("the file ends before its array does"))
	case r.passed != "" && !r.everReached && r.src.Whole() && !r.src.Reading.AllowMissingField:
		return record.FileErrorf("has no list %q: choose --records among %s%s", r.src.Reading.Records, r.passed, record.OrLeaveOut(r.src.Location))
	}
	return io.EOF
}

// step passes one token, and returns the position after it. It stays at the start of a record.
func (r *reader) step(at int, ended bool) (next int) {
	var top frame
	if len(r.frames) > 0 {
		top = r.frames[len(r.frames)-1]
	}
	switch b := r.data[at]; {
	case len(r.frames) == 0:
		r.reached = false
	case b == top.closer && (r.last == opener || r.last == element):
		if r.frames, r.last = r.frames[:len(r.frames)-1], element; len(r.frames) == 0 && b == '}' && !r.reached {
			r.src.Counters.SkippedRecords++
		}
		return at + 1
	case r.last == element && b != ',':
		r.err = fmt.Errorf("%.20q follows an element of the array, with no comma", r.data[at:])
		return failed
	case r.last == element:
		r.last = comma
		return at + 1
	case top.closer == '}' && r.last != colon:
		return r.stepToMember(at, top.matched)
	case top.closer == '}':
		top.matched = r.toValue
	}
	return r.stepIntoValue(at, top, ended)
}

func (r *reader) stepToMember(at, matched int) (next int) {
	quoted, next := r.member(at)
	if next == failed {
		return failed
	}
	if r.last, r.toValue = colon, offPath; matched == offPath {
		return next
	}
	name, rest := string(unquote(slices.Clone(quoted))), r.path[matched:]
	if size := len(name + "."); strings.EqualFold(rest[:min(size, len(rest))], name+".") {
		r.toValue = matched + size
	} else if !r.everReached && (next == len(r.data) || r.data[next] == '[' || r.data[next] == '{') {
		r.passed.Add(r.path[:matched] + name)
	}
	return next
}

// stepIntoValue opens an array or an object on the way, or passes a scalar that is no record.
func (r *reader) stepIntoValue(at int, in frame, ended bool) (next int) {
	b, arrived := r.data[at], in.matched == len(r.path)
	r.reached, r.everReached = r.reached || arrived, r.everReached || arrived
	switch {
	case (b == '[' || b == '{' && !arrived) && len(r.frames) == MaxDepth:
		r.err = errTooDeep
		return failed
	case b == '[':
		r.frames, r.last = append(r.frames, frame{']', in.matched}), opener
		return at + 1
	case b == '{' && !arrived:
		r.frames, r.last = append(r.frames, frame{'}', in.matched}), opener
		return at + 1
	case arrived && (in.closer != '}' || !isNull(b)):
		return at
	}
	// A number is complete only when something follows it.
	if next = r.scalar(at); next == len(r.data) && !ended {
		r.err, next = errCutShort, failed
	} else if next != failed {
		r.last = element
	}
	return next
}
