package words

import (
	"bytes"
	"slices"
	"strings"
)

func isBlank(text []byte) bool {
	// The last byte usually tells, even in an indented line.
	return len(text) == 0 || text[len(text)-1] <= ' ' && len(bytes.TrimLeft(text, whitespace.bytes)) == 0
}

// lineDivider gives another Scanner each line as a separate text.
type lineDivider struct{ lines, next Scanner }

func newLineDivider(next Scanner) Scanner {
	return lineDivider{next: next, lines: NewLineScanner(func(lines Batch) error {
		for _, line := range lines.Positions {
			if _, err := next.Scan(lines.Text[line.Start:line.End], true); err != nil {
				return err
			}
		}
		return nil
	})}
}

func (d lineDivider) Scan(block []byte, atEnd bool) (int, error) {
	// The block may start with the line end of a line that was consumed completely.
	if len(block) > 0 && strings.IndexByte(lineEnds.bytes, block[0]) >= 0 {
		if _, err := d.next.Scan(block[:0], true); err != nil {
			return 0, err
		}
	}
	consumed, err := d.lines.Scan(block, atEnd)
	if err != nil {
		return 0, err
	}
	// A line need not be held whole: the next block carries on with it.
	more, err := d.next.Scan(block[consumed:], atEnd)
	return consumed + more, err
}

// paragraphDivider gives another Scanner each paragraph as a separate text, with the blank line that ends it.
type paragraphDivider struct {
	next Scanner
	// seen is how many bytes at the start of the next block have been searched already.
	seen int
	// hasText says that the current line is not blank, and afterCR that the last byte was a CR.
	hasText, afterCR bool
}

func (d *paragraphDivider) Scan(block []byte, atEnd bool) (int, error) {
	start, nextLF := 0, -1
	for at := d.seen; at < len(block); at++ {
		if nextLF < at {
			nextLF = at + lengthBefore(block[at:], '\n')
		}
		if length := lengthBefore(block[at:nextLF], '\r'); length > 0 {
			d.hasText, d.afterCR = d.hasText || !isBlank(block[at:at+length]), false
			if at += length; at == len(block) {
				break
			}
		}
		if endsCRLF := d.afterCR && at == nextLF; !d.hasText && !endsCRLF {
			if _, err := d.next.Scan(block[start:at+1], true); err != nil {
				return 0, err
			}
			start = at + 1
		}
		d.hasText, d.afterCR = false, at != nextLF
	}
	consumed, err := d.next.Scan(block[start:], atEnd)
	if d.seen = len(block) - start - consumed; atEnd {
		d.hasText, d.afterCR = false, false
	}
	return start + consumed, err
}

// lengthBefore returns the offset of the first b in text, or the text's length if there is none.
func lengthBefore(text []byte, b byte) int {
	before, _, _ := bytes.Cut(text, []byte{b})
	return len(before)
}

// withoutBlanks returns a Sink that passes on the words that are not blank.
func withoutBlanks(sink Sink) Sink {
	return func(batch Batch) error {
		batch.Positions = slices.DeleteFunc(batch.Positions, func(s Position) bool { return isBlank(batch.Text[s.Start:s.End]) })
		return sink(batch)
	}
}
