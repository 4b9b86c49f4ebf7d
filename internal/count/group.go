package count

import (
	"encoding/binary"

	"github.com/wordmill/wordmill/internal/words"
)

// groupSize is how many words go through each stage together: enough to hide
// the wait for memory, and few enough that their slots stay in the cache.
const groupSize = 256

// group is some words of a batch, sorted out by length.
type group struct {
	shorts, longs int
	longBytes     int
	short         [groupSize]shortWord
	long          [groupSize]uint32 // indexes of spans
	longHashes    [groupSize]uint32
}

// shortWord is a short word on its way to its slot.
type shortWord struct {
	low, high uint64 // the key, little-endian
	hash      uint32
	span      uint32 // its index in the group's spans
}

// keyMasks keeps the first n bytes of 16.
var keyMasks = func() (masks [maxShort + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// fillGeneric makes the group of at most groupSize spans. The text includes its padding.
func (g *group) fillGeneric(text []byte, spans []words.Span) {
	var shorts, longs, longBytes uint
	for i, span := range spans {
		// Each word is written to both lists and kept in one, as a branch on
		// its length would often be mispredicted.
		length := uint(span.End - span.Start)
		isLong := (maxShort - length) >> 63
		key, mask := (*[16]byte)(text[span.Start:uint(span.Start)+16]), &keyMasks[length%16]
		low := binary.LittleEndian.Uint64(key[:]) & mask[0]
		high := binary.LittleEndian.Uint64(key[8:])&mask[1] | uint64(length+1)<<56
		word := &g.short[shorts%groupSize]
		word.low, word.high, word.hash, word.span = low, high, hashShort(low, high), uint32(i)
		g.long[longs%groupSize] = uint32(i)
		shorts += 1 - isLong
		longs += isLong
		longBytes += length & -isLong
	}
	g.shorts, g.longs, g.longBytes = int(shorts), int(longs), int(longBytes)
}
