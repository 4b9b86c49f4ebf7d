package csvrecord

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

const (
	// headBytes is how much of a file shows its shape. The header must end within it.
	headBytes = 128 << 10
	// headerRows is how many rows may be a title or the header, and shapeRows is how many are compared. Empty rows are not counted.
	headerRows, shapeRows = 20, 200
)

// shape is what the start of a file shows of its table.
type shape struct {
	syntax
	// names are those of the columns, and end is the offset after the header.
	names []string
	end   int
	// header and below are the rows from the header on, and fitting counts those that have a cell for each column.
	header  row
	below   []row
	fitting int
}

// shapeOf finds the separator and the header under which the most rows fit. It does not know which columns
// are wanted, because a row of data may hold any name. whole says that head is the entire file.
func shapeOf(head []byte, whole bool, d Dialect) shape {
	first := bytes.IndexAny(head, "\r\n")
	s := syntax{plainQuotes: d == UnquotedTSV, loneCR: first >= 0 && head[first] == '\r' && !bytes.HasPrefix(bytes.TrimLeft(head[first:], "\r"), []byte("\n"))}

	var best shape
	for _, s.separator = range []byte(d.separators()) {
		next := tableShape(s, head, whole)
		// Of two with as many fitting rows, the one with fewer other rows wins.
		if cmp.Or(next.fitting-best.fitting, len(best.below)-len(next.below), len(next.names)-len(best.names)) > 0 {
			best = next
		}
	}
	if best.fitting > 0 {
		return best
	}
	s.separator = noSeparator
	if rows, ends := s.firstRows(head, whole); len(rows) > 0 {
		return shape{syntax: s, names: s.names(&rows[0]), end: ends[0], header: rows[0], below: rows[1:]}
	}
	return shape{syntax: s}
}

// firstRows returns the first rows that are not empty, and the offset after each.
func (s syntax) firstRows(head []byte, whole bool) (rows []row, ends []int) {
	other, plain := s, s
	other.backslashes, plain.plainQuotes = !s.backslashes, true
	for at := 0; at < len(head) && len(rows) < shapeRows; {
		var r row
		for _, s := range []syntax{s, other, plain} {
			if s.parse(&r, head[at:], whole, headBytes); !r.malformed {
				break
			}
		}
		if r.written == nil {
			break
		}
		if at += len(r.written); r.extent > 0 {
			rows, ends = append(rows, r), append(ends, at)
		}
	}
	return rows, ends
}

// tableShape has no fitting rows unless the separator gives a table of several columns.
func tableShape(s syntax, head []byte, whole bool) shape {
	rows, ends := s.firstRows(head, whole)
	at := slices.IndexFunc(rows[:min(len(rows), headerRows)], func(r row) bool { return r.extent > 1 })
	switch {
	case len(rows) > 0 && rows[0].width > 1 && !slices.ContainsFunc(rows, func(r row) bool { return r.extent > 1 }):
		at = 0 // A spreadsheet has added empty columns to the only one.
	case at < 0:
		return shape{}
	}
	hasRowNames := s.lacksRowNames(rows[at], rows[at+1:])
	for next := at + 1; next < min(len(rows), headerRows) && !hasRowNames; next++ {
		if s.isTitle(rows[at:next], rows[next], rows[next+1:]) {
			at = next
			break
		}
	}

	table := shape{syntax: s, names: s.names(&rows[at]), end: ends[at], header: rows[at], below: rows[at+1:]}
	table.backslashes = slices.ContainsFunc(rows, func(r row) bool { return r.backslashes && r.width == rows[at].width })
	if hasRowNames {
		table.names = slices.Insert(table.names, 0, "")
	}
	table.fitting = 1 + withWidth(table.below, len(table.names))
	// Under a line of one cell, this may just be a column of sentences that have commas.
	isSetOff := at > 0 && ends[at]-len(rows[at].written) > ends[at-1]
	if at > 0 && rows[at-1].width == 1 && !isSetOff && !bytes.HasPrefix(rows[0].written, []byte("sep=")) &&
		(table.fitting == 1 || 5*table.fitting < 3*(1+len(table.below)) || rows[at].isPadded()) {
		return shape{}
	}
	return table
}

func withWidth(rows []row, width int) (count int) {
	for _, r := range rows {
		if r.width == width {
			count++
		}
	}
	return count
}

// isTitle reports whether some rows are a title, because the next one is wider and is the header of those below.
func (s syntax) isTitle(above []row, next row, below []row) bool {
	if startsWithDigit(next.text(0)) || len(below) == 0 || 2*withWidth(below, next.width) < len(below) {
		return false
	}
	// They may also be a short table that another one follows.
	names, first := nameSet(s.names(&next)), nameSet(s.names(&above[0]))
	maps.DeleteFunc(first, func(name string, _ bool) bool { return names[name] })
	if len(first) == 0 || slices.ContainsFunc(above[1:], func(r row) bool { return r.extent > 1 && startsWithDigit(r.text(0)) }) {
		return false
	}
	return !slices.ContainsFunc(above, func(r row) bool {
		// A header may leave a column without a name.
		names := 0
		for i := range r.cells {
			if startsWithDigit(r.text(i)) {
				names = 0
				break
			} else if !isBlank(r.text(i)) {
				names++
			}
		}
		return r.extent >= next.extent || r.width == next.width && 2*names > r.width && !r.isPadded()
	})
}

func startsWithDigit(text []byte) bool {
	text = bytes.TrimLeft(text, " -")
	return len(text) > 0 && '0' <= text[0] && text[0] <= '9'
}

// lacksRowNames recognizes a table of R, whose header has no cell above the names of the rows. Unless R has quoted
// all the names, the extra cell may just as well come from a separator inside a value, or the header may be a title.
func (s syntax) lacksRowNames(header row, below []row) bool {
	if len(below) == 0 || withWidth(below, header.width+1) < len(below) {
		return false
	}
	if header.cells[0].quoted && header.cells[header.width-1].quoted && !slices.ContainsFunc(below, func(r row) bool { return !r.cells[0].quoted }) {
		return true
	}
	// A tab is seldom inside a value, and a row that has a number is no header.
	for i := range below[0].cells {
		if s.separator == '\t' && startsWithDigit(below[0].text(i)) {
			return true
		}
	}
	return false
}

// isPadded reports whether the table has spaces after its separators, which are then not part of the cells.
func (s shape) isPadded() bool {
	filled := slices.DeleteFunc(slices.Clone(s.below), func(r row) bool { return r.extent < 2 })
	return s.separator != '\t' && (s.header.isPadded() || len(filled) > 0 && !slices.ContainsFunc(filled, func(r row) bool { return !r.isPadded() }))
}

// quotesText reports whether a column has all its text in quotes, so that a bare NA is no text.
func (s shape) quotesText(column int) bool {
	quoted := s.header.width > 0 && s.header.cells[s.header.width-1].quoted
	for _, r := range s.below {
		if column >= len(r.cells) {
			continue
		}
		if text := bytes.TrimSpace(r.text(column)); r.cells[column].quoted {
			quoted = true
		} else if len(text) > 0 && !startsWithDigit(text) && !isNullWord(text) && string(text) != "TRUE" && string(text) != "FALSE" {
			return false
		}
	}
	return quoted
}

// isNullWord is true for what R and some databases write, without quotes, for a missing value.
func isNullWord(text []byte) bool {
	return string(text) == "NA" || string(text) == "NULL" || string(text) == `\N`
}
