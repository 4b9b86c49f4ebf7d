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
