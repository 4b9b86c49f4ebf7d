package count

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words"
)

const (
	// The last byte of a long word's key is isLong plus how many of the other bytes are real, or else hasMore.
	isLong, hasMore = 32, isLong + maxShort + 1

	// sortScratch is the most entries that are distributed by copying, which is
	// quicker than in place.
	sortScratch = 1 << 15
	// fewEntries is the most entries that are sorted by comparing them: as many
	// as a uint64 has bits.
	fewEntries = 64
	// Sorted words are given out drainStep at a time, while those of a later step are fetched. A CPU drops prefetches that come in larger bursts.
	drainStep = 8
)

// entry represents a word in the sort. A short word's entry is its slot, so the sort never has to look elsewhere for it.
// A long word's entry has its length and its offset in place of the count, and its next maxShort bytes as the key. Keys sort as their words do.
type entry = shortSlot

// half returns the first or the last eight bytes of the key, as a number that sorts as they do.
func (e *entry) half(which int) uint64 { return binary.BigEndian.Uint64(e.key[which&1*8:]) }

// setKey takes what is left of a long word. At least 16 bytes of it must be readable.
func (e *entry) setKey(rest []byte) {
	shape, start := &keyShapes[min(len(rest), maxShort)], rest[:len(e.key)]
	binary.LittleEndian.PutUint64(e.key[:], binary.LittleEndian.Uint64(start)&shape.lowMask)
	binary.LittleEndian.PutUint64(e.key[8:], binary.LittleEndian.Uint64(start[8:])&shape.highMask|uint64(min(isLong+len(rest), hasMore))<<56)
}

// sorter is a radix sort, most significant bits first. It reads a word only as
// far as another shares it, so its time is at worst linear in the words' bytes.
// It sorts only as far as it is asked to, so that words can be given out while they are still in the cache.
type sorter struct {
	arena   []byte
	entries []entry
	scratch []entry
	// pending is the buckets still to be sorted, with the first on top.
	pending []bucket
}

// bucket is a range of entries whose words share their first depth bytes. Their keys start there.
type bucket struct {
	start, end uint32
	depth      int32
}

func (s *sorter) read(e *entry) (word []byte, count uint64) {
	if tag := e.key[maxShort]; tag < isLong {
		return e.key[:tag-1], e.count
	}
	return s.longWord(e), binary.NativeEndian.Uint64(s.arena[uint32(e.count):])
}

func (s *sorter) longWord(e *entry) []byte { return s.arena[uint32(e.count)+countSize:][:e.count>>32] }

// sortUpTo puts at least the first n entries in their final places.
func (s *sorter) sortUpTo(n int) {
	for len(s.pending) > 0 && int(s.pending[len(s.pending)-1].start) < n {
		b := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		if entries := s.entries[b.start:b.end]; len(entries) <= fewEntries {
			s.sortFew(entries, b.depth)
		} else {
			half, differing := s.skipShared(entries, &b.depth)
			s.split(b, half, differing)
		}
	}
}

// skipShared moves the keys of two or more entries along their words until the keys differ, and
// updates their depth. It returns the first half of the keys that differs, and the bits in which it does.
func (s *sorter) skipShared(entries []entry, depth *int32) (half int, differing uint64) {
	for start := *depth; ; {
		var inFirst, inLast uint64
		first, last := entries[0].low(), entries[0].high()
		for i := range entries {
			inFirst, inLast = inFirst|(entries[i].low()^first), inLast|(entries[i].high()^last)
		}
		if inFirst != 0 {
			return 0, bits.ReverseBytes64(inFirst)
		} else if inLast != 0 {
			return 1, bits.ReverseBytes64(inLast)
		}
		// Only long words can have the same key.
		if *depth += maxShort; *depth-start > maxShort {
			// The look-ahead is limited to a multiple of the bytes shared so far, which keeps the time linear.
			*depth += s.sharedBytes(entries, *depth, 8*(*depth-start))
		}
		for i := range entries {
			entries[i].setKey(s.longWord(&entries[i])[*depth:])
		}
	}
}

