package words

import (
	"bytes"
	"encoding/binary"

	"github.com/wordmill/wordmill/internal/job"
)

// newWholeScanner returns a Scanner whose words are whole lines, or else whole texts.
func newWholeScanner(span job.Span, sink Sink) Scanner {
	if span == job.Line {
		return NewLineScanner(sink)
	}
	return &textJoiner{sink: sink}
}

// textJoiner makes one line of each text. It drops the blank lines at both ends, and puts a space for each other line end.
type textJoiner struct {
	sink Sink
	pos  [1]Position
}

func (j *textJoiner) Scan(block []byte, atEnd bool) (int, error) {
	if !atEnd {
		return 0, nil
	}
	first := len(block) - len(bytes.TrimLeft(block, whitespace.bytes))
	if first == len(block) {
		return len(block), nil
	}
	start, end := bytes.LastIndexAny(block[:first], lineEnds.bytes)+1, len(bytes.TrimRight(block, whitespace.bytes))
	for end < len(block) && block[end] != '\n' && block[end] != '\r' {
		end++
	}
	j.pos[0] = Position{uint32(start), uint32(start + joinLines(block[start:end]))}
	return len(block), j.sink(Batch{Text: block, Positions: j.pos[:]})
}

// joinLines replaces each LF, CRLF or CR with a space, and returns the text's new length.
func joinLines(text []byte) (length int) {
	if bytes.IndexByte(text, '\r') < 0 {
		length = replaceLineFeeds(text)
	}
	var previous byte
	for _, b := range text[length:] {
		endsCRLF := previous == '\r' && b == '\n'
		if previous = b; b == '\n' || b == '\r' {
			b = ' '
		}
		if !endsCRLF {
			text[length] = b
			length++
		}
	}
	return length
}

// replaceLineFeedsGeneric puts a space for each LF, eight bytes at a time, and returns how many bytes it has done.
func replaceLineFeedsGeneric(text []byte) (done int) {
	for rest := text; len(rest) >= 8; rest = rest[8:] {
		eight := binary.LittleEndian.Uint64(rest)
		others := eight ^ '\n'*eachByte
		lineFeeds := ^((others&^highBits + 0x7f*eachByte) | others) & highBits
		binary.LittleEndian.PutUint64(rest, eight^lineFeeds>>7*('\n'^' '))
	}
	return len(text) &^ 7
}
