package bpe

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/wordmill/wordmill/internal/support/hugepage"
)

// A slot of a mergeTable holds the IDs of two tokens, and then their rank plus one.
const (
	idBits, rankBits     = 21, 22
	maxTokens, maxMerges = 1 << idBits, 1<<rankBits - 1
)

// mergeTable finds the rank of a pair of tokens. Whether a pair has one cannot be predicted, so this is
// a cuckoo table: a pair is in one of two slots, and looking at both takes no branch.
type mergeTable struct {
	slots []uint64
	seeds [2]uint64
	// merged has the token that each rank makes.
	merged []uint32
}

func newMergeTable(merges []Merge) mergeTable {
	t := mergeTable{slots: hugepage.Make[uint64](5*len(merges)/2 + 1), merged: make([]uint32, len(merges))}
	for rank := 0; rank < len(merges); rank++ {
		if rank == 0 {
			clear(t.slots)
			t.seeds = [2]uint64{rand.Uint64() | 1, rand.Uint64() | 1}
		}
		m := merges[rank]
		if t.merged[rank] = m.Merged; !t.add(pairOf(m.Left, m.Right)<<rankBits | uint64(rank+1)) {
			rank = -1 // Other seeds will do.
		}
	}
	return t
}

func pairOf(left, right uint32) uint64 { return uint64(left)<<idBits | uint64(right) }

func (t *mergeTable) places(pair uint64) (first, second uint64) {
	high, low := bits.Mul64(pair^t.seeds[0], t.seeds[1])
	hash, size := high^low, uint64(len(t.slots))
	return hash >> 32 * size >> 32, hash & math.MaxUint32 * size >> 32
}

// add replaces an earlier rank of the same pair, as Hugging Face does. It is false if it has found no room for some pair.
func (t *mergeTable) add(entry uint64) bool {
	at, other := t.places(entry >> rankBits)
	if t.slots[other]>>rankBits == entry>>rankBits || t.slots[at] != 0 && t.slots[at]>>rankBits != entry>>rankBits {
		at = other
	}
	const mostMoves = 500
	for range mostMoves {
		evicted := t.slots[at]
		if t.slots[at] = entry; evicted == 0 || evicted>>rankBits == entry>>rankBits {
			return true
		}
		first, second := t.places(evicted >> rankBits)
		entry, at = evicted, at^first^second
	}
	return false
}

// candidate is a rank, and below it the place of the pair's left token. So the least candidate is the next merge.
type candidate = uint64

// noMerge is below every candidate whose pair has no rank, and above all others.
const noMerge candidate = maxMerges << 32

func (t *mergeTable) candidate(left, right uint32, at int) candidate {
	pair := pairOf(left, right)
	first, second := t.places(pair)
	// Only in a slot that holds the pair does this leave a number below maxMerges, which is its rank.
	pair <<= rankBits
	return min((t.slots[first]^pair)-1, (t.slots[second]^pair)-1, maxMerges)<<32 | candidate(at)
}

// block is a node of the merger's tree. The least of its candidates is found without a branch.
type block [fanOut]candidate

const fanOut = 16

var noMerges = block(slices.Repeat([]candidate{noMerge}, fanOut))

func (b *block) least() candidate {
	return min(min(min(b[0], b[1]), min(b[2], b[3])), min(min(b[4], b[5]), min(b[6], b[7])),
		min(min(b[8], b[9]), min(b[10], b[11])), min(min(b[12], b[13]), min(b[14], b[15])))
}

// merger holds the memory for merging one pre-token after another.
type merger struct {
	// The first level has a candidate for each place, and each further level has the least of each block of the one before.
	// Most pre-tokens need one block. A long one takes no quadratic time.
	levels [6][]block
	// otherEnd leads from the first place of a token to its last, and back.
	otherEnd []int32
	// lastRank is that of the latest merge.
	lastRank uint32
}

// merge applies the merges to ids in place, and returns what is left.
func (m *merger) merge(table *mergeTable, ids []uint32) []uint32 {
	n := len(ids)
	if n < 2 {
		return ids
	}
	m.otherEnd = slices.Grow(m.otherEnd[:0], n)[:n]
	leaves, otherEnd := m.level(0, n), m.otherEnd
	for at := range uint(n - 1) {
		leaves[at/fanOut][at%fanOut], otherEnd[at] = table.candidate(ids[at], ids[at+1], int(at)), int32(at)
	}
	otherEnd[n-1] = int32(n - 1)
	top := 0
	for ; len(m.levels[top]) > 1; top++ {
		below, above := m.levels[top], m.level(top+1, len(m.levels[top]))
		for at := range uint(len(below)) {
			above[at/fanOut][at%fanOut] = below[at].least()
		}
	}

	for root := &m.levels[top][0]; ; {
		best := root.least()
		if best >= noMerge {
			break
		}
		m.lastRank = uint32(best >> 32)
		left := uint(uint32(best))
		right := uint(otherEnd[left]) + 1
		last, before := uint(otherEnd[right]), left
		ids[left], otherEnd[left], otherEnd[last] = table.merged[m.lastRank], int32(last), int32(left)
		leaves[left/fanOut][left%fanOut], leaves[right/fanOut][right%fanOut] = noMerge, noMerge
		if last+1 < uint(n) {
			leaves[left/fanOut][left%fanOut] = table.candidate(ids[left], ids[last+1], int(left))
		}
		if left > 0 {
			before = uint(otherEnd[left-1])
			leaves[before/fanOut][before%fanOut] = table.candidate(ids[before], ids[left], int(before))
		}
		if top > 0 {
			m.update(top, before, right)
		}
	}

	kept := ids[:0]
	for at := 0; at < n; at = int(otherEnd[at]) + 1 {
		kept = append(kept, ids[at])
	}
	return kept
}

// level makes room for some candidates. The rest of the last block has none.
func (m *merger) level(number, candidates int) []block {
	blocks := (candidates + fanOut - 1) / fanOut
	level := slices.Grow(m.levels[number][:0], blocks)[:blocks]
	m.levels[number], level[blocks-1] = level, noMerges
	return level
}

// update passes a change in a range of places up the tree.
func (m *merger) update(top int, first, last uint) {
	for level := range top {
		first, last = first/fanOut, last/fanOut
		for at := first; at <= last; at++ {
			m.levels[level+1][at/fanOut][at%fanOut] = m.levels[level][at].least()
		}
	}
}
