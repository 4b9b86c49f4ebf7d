package csvrecord

import (
	"bytes"
	"slices"
	"strings"
)

// syntax is how the cells of a table are written.
type syntax struct {
	// separator is noSeparator in a table of one column, where a spreadsheet may leave any separator unquoted.
	separator byte
	// plainQuotes says that no quote encloses a cell, and backslashes that a quote inside a cell is written \" and not "".
	plainQuotes, backslashes bool
	// loneCR says that a CR with no LF after it ends a row, as Excel for Mac writes it. onlyCRLF says that a LF with no CR before it does not.
	loneCR, onlyCRLF bool
}

const noSeparator = '\n'

// cell is where one value is in its row, without any quotes around it.
type cell struct {
	start, end uint32
	// escaped says that a quoted cell holds a quote or a backslash that must be undone.
	quoted, escaped bool
}

// row is the result of parsing the start of some data.
type row struct {
	// written is the row with its line end. If the row is not whole, it is nil.
	written []byte
	// cells leaves out those that parse was not asked to keep. width counts them all, and extent those up to the last that is not blank.
	cells         []cell
	width, extent int
	// malformed says that a cell starts with a quote and does not end with one, and bareQuote that a quote is plain text.
	malformed, bareQuote bool
	// loneCR says that a cell outside quotes holds a CR.
	loneCR bool
	// backslashes is that of the syntax.
	backslashes bool
}

// parse reads the first row of data into r, and keeps at most so many cells. ended says that nothing follows the data.
func (s syntax) parse(r *row, data []byte, ended bool, keep int) {
	*r = row{cells: r.cells[:0], backslashes: s.backslashes}
	// lineEnd is the first end of a line that is not before at.
	for at, lineEnd := 0, -1; ; at++ {
		var c cell
		if start := s.skipBlanks(data, at); !s.plainQuotes && start < len(data) && data[start] == '"' {
			if c, at = s.quotedCell(data, start+1); at >= len(data)-1 && !ended {
				return // A further quote, or the LF of a CRLF, may follow.
			}
			if at = s.skipBlanks(data, at); at >= len(data)-1 && !ended {
				return
			}
			if r.malformed = at > len(data) || at < len(data) && data[at] != s.separator && !isLineEnd(data[at]); r.malformed {
				r.written = data[:min(at, len(data))]
				return
			}
		} else {
			if lineEnd < at {
				if lineEnd = s.lineEnd(data, at, ended); lineEnd >= len(data)-1 && !ended {
					return
				}
			}
			text, _, _ := bytes.Cut(data[at:lineEnd], []byte{s.separator})
			c, at = cell{start: uint32(at), end: uint32(at + len(text))}, at+len(text)
			for _, b := range text[:min(len(text), shortCell)] {
				r.bareQuote, r.loneCR = r.bareQuote || b == '"', r.loneCR || b == '\r'
			}
			if len(text) > shortCell {
				r.bareQuote, r.loneCR = r.bareQuote || bytes.IndexByte(text, '"') >= 0, r.loneCR || bytes.IndexByte(text, '\r') >= 0
			}
		}
		if r.width++; !isBlank(data[c.start:c.end]) {
			r.extent = r.width
		}
		if r.width <= keep {
			r.cells = append(r.cells, c)
		}
		if at == len(data) || isLineEnd(data[at]) {
			r.written = data[:min(at+1, len(data))]
			if bytes.HasPrefix(data[at:], []byte("\r\n")) {
				r.written = data[:at+2]
			}
			return
		}
	}
}

// shortCell is how many bytes are quicker to look at one by one than to search.
const shortCell = 8

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func isBlank(text []byte) bool {
	return len(text) == 0 || text[0] <= ' ' && len(bytes.TrimSpace(text)) == 0
}

// skipBlanks passes the spaces that some programs put around a quoted cell. Between tabs, they are text.
func (s syntax) skipBlanks(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' && s.separator != '\t' {
		at++
	}
	return at
}

// lineEnd finds the next LF, CRLF or, if that ends a row, CR. Without one, it returns the length of the data.
func (s syntax) lineEnd(data []byte, at int, ended bool) int {
	if s.loneCR {
		if length := bytes.IndexAny(data[at:], "\r\n"); length >= 0 {
			return at + length
		}
		return len(data)
	}
	if s.onlyCRLF {
		line, _, _ := bytes.Cut(data[at:], []byte("\r\n"))
		return at + len(line)
	}
	line, _, found := bytes.Cut(data[at:], []byte("\n"))
	for (found || ended) && len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return at + len(line)
}

// quotedCell reads from after an opening quote. It returns the offset after the closing one, which is past the data if there is none.
func (s syntax) quotedCell(data []byte, start int) (c cell, next int) {
	c = cell{start: uint32(start), quoted: true}
	for at := start; ; {
		text, _, closes := bytes.Cut(data[at:], []byte(`"`))
		if at += len(text) + 1; !closes {
			return c, at
		}
		switch {
		case s.backslashes && (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1:
		case !s.backslashes && at < len(data) && data[at] == '"':
			at++
		default:
			c.end = uint32(at - 1)
			c.escaped = c.escaped || s.backslashes && bytes.IndexByte(data[start:at], '\\') >= 0
			return c, at
		}
		c.escaped = true
	}
}

// unescape undoes the escapes of a quoted cell in place.
func (s syntax) unescape(text []byte) []byte {
	escape := []byte(`"`)
	if s.backslashes {
		escape = []byte(`\`)
	}
	for plain := text[:0]; ; {
		before, after, found := bytes.Cut(text, escape)
		if plain = append(plain, before...); !found {
			return plain
		}
		if len(after) == 0 || after[0] != '"' && after[0] != escape[0] {
			plain, text = append(plain, escape...), after
		} else {
			plain, text = append(plain, after[0]), after[1:]
		}
	}
}

func (r *row) text(column int) []byte { return r.written[r.cells[column].start:r.cells[column].end] }

// names returns the cells as the names of columns.
func (s syntax) names(r *row) []string {
	names := make([]string, len(r.cells))
	for i, c := range r.cells {
		text := slices.Clone(r.text(i))
		if c.escaped {
			text = s.unescape(text)
		}
		names[i] = strings.TrimSpace(string(text))
	}
	return names
}

// quotedHolds reports whether a quoted cell holds one of some characters.
func (r *row) quotedHolds(characters string) bool {
	for i, c := range r.cells {
		if c.quoted && bytes.ContainsAny(r.text(i), characters) {
			return true
		}
	}
	return false
}

// isPadded reports whether a space follows each separator that comes before a value, as in "1, en, mill".
func (r *row) isPadded() bool {
	for _, c := range r.cells[min(1, len(r.cells)):] {
		if c.quoted && r.written[c.start-2] != ' ' || !c.quoted && c.start < c.end && r.written[c.start] != ' ' {
			return false
		}
	}
	return r.extent > 1
}
