package count

import (
	"encoding/binary"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// groupSize is how many words go through each stage together. That is enough to hide
// the wait for memory, and few enough that their slots stay in the cache.
const groupSize = 1024

// group holds some words of a batch, divided into short and long ones.
type group struct {
	shorts, longs int
	short         [groupSize]shortWord
	long          [groupSize]uint32 // indexes of positions
	longWords     longWords
}

// shortWord is a short word that is ready to be added to its slot.
type shortWord struct {
	low, high uint64 // the key, little-endian
	hash      uint32
	pos       uint32 // its index in the group's positions
}

// keyShape makes a key from the 16 bytes at which a word of some length starts.
type keyShape struct {
	lowMask, highMask, tag uint64
	_                      uint64 // makes the size a power of two
}

// keyShapes is indexed by length, and its last item gives all long words
// the same key, so that they cause no extra prefetches.
var keyShapes = func() (shapes [maxShort + 2]keyShape) {
	for n := range maxShort + 1 {
		shapes[n] = keyShape{lowMask: 1<<(8*n) - 1, highMask: 1<<(8*max(n-8, 0)) - 1, tag: uint64(n+1) << 56}
	}
	return shapes
}()

// fillGeneric makes the group of at most groupSize positions. The text includes its padding.
func (g *group) fillGeneric(text []byte, positions []words.Position) {
	var longs uint64
	for i, pos := range positions {
		// Each word is written to both lists and kept in one, as a branch on
		// its length would often be mispredicted.
		length := uint64(pos.End - pos.Start)
		key := (*[16]byte)(text[pos.Start : uint64(pos.Start)+16])
		shape := &keyShapes[length%(maxShort+1)]
		low := binary.LittleEndian.Uint64(key[:]) & shape.lowMask
		high := binary.LittleEndian.Uint64(key[8:])&shape.highMask | shape.tag
		word := &g.short[(uint64(i)-longs)%groupSize]
		word.low, word.high, word.hash, word.pos = low, high, hashShort(low, high), uint32(i)
		g.long[longs%groupSize] = uint32(i)
		longs += (maxShort - length) >> 63
	}
	g.shorts, g.longs = len(positions)-int(longs), int(longs)
}

// recordBytes returns the room that the long words would take in the arena.
func (g *group) recordBytes(positions []words.Position) (size int) {
	for _, i := range g.long[:g.longs] {
		size += recordHeader + int(positions[i].End-positions[i].Start)
	}
	return size
}
