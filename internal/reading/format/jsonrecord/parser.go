// Package jsonrecord takes the values of a few fields out of each record of a JSON file.
//
// It checks the syntax itself, and is fuzzed against encoding/json. The libraries refuse the NaN
// that Python writes, and they look at every byte of a string, which is most of a corpus.
package jsonrecord

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// place is where a value is in its record.
type place struct {
	Start, End uint32
	// textStart and textEnd say where a string's text is in the parser's texts. textEnd is zero if it is not there.
	textStart, textEnd uint32
}

// fieldSet has a bit for each of a parser's fields.
type fieldSet uint64

// target says which fields a value matters to.
type target struct {
	// here are the fields that name the value, and below are those that go on inside it.
	here, below fieldSet
	// matched is the length of the start that the fields in below share, with its last dot.
	matched int
}

// parser finds the fields of one record after another.
type parser struct {
	scanner
	fields []string
	// named are the fields that have a name, counted are those whose text is counted, and anyCase may go by another letter case.
	named, counted, anyCase fieldSet
	// dotted are the fields that went through a name with a dot in the latest record.
	dotted fieldSet
	// stray is where that record has text in the place of an object, and sharedList where it has several items that may each hold both a text and another field.
	stray, sharedList target
	// values holds what each field names, with the nulls and the opening bracket of each list.
	values [][]place
	budget *buffer.Budget
	held   int64
	name   []byte
	// texts holds the decoded strings of the record, as far as they fit.
	texts []byte
}

// maxTexts keeps the decoded strings in the core's own cache. Longer ones are decoded later, in place.
const maxTexts = 128 << 10

// parse checks the value at the start of data, and returns its length, or else failed.
func (p *parser) parse(data []byte) int {
	if size := min(len(data), maxTexts); cap(p.texts) < size {
		p.texts = make([]byte, min(2*size, maxTexts))
	}
	p.data, p.texts = data, p.texts[:0]
	for i := range p.values {
		p.values[i] = p.values[i][:0]
	}
	p.dotted, p.stray, p.sharedList = 0, target{}, target{}
	return p.value(0, 0, target{below: p.named})
}

func (p *parser) value(at, depth int, to target) (end int) {
	switch p.peek(at) {
	case '"':
		if to.below&p.counted != 0 && to.here&p.counted == 0 && p.peek(at+1) != '"' {
			p.stray = to
		}
		if to.here == 0 {
			break
		}
		start := len(p.texts)
		if written, read := decodeString(p.texts[start:cap(p.texts)], p.data[at+1:]); read > 0 {
			p.texts, end = p.texts[:start+written], at+1+read
			return p.keep(to.here, place{uint32(at), uint32(end), uint32(start), uint32(len(p.texts))})
		}
	case '{':
		if p.keep(to.here, place{Start: uint32(at), End: uint32(at + 1)}) == failed {
			return failed
		}
		return p.object(at, depth+1, to)
	case '[':
		if p.keep(to.here, place{Start: uint32(at), End: uint32(at + 1)}) == failed {
			return failed
		}
		return p.list(at, depth+1, to)
	}
	if end = p.scalar(at); end == failed || to.here == 0 {
		return end
	}
	return p.keep(to.here, place{Start: uint32(at), End: uint32(end)})
}

func (p *parser) list(start, depth int, to target) int {
	at, more := p.open(start, depth, ']')
	for more {
		if at, more = p.next(p.value(at, depth, to), ']'); more && to.below&p.counted != 0 && to.below&^p.counted != 0 {
			p.sharedList = to
		}
	}
	return at
}

func (p *parser) object(start, depth int, to target) int {
	at, more := p.open(start, depth, '}')
	// exact are the fields that a member has named in their own letter case.
	for exact := fieldSet(0); more; {
		name, valueAt := p.member(at)
		if valueAt == failed {
			return failed
		}
		var inner target
		if to.below != 0 {
			inner = p.follow(to, name, &exact)
		}
		end := p.value(valueAt, depth, inner)
		for set := inner.here | inner.below; set != 0; set &= set - 1 {
			p.dropOverridden(bits.TrailingZeros64(uint64(set)), start, at)
		}
		at, more = p.next(end, '}')
	}
	return at
}

