package csvrecord

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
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
	// names are those of the columns.
	names []string
	// header and below are the rows from the header on, and fitting counts those that have a cell for each column.
	header  line
	below   []line
	fitting int
	// hasTitle says that some rows above the header are skipped.
	hasTitle bool
}

// line is a row at the start of a file.
type line struct {
	row
	// end is the offset after it, and afterGap says that an empty row comes before it.
	end      int
	afterGap bool
}

// shapeOf finds the separator and the header under which the most rows fit. It does not know which columns
// are wanted, because a row of data may hold any name. whole says that head is the entire file.
func shapeOf(head []byte, whole bool, d Dialect) shape {
	first := bytes.IndexAny(head, "\r\n")
	s := syntax{plainQuotes: d == UnquotedTSV, loneCR: first >= 0 && head[first] == '\r' && !bytes.HasPrefix(bytes.TrimLeft(head[first:], "\r"), []byte("\n"))}

	var best shape
	for i, separator := range []byte(d.separators()) {
		s.separator = separator
		if next := tableShape(s, s.firstLines(head, whole), whole, i == 0); next.fitsBetterThan(best) {
			best = next
		}
	}
	if best.fitting > 0 {
		return best
	}
	s.separator = noSeparator
	lines := s.firstLines(head, whole)
	if len(lines) == 0 {
		return shape{syntax: s}
	}
	return s.withHeader(lines, headerOfColumn(lines))
}

// IsTable reports whether the start of a file that may be anything is clearly CSV: a header without spaces, and rows that all fit it.
func IsTable(head []byte, whole bool) bool {
	s := shapeOf(head, whole, CSV)
	return s.separator != '\t' && s.fitting > 1 && s.fitting > len(s.below) && !s.hasTitle && !s.header.isPadded() && !startsWithDigit(s.header.text(0))
}

func (s shape) fitsBetterThan(other shape) bool {
	if s.fitting == 0 || s.fitting != other.fitting {
		return s.fitting > other.fitting
	}
	// A space after each separator suggests that it is only punctuation, as in the name "Price, EUR".
	if s.header.isPadded() != other.header.isPadded() {
		return other.header.isPadded()
	}
	return cmp.Or(len(other.below)-len(s.below), len(s.names)-len(other.names)) > 0
}

// firstLines returns the first rows that are not empty.
func (s syntax) firstLines(head []byte, whole bool) (lines []line) {
	other, plain := s, s
	other.backslashes, plain.plainQuotes = !s.backslashes, true
	for at, afterGap := 0, false; at < len(head) && len(lines) < shapeRows; {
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
			lines = append(lines, line{r, at, afterGap})
		}
		afterGap = r.extent == 0
	}
	return lines
}

func (s syntax) withHeader(lines []line, at int) shape {
	s.backslashes = slices.ContainsFunc(lines, func(l line) bool { return l.backslashes && l.width == lines[at].width })
	return shape{syntax: s, names: s.names(&lines[at].row), header: lines[at], below: lines[at+1:], hasTitle: at > 0}
}

// tableShape has no fitting rows unless the separator gives a table of several columns. isUsual says that it is the one that the file's name suggests.
func tableShape(s syntax, lines []line, whole, isUsual bool) shape {
	if len(lines) == 0 {
		return shape{}
	}
	at := s.headerUnderTitle(lines, whole, isUsual)
	if s.lacksRowNames(lines) {
		at = 0
	}
	table := s.withHeader(lines, at)
	if s.lacksRowNames(lines[at:]) {
		table.names = slices.Insert(table.names, 0, "")
	}
	if len(table.names) > 1 {
		table.fitting = 1 + withWidth(table.below, len(table.names))
	}
	return table
}

func withWidth(lines []line, width int) (count int) {
	for _, l := range lines {
		if l.width == width {
			count++
		}
	}
	return count
}

func startsWithDigit(text []byte) bool {
	text = bytes.TrimLeft(text, " -")
	return len(text) > 0 && '0' <= text[0] && text[0] <= '9'
}

// lacksRowNames recognizes a table of R, whose header has no cell above the names of the rows. The extra cell may just as well
// come from a separator inside a value, or have no name at the other end. So the names must be quoted, or be the rows' numbers between tabs.
func (s syntax) lacksRowNames(lines []line) bool {
	header, below := lines[0], lines[1:]
	if withWidth(below, header.width+1) < len(below) || !slices.ContainsFunc(below, func(l line) bool { return l.extent == l.width }) {
		return false
	}
	quoted, numbered := header.cells[0].quoted && header.cells[header.width-1].quoted, s.separator == '\t'
	seen := map[string]bool{}
	for _, l := range below {
		name := string(l.text(0))
		if seen[name] {
			return false
		}
		seen[name], quoted, numbered = true, quoted && l.cells[0].quoted, numbered && name != "" && strings.Trim(name, "0123456789") == ""
	}
	return quoted || numbered
}

// isPadded reports whether the table has spaces after its separators, which are then not part of the cells.
func (s shape) isPadded() bool {
	filled := slices.DeleteFunc(slices.Clone(s.below), func(l line) bool { return l.extent < 2 })
	return s.separator != '\t' && (s.header.isPadded() || len(filled) > 0 && !slices.ContainsFunc(filled, func(l line) bool { return !l.isPadded() }))
}

// quotesText reports whether a column has all its text in quotes, even where none are needed, so that a bare NA is no text.
func (s shape) quotesText(column int) bool {
	isNeedless := func(l line, column int) bool {
		return l.cells[column].quoted && !bytes.ContainsAny(l.text(column), string(s.separator)+"\"\r\n")
	}
	quoted := s.header.width > 0 && isNeedless(s.header, s.header.width-1)
	for _, l := range s.below {
		if column >= len(l.cells) {
			continue
		}
		if text := bytes.TrimSpace(l.text(column)); l.cells[column].quoted {
			quoted = quoted || isNeedless(l, column)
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
