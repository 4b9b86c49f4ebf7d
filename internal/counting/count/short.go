package count

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// maxShort is the length of the longest word that is stored in its slot.
	maxShort      = 15
	shortSlotSize = 24
	// homeStep is the most words that countAtHome takes: as many as its result has bits.
	homeStep = 64
)

// shortSlot holds a short word and its count.
type shortSlot struct {
	count uint64
	// key is the word, zeros, and in the last byte the word's length plus one.
	// In a free slot it is all zeros.
	key [maxShort + 1]byte
}

func (s *shortSlot) low() uint64  { return binary.LittleEndian.Uint64(s.key[:]) }
func (s *shortSlot) high() uint64 { return binary.LittleEndian.Uint64(s.key[8:]) }

type shortTable struct {
	slots array[shortSlot]
	used  int
}

// addAtHome counts once each word that is in the first slot of its search, as most words are. It
// moves the others to the front of the group, starts to fetch their next slots, and returns them.
// Those would otherwise each cost a mispredicted branch, and often a wait for memory.
func (t *shortTable) addAtHome(group []shortWord) []shortWord {
	var offsets [homeStep]uint32
	slots, others := t.slots.items, 0
	for some := range slices.Chunk(group, homeStep) {
		n := 0
		for missed := countAtHome(slots, some); missed != 0; missed &= missed - 1 {
			word := &some[bits.TrailingZeros64(missed)]
			offsets[n] = uint32(home(word.hash, len(slots))+2)*shortSlotSize - 1
			group[others+n] = *word
			n++
		}
		prefetch(t.slots.bytes(), offsets[:n], shortSlotSize)
		others += n
	}
	return group[:others]
}

// countAtHomeGeneric counts the words that are in their first slot, and returns a bit for each of the others.
func countAtHomeGeneric(slots []shortSlot, some []shortWord) (missed uint64) {
	for i := range some {
		word := &some[i]
		slot := &slots[home(word.hash, len(slots))]
		differing := (slot.low() ^ word.low) | (slot.high() ^ word.high)
		isMissed := (differing | -differing) & (1 << 63)
		slot.count += 1 - isMissed>>63
		missed = missed>>1 | isMissed
	}
	return missed >> (64 - len(some))
}

// addGeneric counts short words. The caller must have made room for them. A word takes the first slot
// of its search from a much rarer one. That word is still found, since no slot between the two is free.
func (t *shortTable) addGeneric(group []shortWord, counts []uint64) {
	slots := t.slots.items
	for i := range group {
		word := &group[i]
		count := countAt(counts, word.pos)
		first := home(word.hash, len(slots))
		for at := first; count > 0; at = after(at, len(slots)) {
			slot := &slots[at]
			if (slot.low()^word.low)|(slot.high()^word.high) == 0 {
				if slot.count += count; slot.count/2 > slots[first].count {
					slots[first], *slot = *slot, slots[first]
				}
				break
			}
			if slot.high() == 0 {
				slot.count = count
				binary.LittleEndian.PutUint64(slot.key[:], word.low)
				binary.LittleEndian.PutUint64(slot.key[8:], word.high)
				t.used++
				break
			}
		}
	}
}

func (t *shortTable) resize(size int) error {
	return growSlots(&t.slots, size, func(old []shortSlot, hashes []uint32) int {
		used := packShort(old)
		for i := range old[:used] {
			hashes[i] = hashShort(old[i].low(), old[i].high())
		}
		return used
	})
}

// packShort moves the slots in use to the front, and returns their number. A
// branch on whether a slot is free would often be mispredicted.
func packShort(slots []shortSlot) (used int) {
	for i := range slots {
		inUse := int(-uint64(slots[i].key[maxShort]) >> 63)
		slots[used] = slots[i]
		used += inUse
	}
	return used
}