// sharedBytes returns how many bytes from depth on all the words have in common, up to limit.
func (s *sorter) sharedBytes(entries []entry, depth, limit int32) int32 {
	shared := s.longWord(&entries[0])[depth:]
	shared = shared[:min(len(shared), int(limit))]
	for i := 1; i < len(entries) && len(shared) > 0; i++ {
		shared = shared[:words.SharedPrefix(shared, s.longWord(&entries[i])[depth:])]
	}
	return int32(len(shared))
}

// prefetch starts to fetch the records of the long words among the drainStep entries from some index on.
func (s *sorter) prefetch(from int) {
	var offsets [drainStep]uint32
	var longs uint32
	for i := from; i < min(from+drainStep, len(s.entries)); i++ {
		offsets[longs%drainStep] = uint32(s.entries[i].count)
		longs += uint32(s.entries[i].key[maxShort] / isLong)
	}
	prefetch(s.arena, offsets[:longs], longReach)
}

// sortFew sorts at most fewEntries. Each recursion has fewer entries, which limits its depth.
func (s *sorter) sortFew(entries []entry, depth int32) {
	if len(entries) < 2 {
		return
	}
	half, _ := s.skipShared(entries, &depth)
	// Bit i of ties is set if entries i and i+1 have the same half.
	for ties := sortKeys(entries, s.scratch, half); ties != 0; {
		from := bits.TrailingZeros64(ties)
		s.sortFew(entries[from:][:1+bits.TrailingZeros64(^(ties>>from))], depth)
		ties &= ties + ties&-ties // clears the lowest run of bits
	}
}

// sortKeysGeneric sorts at most fewEntries by one half of their keys, and returns a bit for each that ties with the next.
func sortKeysGeneric(entries []entry, half int) (ties uint64) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for key := e.half(half); at > 0 && entries[at-1].half(half) > key; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
	return tiesOf(entries, half)
}

func tiesOf(sorted []entry, half int) (ties uint64) {
	for i := len(sorted) - 1; i > 0; i-- {
		ties *= 2
		if sorted[i].half(half) == sorted[i-1].half(half) {
			ties++
		}
	}
	return ties
}

// split divides a bucket by the top eight of the bits in which one half of its keys differs.
func (s *sorter) split(b bucket, half int, differing uint64) {
	entries, shift := s.entries[b.start:b.end], uint(max(bits.Len64(differing)-8, 0))&63
	var next, ends [256]uint32
	for i := range entries {
		ends[byte(entries[i].half(half)>>shift)]++
	}
	// Digits that are not used are skipped without a branch.
	first := len(s.pending)
	pending := slices.Grow(s.pending, len(ends)+1)[:first+len(ends)+1]
	lowest := int(byte((entries[0].half(half) &^ differing) >> shift))
	top, end := first, uint32(len(entries))
	for digit := lowest | int(differing>>shift); digit >= lowest; digit-- {
		size := ends[byte(digit)]
		next[byte(digit)], ends[byte(digit)] = end-size, end
		pending[top] = bucket{b.start + end - size, b.start + end, b.depth}
		top += int(-uint64(size) >> 63)
		end -= size
	}
	s.pending = pending[:top]

	if len(entries) > len(s.scratch) {
		distributeInPlace(entries, half, shift, &next, &ends)
		return
	}
	scratch := s.scratch[:copy(s.scratch, entries)]
	for i := range scratch {
		digit := byte(scratch[i].half(half) >> shift)
		at := next[digit]
		next[digit]++
		entries[at] = scratch[i]
	}
}

// distributeInPlace sweeps over the entries not yet placed, swapping each to
// its bucket. Unlike following cycles, no swap waits for the one before.
func distributeInPlace(entries []entry, half int, shift uint, next, ends *[256]uint32) {
	for *next != *ends {
		for bucket, end := range ends {
			for i := next[bucket]; i < end; i++ {
				digit := byte(entries[i].half(half) >> (shift & 63))
				at := next[digit]
				next[digit]++
				entries[i], entries[at] = entries[at], entries[i]
			}
		}
	}
}
