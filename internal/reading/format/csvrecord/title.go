package csvrecord

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The first row is the header unless something shows it to be a title. A wrong guess in
// that direction only hides the columns, but one in the other would lose rows.

// headerUnderTitle returns the index of the first row that all above it are the title of, or else zero.
func (s syntax) headerUnderTitle(lines []line, whole, isUsual bool) int {
	for at := 1; at < min(len(lines), headerRows); at++ {
		above, header, below := lines[:at], lines[at], lines[at+1:]
		fitting := withWidth(below, header.width)
		switch {
		case header.extent < 2 || startsWithDigit(header.text(0)) || 2*fitting < len(below) || len(below) == 0 && whole:
			continue
		case startsTable(above, s.names(&header.row)):
			return 0
		}

		// Some programs put an empty row after every row.
		isSetOff := header.afterGap && (len(below) == 0 || !below[0].afterGap)
		namesNumbers := namesNumbers(header, below)
		isClear := isSetOff || namesNumbers || bytes.HasPrefix(above[0].written, []byte("sep="))
		// Without such a sign, the rows may be the values of one column, or have a note beside them.
		isLikely := !header.isPadded() && 10*fitting >= 9*len(below) && !slices.ContainsFunc(below[:min(len(below), 1)], func(l line) bool { return l.extent < 2 })

		isTitle := func(l line) bool {
			isSentence, isComment := l.isPadded() && !header.isPadded(), l.written[0] == '#'
			switch {
			case l.extent >= header.extent:
				return isSentence && (isClear || isComment) || isSetOff && namesNumbers || isComment && l.width != header.width
			case l.extent > 1:
				return isClear || isSentence
			}
			return isClear || isLikely && !isIdentifier(l.text(0)) && (isUsual || l.width > 1)
		}
		if !slices.ContainsFunc(above, func(l line) bool { return !isTitle(l) }) {
			return at
		}
	}
	return 0
}

// startsTable reports whether some rows are a short table, with any separator, that one with these names follows.
func startsTable(lines []line, names []string) bool {
	cellsOf := func(l line) []string {
		return strings.FieldsFunc(strings.ToLower(string(l.written)), func(r rune) bool { return strings.ContainsRune(CSV.separators()+"\"\r\n", r) })
	}
	first, later := cellsOf(lines[0]), nameSet(names)
	return len(first) > 1 && !slices.ContainsFunc(first, func(name string) bool { return !later[name] }) ||
		slices.ContainsFunc(lines[1:], func(l line) bool { return startsWithDigit(l.text(0)) && len(cellsOf(l)) > 1 })
}

// namesNumbers reports whether a row has a word at the top of a column of numbers.
func namesNumbers(header line, below []line) bool {
	for column := range header.cells {
		name, numbers := header.text(column), 0
		if isBlank(name) || startsWithDigit(name) || isNullWord(name) {
			continue
		}
		hasText := slices.ContainsFunc(below, func(l line) bool {
			if column >= len(l.cells) || isBlank(l.text(column)) || isNullWord(l.text(column)) {
				return false
			}
			numbers++
			return !startsWithDigit(l.text(column))
		})
		if numbers > 0 && !hasText {
			return true
		}
	}
	return false
}

// isIdentifier is true for one word that starts in lower case, as the name of a column often does and a title does not.
func isIdentifier(text []byte) bool {
	first, _ := utf8.DecodeRune(text)
	return unicode.IsLower(first) && !bytes.Contains(text, []byte(" "))
}

// headerOfColumn is headerUnderTitle for a table of one column, where only an empty row can set a title off.
func headerOfColumn(lines []line) int {
	if len(lines) > 2 && lines[1].afterGap && !lines[2].afterGap && !isIdentifier(lines[0].text(0)) && isIdentifier(lines[1].text(0)) {
		return 1
	}
	return 0
}
