package count

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words"
)

const (
	entrySize = 16
	// inSlot is set in an entry's size if the word is in a short slot, not in the arena.
	inSlot = 1 << 31
	// keyBytes is how many bytes of its word an entry holds at a time.
	keyBytes = 7
	// hasMore is the last byte of a key whose word has more bytes.
	hasMore = keyBytes + 1
	// sortScratch is the most entries that are distributed by copying, which is
	// quicker than in place.
	sortScratch = 1 << 16
	// fewEntries is the most entries that are sorted by comparing them: as many
	// as a uint64 has bits.
	fewEntries = 64
	// fitsCache is the most entries whose words stay in the cache while they are sorted.
	fitsCache = 2048
	// fetchAhead is how many words are fetched from memory together.
	fetchAhead = 64
)

// entry represents a word in the sort.
type entry struct {
	// key is the next keyBytes of the word, big-endian and filled with zeros,
	// followed by how many of those bytes are real, or by hasMore. Keys sort as their words do.
	key    uint64
	offset uint32 // where the word's count is; the word follows it
	size   uint32
}

func (e entry) length() int { return int(e.size &^ inSlot) }

// sorter is a radix sort, most significant bits first. It reads a word only as
// far as another shares it, so its time is at worst linear in the words' bytes.
// It yields words as soon as they are in place, while they are still in the cache.
type sorter struct {
	storage [2][]byte // the arena and the short slots
	entries []entry
	scratch []entry
	// pending is the buckets still to be sorted, with the first on top.
	pending []bucket
	// fetched is how many entries have had their words prefetched.
	fetched int
}

// bucket is a range of entries whose words share their first depth bytes. Their keys start there.
type bucket struct {
	start, end uint32
	depth      int32
}

// record returns the bytes that start with an entry's count and word.
func (s *sorter) record(e entry) []byte { return s.storage[e.size/inSlot][e.offset:] }

func (s *sorter) word(e entry) []byte { return s.record(e)[countSize:][:e.length()] }

// next returns the entries that come next in order, or nil at the end.
func (s *sorter) next() []entry {
	for len(s.pending) > 0 {
		b := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		entries := s.entries[b.start:b.end]
		if len(entries) <= fitsCache && s.fetched < int(b.end)+fetchAhead/2 {
			from := max(s.fetched, int(b.start))
			s.fetched = min(int(b.end)+fetchAhead, len(s.entries))
			s.prefetch(s.entries[from:s.fetched])
		}
		if len(entries) <= fewEntries {
			s.sortFew(entries, b.depth)
			return entries
		}
		if len(entries) > fitsCache {
			s.fetched = int(b.start)
		}
		var differing uint64
		differing, b.depth = s.skipShared(entries, b.depth)
		s.split(b, differing)
	}
	return nil
}

// skipShared moves the keys of two or more entries along their words until the keys
// differ. It returns the bits in which they differ, and the keys' new depth.
func (s *sorter) skipShared(entries []entry, depth int32) (uint64, int32) {
	for start := depth; ; {
		var differing uint64
		first := entries[0].key
		for i := range entries {
			differing |= entries[i].key ^ first
		}
		if differing != 0 {
			return differing, depth
		}
		if depth += keyBytes; depth-start > keyBytes {
			// The look-ahead is limited to a multiple of the bytes shared so far, which keeps the time linear.
			depth += s.sharedBytes(entries, depth, 8*(depth-start))
		}
		s.loadKeys(entries, depth)
	}
}

// sharedBytes returns how many bytes from depth on all the words have in common, up to limit.
func (s *sorter) sharedBytes(entries []entry, depth, limit int32) int32 {
	shared := s.word(entries[0])[depth:]
	shared = shared[:min(len(shared), int(limit))]
	for i := 1; i < len(entries) && len(shared) > 0; i++ {
		shared = shared[:words.SharedPrefix(shared, s.word(entries[i])[depth:])]
	}
	return int32(len(shared))
}

// prefetch starts to fetch the entries' records.
func (s *sorter) prefetch(entries []entry) {
	var offsets [2][fetchAhead]uint32
	for some := range slices.Chunk(entries, fetchAhead) {
		var inSlots uint32
		for i, e := range some {
			offsets[0][(uint32(i)-inSlots)%fetchAhead] = e.offset
			offsets[1][inSlots%fetchAhead] = e.offset
			inSlots += e.size / inSlot
		}
		prefetch(s.storage[0], offsets[0][:len(some)-int(inSlots)], longReach)
		prefetch(s.storage[1], offsets[1][:inSlots], shortSlotSize-1)
	}
}

func (s *sorter) loadKeys(entries []entry, depth int32) {
	for i := range entries {
		e := &entries[i]
		e.key = keyOf(s.record(*e)[countSize+depth:], e.length()-int(depth))
	}
}

// keyOf returns the key of a word of length bytes. At least eight bytes of the slice must be readable.
func keyOf(word []byte, length int) uint64 {
	return binary.BigEndian.Uint64(word)&^(^uint64(0)>>(8*min(length, keyBytes)&63)) | uint64(min(length, hasMore))
}

// sortFew sorts at most fewEntries. Each recursion has fewer entries, which limits its depth.
func (s *sorter) sortFew(entries []entry, depth int32) {
	if len(entries) < 2 {
		return
	}
	_, depth = s.skipShared(entries, depth)
	// Bit i of ties is set if entries i and i+1 have the same key.
	for ties := sortKeys(entries, s.scratch); ties != 0; {
		from := bits.TrailingZeros64(ties)
		tied := entries[from:][:1+bits.TrailingZeros64(^(ties>>from))]
		ties &= ties + ties&-ties // clears the lowest run of bits
		s.loadKeys(tied, depth+keyBytes)
		s.sortFew(tied, depth+keyBytes)
	}
}

// sortKeysGeneric sorts at most fewEntries by key alone, and returns a bit for
// each that has the same key as the next.
func sortKeysGeneric(entries []entry) (ties uint64) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].key > e.key; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
	return tiesOf(entries)
}

func tiesOf(sorted []entry) (ties uint64) {
	for i := len(sorted) - 1; i > 0; i-- {
		ties *= 2
		if sorted[i].key == sorted[i-1].key {
			ties++
		}
	}
	return ties
}

// split divides a bucket by the top eight of the bits in which its keys differ.
func (s *sorter) split(b bucket, differing uint64) {
	entries, shift := s.entries[b.start:b.end], uint(max(bits.Len64(differing)-8, 0))&63
	var next, ends [256]uint32
	for i := range entries {
		ends[byte(entries[i].key>>shift)]++
	}
	// Digits that are not used are skipped without a branch.
	first := len(s.pending)
	pending := slices.Grow(s.pending, len(ends)+1)[:first+len(ends)+1]
	lowest := int(byte((entries[0].key &^ differing) >> shift))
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
		distributeInPlace(entries, shift, &next, &ends)
		return
	}
	for _, e := range s.scratch[:copy(s.scratch, entries)] {
		digit := byte(e.key >> shift)
		entries[next[digit]] = e
		next[digit]++
	}
}

// distributeInPlace sweeps over the entries not yet placed, swapping each to
// its bucket. Unlike following cycles, no swap waits for the one before.
func distributeInPlace(entries []entry, shift uint, next, ends *[256]uint32) {
	for *next != *ends {
		for bucket, end := range ends {
			for i := next[bucket]; i < end; i++ {
				digit := byte(entries[i].key >> (shift & 63))
				at := next[digit]
				next[digit]++
				entries[i], entries[at] = entries[at], entries[i]
			}
		}
	}
}
