//go:build !purego

package count

import (
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/wordmill/wordmill/internal/counting/words"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

func (g *group) fill(text []byte, positions []words.Position) {
	// The assembly refuses a position that is outside the text. The Go version then panics on it.
	if !hasAVX2 || !fillAVX2(g, text, positions) {
		g.fillGeneric(text, positions)
	}
}

func countAtHome(slots []shortSlot, some []shortWord) (missed uint64) {
	if !hasAVX2 {
		return countAtHomeGeneric(slots, some)
	}
	return ^bits.Reverse64(countAtHomeAVX2(slots, some)) >> (64 - len(some))
}

func (t *shortTable) add(group []shortWord, counts []uint64) {
	if !hasAVX2 || counts != nil {
		t.addGeneric(group, counts)
		return
	}
	t.used += addAVX2(t.slots.items, group)
}

// sortKeys finds each entry's position by comparing it with all the others.
// That is faster than an insertion sort, which mispredicts a branch for each entry.
func sortKeys(entries, scratch []entry, half int) (ties uint64) {
	if !hasAVX2 || len(entries) < 4 {
		return sortKeysGeneric(entries, half)
	}
	var taken [fewEntries]uint8
	var keys, ranks [fewEntries]uint64
	for i := range entries {
		keys[i] = entries[i].half(half) ^ 1<<63 // AVX2 has only signed comparisons
	}
	rankAVX2(&ranks, &keys, len(entries))
	for i := range scratch[:copy(scratch, entries)] {
		rank := ranks[i%fewEntries] % fewEntries
		entries[rank+uint64(taken[rank])] = scratch[i]
		taken[rank]++
	}
	return tiesOf(entries, half)
}

//go:noescape
func rankAVX2(ranks, keys *[fewEntries]uint64, n int)

//go:noescape
func fillAVX2(into *group, text []byte, positions []words.Position) (ok bool)

//go:noescape
func countAtHomeAVX2(slots []shortSlot, some []shortWord) (counted uint64)

//go:noescape
func addAVX2(slots []shortSlot, group []shortWord) (added int)
