// Package output writes totals as the lines of a part file.
package output

import "strconv"

// TSV encodes "word TAB count LF", as Hadoop does. It is a shuffle.Encoder.
type TSV struct{ lines []byte }

// Add appends one line.
func (t *TSV) Add(word []byte, count uint64) {
	lines := t.lines
	lines = append(lines, word...)
	if count < 10 { // most words are rare
		lines = append(lines, '\t', '0'+byte(count), '\n')
	} else {
		lines = append(strconv.AppendUint(append(lines, '\t'), count, 10), '\n')
	}
	t.lines = lines
}

// Flush returns the lines so far, which stay valid until the next Add.
func (t *TSV) Flush() []byte {
	lines := t.lines
	t.lines = lines[:0]
	return lines
}
