package csvrecord

import (
	"bytes"
	"errors"
)

// errAmbiguousQuotes is a row of TSV that has other cells if its quotes are plain text. The rowReader cannot go on after it.
var errAmbiguousQuotes = errors.New("its quotes may enclose one cell that holds tabs, or may be plain text in several cells")

// Dialect is what the name of a file, or the user, says about a table.
type Dialect int

// The dialects. In the first two, the table's shape decides which separator it really has.
const (
	// CSV takes a well-formed pair of quotes to enclose a cell.
	CSV Dialect = iota
	// TSV may or may not be written with quoting, because many programs use none.
	TSV
	// UnquotedTSV has a row on each line, and its quotes are plain text.
	UnquotedTSV
)

// separators lists the likeliest first.
func (d Dialect) separators() string {
	switch d {
	case CSV:
		return ",;\t|"
	case TSV:
		return "\t,;|"
	default:
		return "\t"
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
func quotingOf(d Dialect, s shape) quoting {
	if d == CSV || s.separator != '\t' || bytes.Contains(s.header.written, []byte("\"\t\"")) {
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

// settleQuotes has the last word on a row that was parsed with quoting. In a table that has none, one
// cell may start with a quote and a later one end with a quote, and they must not be joined.
func (r *rowReader) settleQuotes(data []byte, ended bool) error {
	if r.row.malformed {
		if r.parseLine(data, ended); r.separator != '\t' && r.separator != noSeparator {
			return malformedError(`a cell starts with a quote, but does not end with one, or has a quote inside that is not doubled as ""`)
		}
		r.quoting.learn(unquoted)
		return nil
	}
	if r.row.bareQuote {
		r.quoting.learn(unquoted)
	}
	switch {
	case r.quoting == quoted || !r.row.quotedHolds("\t\n"):
	case !r.mayBeJoined():
		r.quoting.learn(quoted)
	case r.quoting == unquoted:
		r.parseLine(data, ended)
	default:
		return errAmbiguousQuotes
	}
	return nil
}

// mayBeJoined reports whether the row fits the header at least as well if its quotes are plain text.
func (r *rowReader) mayBeJoined() bool {
	isFull := func(line []byte) bool { return bytes.Count(line, []byte("\t")) == len(r.names)-1 }
	written := bytes.TrimRight(r.row.written, "\r\n")
	first, _, _ := bytes.Cut(written, []byte("\n"))
	last := written[bytes.LastIndexByte(written, '\n')+1:]
	if r.row.width == len(r.names) {
		return len(first) < len(written) && isFull(first) && isFull(last)
	}
	return isFull(first) || isFull(last)
}

// parseLine takes one line as a row whose quotes are plain text.
func (r *rowReader) parseLine(data []byte, ended bool) {
	plain := r.syntax
	plain.plainQuotes = true
	plain.parse(&r.row, data, ended, r.keptCells())
}

// preferOtherEscapes tries the row with the other way of writing a quote inside a cell, and changes to that way if it fits better.
// Spark writes \", but in any other table that can be the end of a cell such as "C:\".
func (r *rowReader) preferOtherEscapes(data []byte, ended bool) {
	fits := func(w *row) bool { return w.written != nil && !w.malformed && !w.bareQuote && w.width == len(r.names) }
	if r.backslashes && (r.row.written == nil || fits(&r.row)) {
		return
	}
	other := r.syntax
	other.backslashes = !other.backslashes
	other.parse(&r.spare, data, ended, r.keptCells())
	// A row that fits as it is keeps its syntax, unless it is far longer. That limit keeps the choice from depending on how much data has arrived.
	const mostLonger = 1 << 20
	switch limit := len(r.spare.written) + mostLonger; {
	case r.spare.written == nil && !fits(&r.row):
		r.row.written = nil
	case !fits(&r.spare):
	case fits(&r.row) && len(r.row.written) <= limit:
	case r.row.written == nil && len(data) <= limit+len("\r\n"):
	default:
		r.syntax, r.row, r.spare = other, r.spare, r.row
	}
}
