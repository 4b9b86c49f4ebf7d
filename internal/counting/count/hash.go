package count

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// seed differs in each process, so that no input can be made to collide.
var seed = [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64() | 1}

// fold mixes two values: each bit of the result depends on most bits of both.
func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// hashShort hashes the two halves of a short word's key. Without the last
// multiplication, consecutive numbers form clusters under some seeds.
func hashShort(low, high uint64) uint32 {
	return uint32(fold(low^seed[0], high^seed[1]) * seed[2] >> 32)
}

// hashLong hashes a word of 16 bytes or more.
func hashLong(word []byte) uint32 {
	state := uint64(len(word)) * seed[2]
	last := word[len(word)-16:]
	for ; len(word) > 16; word = word[16:] {
		state = fold(binary.LittleEndian.Uint64(word)^seed[0], binary.LittleEndian.Uint64(word[8:])^seed[1]^state)
	}
	return hashShort(binary.LittleEndian.Uint64(last), binary.LittleEndian.Uint64(last[8:])^state)
}

// home returns the slot at which the search for a hash starts. The slot rises with
// the hash, so a table that grows is read and written in order.
func home(hash uint32, slots int) int {
	return int(uint64(hash) * uint64(slots) >> 32)
}

// after returns the next slot to probe.
func after(at, slots int) int {
	if at+1 == slots {
		return 0
	}
	return at + 1
}
