package jsonrecord

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf8"
)

// MaxDepth is how deeply the objects and lists of a record may be nested.
const MaxDepth = 10_000

var (
	// errCutShort means that the data ends inside a value. More data may complete it.
	errCutShort = errors.New("the file ends before the record does")
	errLineEnds = errors.New("the line ends before the object does")
	errTooDeep  = fmt.Errorf("it is nested past the greatest depth, which is %d", MaxDepth)
)

// failed is the position that the methods of a scanner return after they have set its err.
const failed = -1

// scanner checks the tokens of JSON. Its methods take the position of a token, and return the position after it.
// Invalid UTF-8 is accepted, because it matters only in the strings that are counted.
type scanner struct {
	data []byte
	// multiline allows line ends between tokens.
	multiline bool
	// escaped says that the latest string has an escape.
	escaped bool
	err     error
}

func (s *scanner) peek(at int) byte {
	if uint(at) < uint(len(s.data)) {
		return s.data[at]
	}
	return 0
}

// unexpected fails at a byte that cannot be where it is.
func (s *scanner) unexpected(at int, where string) int {
	switch rest := s.data[min(at, len(s.data)):]; {
	case len(rest) == 0:
		s.err = errCutShort
	case !s.multiline && isLineEnd(rest[0]):
		s.err = errLineEnds
	default:
		r, _ := utf8.DecodeRune(rest)
		s.err = fmt.Errorf("invalid character %q %s", r, where)
	}
	return failed
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func (s *scanner) space(at int) int {
	for ; at < len(s.data); at++ {
		if b := s.data[at]; b > ' ' || b != ' ' && b != '\t' && (!s.multiline || !isLineEnd(b)) {
			break
		}
	}
	return at
}

// open enters an object or a list, and reports whether it has a first element.
func (s *scanner) open(at, depth int, closer byte) (next int, more bool) {
	if depth > MaxDepth {
		s.err = errTooDeep
		return failed, false
	}
	if at = s.space(at + 1); s.peek(at) == closer {
		return at + 1, false
	}
	return at, true
}

// next goes from the end of an element to the next element, or else past the closer.
func (s *scanner) next(at int, closer byte) (next int, more bool) {
	if at == failed {
		return failed, false
	}
	switch at = s.space(at); s.peek(at) {
	case ',':
		return s.space(at + 1), true
	case closer:
		return at + 1, false
	}
	return s.unexpected(at, "after a value"), false
}

// member reads the quoted name and the colon that come before a value in an object.
func (s *scanner) member(at int) (name []byte, valueAt int) {
	if s.peek(at) != '"' {
		return nil, s.unexpected(at, "where a name must be, as a string in double quotes")
	}
	end := s.text(at)
	if end == failed {
		return nil, failed
	}
	colon := s.space(end)
	if s.peek(colon) != ':' {
		return nil, s.unexpected(colon, "after a name")
	}
	return s.data[at:end], s.space(colon + 1)
}

func (s *scanner) scalar(at int) int {
	switch first := s.peek(at); {
	case first == '"':
		return s.text(at)
	case first == 't':
		return s.literal(at, "true")
	case first == 'f':
		return s.literal(at, "false")
	case first == 'n':
		return s.literal(at, "null")
	case first == 'N':
		return s.literal(at, "NaN")
	case first == 'I':
		return s.literal(at, "Infinity")
	case first == '-' && s.peek(at+1) == 'I':
		return s.literal(at, "-Infinity")
	}
	return s.number(at)
}

func (s *scanner) literal(at int, literal string) int {
	for i := range len(literal) {
		if s.peek(at+i) != literal[i] {
			return s.unexpected(at+i, "in "+literal)
		}
	}
	return at + len(literal)
}

func (s *scanner) number(at int) int {
	if s.peek(at) == '-' {
		at++
	}
	if s.peek(at) == '0' {
		at++
	} else {
		at = s.digits(at, "where a value must be")
	}
	if s.peek(at) == '.' {
		at = s.digits(at+1, "in a number")
	}
	if b := s.peek(at); b == 'e' || b == 'E' {
		if sign := s.peek(at + 1); sign == '+' || sign == '-' {
			at++
		}
		at = s.digits(at+1, "in a number")
	}
	return at
}

func (s *scanner) digits(start int, where string) int {
	at := start
	for s.peek(at)-'0' <= 9 {
		at++
	}
	if at == start {
		return s.unexpected(at, where)
	}
	return at
}

// text checks a string.
func (s *scanner) text(at int) int {
	data := s.data
	s.escaped = false
	for at++; ; {
		at = skipPlain(data, at)
		for at+len(`\n`) <= len(data) && data[at] == '\\' {
			s.escaped = true
			switch escape := data[at:]; {
			case escaped[escape[1]] != 0:
				at += len(`\n`)
			case escape[1] == 'u' && len(escape) >= unicodeEscape && codeUnit(escape) >= 0:
				at += unicodeEscape
			default:
				return s.badEscape(at)
			}
		}
		switch b := s.peek(at); {
		case b == '"':
			return at + 1
		case b == '\\':
			return s.badEscape(at)
		case b < ' ':
			return s.unexpected(at, "in a string")
		}
	}
}

func (s *scanner) badEscape(at int) int {
	if at++; s.peek(at) == 'u' {
		at = len(s.data) - len(bytes.TrimLeft(s.data[at+1:], "0123456789abcdefABCDEF"))
	}
	return s.unexpected(at, "in an escape")
}

// specialBytes is not zero if eight bytes hold a quote, a backslash or a control character. Its lowest bit is in the first of those.
func specialBytes(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Flipping bit 1 moves the quote to just above the control characters. A subtraction then sets the
	// high bit of each byte that is too small. It may set those of later bytes too, which does not matter.
	return (((word ^ 0x02*ones) - 0x21*ones) | ((word ^ '\\'*ones) - ones)) &^ word & highs
}

// skipPlain finds the next quote, backslash or control character.
func skipPlain(data []byte, at int) int {
	for ; at+8 <= len(data); at += 8 {
		if found := specialBytes(binary.LittleEndian.Uint64(data[at : at+8])); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(data) && data[at] >= ' ' && data[at] != '"' && data[at] != '\\' {
		at++
	}
	return at
}
