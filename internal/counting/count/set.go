package count

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words"
)

const (
	// SetWords is the most words that a Set holds. That is enough for nearly every document.
	SetWords = 1 << 14
	// SetText is the most bytes of long words.
	SetText = 512 << 10
	// SetMemory is the most that it holds.
	SetMemory = 2 << 20

	leastSetSlots = 1 << 10
	// With so many slots for each word, nearly all searches end at their first slot.
	slotsPerSetWord = 4
)

// Set tells the first occurrence of a word from the others. Its zero value is empty.
type Set struct {
	slots []setSlot
	// taken lists the slots that are not free, and text holds the long words.
	taken []uint32
	text  []byte
	// full is set from the first word that is left out, since the Set must not take that word later.
	full  bool
	group group
}

// setSlot is the key of a short word. For a long one, low is its hash and its length, and high is longTag plus its offset.
type setSlot struct{ low, high uint64 }

const longTag = 0xff << 56

// Add takes the words of a batch that are new, and appends their positions to fresh. It appends those for which it has no room to left.
func (s *Set) Add(batch words.Batch, fresh, left []words.Position) (_, _ []words.Position) {
	text, g := batch.Text[:len(batch.Text)+words.Padding], &s.group
	for positions := range slices.Chunk(batch.Positions, leastSetSlots/slotsPerSetWord) {
		g.fill(text, positions)
		s.full = s.full || len(s.taken)+len(positions) > SetWords || len(s.text)+g.recordBytes(positions) > SetText
		s.reserve(min(len(s.taken)+len(positions), SetWords))
		if s.full {
			left = s.findLong(s.findShort(left, positions), text, positions)
		} else {
			fresh = s.findLong(s.findShort(fresh, positions), text, positions)
		}
	}
	return fresh, left
}

// findShort appends the positions of the group's short words that are missing, and takes them unless the Set is full.
// Whether a word is new cannot be predicted, so no branch depends on it.
func (s *Set) findShort(missing, positions []words.Position) []words.Position {
	shorts := s.group.short[:s.group.shorts]
	missing, s.taken = slices.Grow(missing, len(shorts)), slices.Grow(s.taken, len(shorts))
	out, taken := missing[len(missing):][:len(shorts)], s.taken[len(s.taken):][:len(shorts)]
	slots, mask, found := s.slots, uint32(len(s.slots)-1), 0
	for i := range shorts {
		word := &shorts[i]
		at := word.hash & mask
		for min(slots[at].high, (slots[at].low^word.low)|(slots[at].high^word.high)) != 0 {
			at = (at + 1) & mask
		}
		out[found], taken[found] = positions[word.pos], at
		found += int((slots[at].high>>56 - 1) >> 63)
		if !s.full {
			slots[at] = setSlot{word.low, word.high}
		}
	}
	if !s.full {
		s.taken = s.taken[:len(s.taken)+found]
	}
	return missing[:len(missing)+found]
}

// findLong is findShort for the group's long words.
func (s *Set) findLong(missing []words.Position, text []byte, positions []words.Position) []words.Position {
	mask := uint32(len(s.slots) - 1)
	for _, i := range s.group.long[:s.group.longs] {
		word := text[positions[i].Start:positions[i].End]
		low := uint64(len(word))<<32 | uint64(hashLong(word))
		at := uint32(low) & mask
		for s.slots[at].high != 0 && !s.holds(s.slots[at], low, word) {
			at = (at + 1) & mask
		}
		if s.slots[at].high != 0 {
			continue
		}
		missing = append(missing, positions[i])
		if !s.full {
			s.slots[at] = setSlot{low, longTag + uint64(len(s.text))}
			s.taken, s.text = append(s.taken, at), append(s.text, word...)
		}
	}
	return missing
}

func (s *Set) holds(slot setSlot, low uint64, word []byte) bool {
	return slot.low == low && slot.high >= longTag && bytes.HasPrefix(s.text[slot.high-longTag:], word)
}

// reserve makes room for so many words in all.
func (s *Set) reserve(n int) {
	size := max(1<<bits.Len(uint(slotsPerSetWord*n-1)), leastSetSlots)
	if size <= len(s.slots) {
		return
	}
	old := make([]setSlot, len(s.taken))
	for i, at := range s.taken {
		old[i], s.slots[at] = s.slots[at], setSlot{}
	}
	s.slots = slices.Grow(s.slots, size-len(s.slots))[:size]
	for i, slot := range old {
		at := uint32(slot.low)
		if slot.high < longTag {
			at = hashShort(slot.low, slot.high)
		}
		for at &= uint32(size - 1); s.slots[at].high != 0; {
			at = (at + 1) & uint32(size-1)
		}
		s.slots[at], s.taken[i] = slot, at
	}
}

// Reset empties the Set. It keeps a size that suits the words that it had.
func (s *Set) Reset() {
	for _, at := range s.taken {
		s.slots[at] = setSlot{}
	}
	if len(s.slots) > 16*max(len(s.taken), leastSetSlots/slotsPerSetWord) {
		s.slots = s.slots[:len(s.slots)/2]
	}
	s.taken, s.text, s.full = s.taken[:0], s.text[:0], false
}
