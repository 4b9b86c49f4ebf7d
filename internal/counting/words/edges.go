package words

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// edgeSlack is how many entries past the last edge findEdges may overwrite.
const edgeSlack = 64

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// separators is a set of ASCII bytes, in the forms that the kernels test.
type separators struct {
	// byLowNibble holds each member at the index of its low four bits, which
	// must differ, and elsewhere a byte that is not ASCII.
	byLowNibble [16]byte
	// bounds has an addend for each byte value at which membership changes. It
	// carries into the high bit of every byte that is at least that value.
	bounds [6]uint64
	bytes  string
}

var (
	whitespace       = newSeparators("\t\n", "\f\r", " ")
	spaceAndLineEnds = newSeparators("\n", "\r", " ")
	lineEnds         = newSeparators("\n", "\r")
)

// newSeparators makes a set from up to three runs of consecutive bytes.
func newSeparators(runs ...string) *separators {
	s := &separators{bytes: strings.Join(runs, "")}
	for i := range s.byLowNibble {
		s.byLowNibble[i] = 0xff
	}
	for _, member := range []byte(s.bytes) {
		s.byLowNibble[member&15] = member
	}
	for i, run := range runs {
		s.bounds[2*i] = (0x80 - uint64(run[0])) * eachByte
		s.bounds[2*i+1] = s.bounds[2*i] - uint64(len(run))*eachByte
	}
	return s
}

// wordBits returns a bit for each of 64 bytes, set unless it is a separator.
func (s *separators) wordBits(text *[64]byte) uint64 {
	b0, b1, b2, b3, b4, b5 := s.bounds[0], s.bounds[1], s.bounds[2], s.bounds[3], s.bounds[4], s.bounds[5]
	var mask uint64
	for i := 0; i <= 56; i += 8 {
		eight := binary.LittleEndian.Uint64(text[i:])
		low := eight &^ highBits
		// A member has passed an odd number of bounds.
		member := (low + b0) ^ (low + b1) ^ (low + b2) ^ (low + b3) ^ (low + b4) ^ (low + b5)
		// The product gathers the eight high bits in its top byte.
		mask = mask>>8 | (member&^eight&highBits)*0x0002040810204081&(0xff<<56)
	}
	return ^mask
}

// findEdgesGeneric stores the offsets in text[from:] at which a word starts or
// ends, and returns their number. inWord is 1 if the byte before is part of a
// word. The end of the text is not an edge. Padding must follow the text, and
// edges must have room for an entry per byte and edgeSlack more.
func findEdgesGeneric(edges []uint32, text []byte, from int, inWord uint64, s *separators) int {
	found := 0
	for ; from < len(text); from += 64 {
		mask := s.wordBits((*[64]byte)(text[from : from+64]))
		changes := mask ^ (mask<<1 | inWord)
		inWord = mask >> 63
		if left := len(text) - from; left < 64 {
			changes &= 1<<left - 1
		}
		next, base := found, uint32(from)
		found += bits.OnesCount64(changes)
		// Eight at a time, needed or not, makes the loop easier to predict.
		for ; next < found; next += 8 {
			out := (*[8]uint32)(edges[next : next+8])
			out[0], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
			out[1], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
			out[2], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
			out[3], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
			out[4], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
			out[5], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
			out[6], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
			out[7], changes = base+uint32(bits.TrailingZeros64(changes)), changes&(changes-1)
		}
	}
	return found
}
