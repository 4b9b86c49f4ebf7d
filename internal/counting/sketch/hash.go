package sketch

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// hashBlock is how many bytes are hashed at once. It is below words.Padding, and most 5-grams fit in it.
const hashBlock = 48

// blockMasks holds a block of ones and then a block of zeros, so that a slice of it keeps the first bytes of a block.
var blockMasks = func() (masks [2 * hashBlock]byte) {
	for i := range hashBlock {
		masks[i] = 0xff
	}
	return masks
}()

// hasher chooses a word's bucket. All the workers of a job must choose alike, whatever
// their platform or release, so this function is part of the stored format.
type hasher struct {
	keys [7]uint64
	// shift leaves the top bits of a hash. So a bucket of a narrow sketch covers neighbouring buckets of a wider one.
	shift uint
}

func newHasher(seed uint64, width int) (h hasher) {
	random := rand.NewPCG(seed, 0)
	for i := range h.keys {
		h.keys[i] = random.Uint64() | 1
	}
	h.shift = uint(bits.LeadingZeros64(uint64(width))) + 1
	return h
}

// buckets returns the bucket of each word of a batch, in the memory of reused.
func (h *hasher) buckets(reused []uint32, batch words.Batch) []uint32 {
	if cap(reused) < len(batch.Positions) {
		reused = make([]uint32, 2*len(batch.Positions))
	}
	buckets, text := reused[:len(batch.Positions)], batch.Text[:len(batch.Text)+words.Padding]
	for i, pos := range batch.Positions {
		at, end := int(pos.Start), int(pos.End)
		for hash := uint64(end - at); ; at += hashBlock {
			// Masking a whole block costs less than branching on the word's length.
			left := min(end-at, hashBlock)
			block, mask := (*[hashBlock]byte)(text[at:at+hashBlock]), (*[hashBlock]byte)(blockMasks[hashBlock-left:])
			hash ^= fold(masked(block, mask, 0)^h.keys[0], masked(block, mask, 8)^h.keys[1])
			hash += fold(masked(block, mask, 16)^h.keys[2], masked(block, mask, 24)^h.keys[3])
			hash ^= fold(masked(block, mask, 32)^h.keys[4], masked(block, mask, 40)^h.keys[5])
			if hash *= h.keys[6]; end-at <= hashBlock {
				buckets[i] = uint32(hash >> (h.shift % 64))
				break
			}
		}
	}
	return buckets
}

func masked(block, mask *[hashBlock]byte, at int) uint64 {
	return binary.LittleEndian.Uint64(block[at:]) & binary.LittleEndian.Uint64(mask[at:])
}

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}
