package result

import "math/bits"

// A ranking is a run that stores keys in place of words. Sorting the keys by their bytes
// sorts by descending count, and then by word. A key is one of
//
//	| 255 - count | word |                          for a count below 248
//	| 8 - n | ^count: n bytes, big-endian | word |  for a count of n bytes
//
// With groups, the group's prefix comes first, and so each group stays together.
//
// Nearly all counts take the first form, which leaves seven bytes of the word
// among the eight with which a merge decides most comparisons.
const (
	countBytes  = 8
	smallCounts = 256 - countBytes
)

func appendKey(key, word []byte, count uint64) []byte {
	if count < smallCounts {
		return append(append(key, ^byte(count)), word...)
	}
	size := (bits.Len64(count) + 7) / 8
	key = append(key, byte(countBytes-size))
	for i := size - 1; i >= 0; i-- {
		key = append(key, ^byte(count>>(8*i)))
	}
	return append(key, word...)
}

func wordOfKey(key []byte) []byte { return key[1+max(0, countBytes-int(key[0])):] }