// follow takes one step along the fields. A dot in a field either separates two nested names or is part of one name.
func (p *parser) follow(from target, quoted []byte, exact *fieldSet) target {
	name := quoted[1 : len(quoted)-1]
	if p.escaped {
		p.name = append(p.name[:0], quoted[:min(len(quoted), maxEscapedName)]...)
		if len(p.name) < len(quoted) {
			return target{}
		}
		name = unquote(p.name)
	}
	to := target{matched: from.matched + len(name) + len(".")}
	for set := from.below; set != 0; set &= set - 1 {
		i := bits.TrailingZeros64(uint64(set))
		rest, field := p.fields[i][from.matched:], fieldSet(1)<<i
		switch {
		case len(rest) < len(name) || len(rest) > len(name) && rest[len(name)] != '.':
			continue
		case rest[:len(name)] == string(name):
			*exact |= field
		case p.anyCase&^*exact&field == 0 || !bytes.EqualFold([]byte(rest[:len(name)]), name):
			continue
		}
		if len(rest) == len(name) {
			to.here |= field
		} else {
			to.below |= field
		}
		if bytes.IndexByte(name, '.') >= 0 {
			p.dotted |= field
		}
	}
	return to
}

// nameOf returns the part of a field that leads to a target.
func (p *parser) nameOf(to target) string {
	return p.fields[bits.TrailingZeros64(uint64(to.below&p.counted))][:to.matched-len(".")]
}

// maxEscapedName is more than the longest field takes when each of its bytes is escaped.
const maxEscapedName = 64 << 10

// dropOverridden lets the last of an object's members with one name count, as other readers of JSON do.
func (p *parser) dropOverridden(field, objectStart, memberStart int) {
	values := p.values[field]
	newer := len(values)
	for newer > 0 && int(values[newer-1].Start) > memberStart {
		newer--
	}
	if newer == len(values) {
		return
	}
	older := newer
	for older > 0 && int(values[older-1].Start) > objectStart {
		older--
	}
	p.values[field] = slices.Delete(values, older, newer)
}

// keep notes a value for some fields, and returns its end. It fails if a list has more items than the budget allows.
func (p *parser) keep(fields fieldSet, v place) int {
	for ; fields != 0; fields &= fields - 1 {
		values := &p.values[bits.TrailingZeros64(uint64(fields))]
		if len(*values) == cap(*values) {
			size := max(2*len(*values), 16)
			p.held += int64(size) * int64(unsafe.Sizeof(place{}))
			if p.err = p.budget.Hold(buffer.Values, p.held); p.err != nil {
				return failed
			}
			*values = append(make([]place, 0, size), *values...)
		}
		*values = append(*values, v)
	}
	return int(v.End)
}

// listFields calls see with the dotted name of each string, number and boolean, up to the first syntax error.
func (p *parser) listFields(at, depth int, path string, see func(name string)) int {
	const deepest, longest = 12, 2 << 10
	var more bool
	switch first := p.peek(at); {
	case depth > deepest || len(path) > longest:
		return p.value(at, depth, target{})
	case first == '[':
		for at, more = p.open(at, depth+1, ']'); more; {
			at, more = p.next(p.listFields(at, depth+1, path, see), ']')
		}
	case first == '{':
		for at, more = p.open(at, depth+1, '}'); more; {
			name, valueAt := p.member(at)
			if valueAt == failed {
				return failed
			}
			at, more = p.next(p.listFields(valueAt, depth+1, path+"."+string(unquote(slices.Clone(name))), see), '}')
		}
	default:
		if at = p.scalar(at); at != failed && path != "" && !isNull(first) {
			see(path[len("."):])
		}
	}
	return at
}

// isNull tells from a value's first byte that it is null, or the NaN that pandas writes for a missing value.
func isNull(first byte) bool { return first == 'n' || first == 'N' }
