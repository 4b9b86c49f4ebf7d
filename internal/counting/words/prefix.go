package words

import (
	"encoding/binary"
	"math/bits"
)

// SharedPrefix returns how many bytes a and b start with in common.
func SharedPrefix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for ; n+8 <= limit; n += 8 {
		if differing := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	// The slices usually have room behind them. One more load then saves a loop whose end is hard to predict.
	if n+8 <= min(cap(a), cap(b)) {
		differing := binary.LittleEndian.Uint64(a[n:n+8]) ^ binary.LittleEndian.Uint64(b[n:n+8])
		return min(n+bits.TrailingZeros64(differing)/8, limit)
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
