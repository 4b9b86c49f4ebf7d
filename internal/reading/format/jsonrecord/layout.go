package jsonrecord

import (
	"bytes"
	"errors"
	"regexp"
)

// arrayOrIndented matches the start of an array of objects, or of an indented object, after any comments
// or Markdown fence. Such a file is not JSON Lines, even if it is damaged.
var arrayOrIndented = regexp.MustCompile(`^((//|#|\x60{3}).*\s+)*(\[\s*\{|\{[ \t]*[\r\n]+[ \t]+")`)

// IsMultiline reports whether the start of a file is ordinary JSON and not JSON Lines: it is an
// array, or one of its records spans several lines. whole says that head is the entire file.
func IsMultiline(head []byte, whole bool) bool {
	text := bytes.TrimSpace(head)
	if arrayOrIndented.Match(text) {
		return true
	}
	p := parser{scanner: scanner{data: text, multiline: true}}
	for at := 0; at < len(text); {
		end := p.value(at, 0, target{})
		if end == failed && at == 0 && !whole && errors.Is(p.err, errCutShort) {
			end = len(text)
		} else if end == failed {
			return false
		}
		if bytes.ContainsAny(text[at:end], "\n\r") || text[at] == '[' && end-at == len(text) {
			return true
		}
		at = p.space(end)
	}
	return false
}

// Shape is what kind of JSON a file holds, as far as its start shows.
type Shape int

// The shapes.
const (
	NotJSON Shape = iota
	// Lines has an object on each line.
	Lines
	// Strings is an array of strings.
	Strings
	// Document is an array of objects, or an object that spans lines.
	Document
)

// start matches what each shape starts with, and little else does.
var start = regexp.MustCompile(`^(\{\s*"|\[\s*["{])`)

// ShapeOf looks at the start of a file that may be anything. whole says that head is the entire file.
func ShapeOf(head []byte, whole bool) Shape {
	text := bytes.TrimSpace(head)
	if len(text) == 0 || text[0] != '{' && text[0] != '[' || !start.Match(text) {
		return NotJSON
	}
	p := parser{scanner: scanner{data: text, multiline: true}}
	end := p.value(0, 0, target{})
	if end == failed && !whole && errors.Is(p.err, errCutShort) {
		end = len(text)
	}
	switch {
	case end == failed || end < len(text) && text[p.space(end)] != text[0]:
		return NotJSON
	case text[0] == '[' && text[p.space(1)] == '"':
		return Strings
	case text[0] == '[' || bytes.ContainsAny(text[:end], "\n\r"):
		return Document
	}
	return Lines
}
