package words

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"iter"

	"github.com/wordmill/wordmill/internal/support/bitmap"
)

// An n-gram that a benchmark has more often than mostRare is common.
const mostRare = 32

// findPeers lets one item stand for all that have the same common n-grams at the same distances.
// A search then visits a template once, and not once for each of its items.
func (b *Benchmark) findPeers() {
	if !b.findCommon() {
		return
	}
	b.Peers = make([]uint32, len(b.Items)-1)
	seed, firstWith := maphash.MakeSeed(), map[uint64]uint32{}
	var own, other []byte
	for item := range uint32(len(b.Peers)) {
		own = b.appendCommon(own[:0], item)
		hash := maphash.Bytes(seed, own)
		if peer, seen := firstWith[hash]; seen {
			if other = b.appendCommon(other[:0], peer); bytes.Equal(own, other) {
				b.Peers[item] = peer
				continue
			}
		}
		b.Peers[item], firstWith[hash] = item, item
		for last := range b.commonIn(item) {
			if b.Found[last] != last {
				b.link(last)
			}
		}
	}
}

// findCommon also empties the chains of the common n-grams.
func (b *Benchmark) findCommon() (found bool) {
	b.Common = bitmap.New(len(b.Found))
	for gram, next := range b.Next {
		if next == 0 || b.Found[gram] != uint32(gram) {
			continue
		}
		for times := 1; next != 0 && times < mostRare; times++ {
			next = b.Next[next]
		}
		if next != 0 {
			b.Common.Set(uint32(gram))
			b.Next[gram], found = 0, true
		}
	}
	return found
}

// commonIn yields the last word of each of an item's common n-grams.
func (b *Benchmark) commonIn(item uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for last := b.Items[item] + uint32(max(min(b.Length(int(item)), b.grams.nGram)-1, 0)); last < b.Items[item+1]; last++ {
			if b.Common.Has(b.Found[last]) && !yield(last) {
				return
			}
		}
	}
}

// appendCommon spells out each common n-gram of an item, with how many words it adds to those before it.
func (b *Benchmark) appendCommon(to []byte, item uint32) []byte {
	next := b.Items[item]
	for last := range b.commonIn(item) {
		to = binary.AppendUvarint(binary.LittleEndian.AppendUint32(to, b.Found[last]), uint64(min(int(last+1-next), b.grams.nGram)))
		next = last + 1
	}
	return to
}
