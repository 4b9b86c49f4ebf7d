package csvrecord

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// errAmbiguousQuotes is a row of TSV that has other cells if its quotes are plain text. The rowReader cannot go on after it.
var errAmbiguousQuotes = errors.New("its quotes may enclose one cell that holds tabs, or may be plain text in several cells")

// Dialect is what the name of a file, or the user, says about a table.
type Dialect int

// The dialects. In the first two, the header decides which separator the table really has.
const (
	// CSV takes a well-formed pair of quotes to enclose a cell.
	CSV Dialect = iota
	// TSV may or may not be written with quoting, because many programs use none.
	TSV
	// UnquotedTSV has a row on each line, and its quotes are plain text.
	UnquotedTSV
)

func (d Dialect) separators() []rune {
	switch d {
	case CSV:
		return []rune{',', ';', '\t'}
	case TSV:
		return []rune{'\t', ',', ';'}
	default:
		return []rune{'\t'}
	}
}

// quoting is what a table has shown so far of the way that it was written.
type quoting int

const (
	unknown quoting = iota
	quoted
	unquoted
)

// quotingOf says what is known once the header has been read.
func quotingOf(d Dialect, separator rune, header []byte) quoting {
	if d == CSV || separator != '\t' || bytes.Contains(header, []byte("\"\t\"")) {
		return quoted
	}
	return unknown
}

// mayLackQuoting reports whether a quote that starts a cell may be plain text, although the rowReader looks for its end.
func (r *rowReader) mayLackQuoting() bool { return r.dialect == TSV && r.quoting != quoted }

// learn keeps the first evidence.
func (q *quoting) learn(evidence quoting) {
	if *q == unknown {
		*q = evidence
	}
}

// takeRow takes a row that was parsed with quoting. But in a table that has no quoting, one
// cell may start with a quote and a later one end with a quote, and they must not be joined.
func (r *rowReader) takeRow(cells []string, length int) ([]string, error) {
	if row := r.window[:length]; r.quoting != quoted && bytes.IndexByte(row, '"') >= 0 {
		switch mayBeJoined := r.mayBeJoined(cells, row); {
		case mayBeJoined && r.quoting == unquoted:
			return r.splitLine(), nil
		case mayBeJoined:
			r.take(length)
			return nil, errAmbiguousQuotes
		case anyHolds(cells, "\t\n"):
			r.quoting.learn(quoted)
		}
	}
	r.take(length)
	return cells, nil
}

// mayBeJoined reports whether a row fits the header at least as well if its quotes are plain text.
func (r *rowReader) mayBeJoined(cells []string, row []byte) bool {
	columns := len(r.header.names)
	isFull := func(line []byte) bool { return bytes.Count(line, []byte("\t")) == columns-1 }
	row = bytes.TrimRight(row, "\r\n")
	first, _, _ := bytes.Cut(row, []byte("\n"))
	last := row[bytes.LastIndexByte(row, '\n')+1:]
	if len(cells) == columns {
		return len(first) < len(row) && isFull(first) && isFull(last)
	}
	return anyHolds(cells, "\t\n") && (isFull(first) || isFull(last))
}

// splitLine takes one line as a row whose quotes are plain text.
func (r *rowReader) splitLine() []string {
	line, _, _ := bytes.Cut(r.window, []byte("\n"))
	r.take(len(line))
	r.table = nil
	return strings.Split(strings.TrimSuffix(string(line), "\r"), string(r.header.separator))
}

func anyHolds(cells []string, characters string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsAny(cell, characters) })
}
