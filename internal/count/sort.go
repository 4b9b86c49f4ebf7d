package count

import (
	"encoding/binary"
	"math/bits"
)

const (
	entrySize = 16
	// inSlot marks the size of a word that lies in a short slot, not the arena.
	inSlot = 1 << 31
	// keyBytes is how many bytes of its word an entry holds at a time.
	keyBytes = 7
	// goesOn is the last byte of a key whose word has more bytes.
	goesOn = keyBytes + 1
	// sortScratch is the most entries that are distributed by copying, which is
	// quicker than in place.
	sortScratch = 1 << 16
	// fewEntries is the most entries that are sorted by insertion.
	fewEntries = 32
	// fetchAhead is how many words are fetched from memory together.
	fetchAhead = 64
)

// entry stands for a word in the sort.
type entry struct {
	// key is the next keyBytes of the word, big-endian and filled with zeros,
	// then how many of them are real or goesOn. Keys order as their words do.
	key    uint64
	offset uint32 // of the word's count, which the word follows
	size   uint32
}

func (e entry) length() int { return int(e.size &^ inSlot) }

// sorter is a radix sort, most significant byte first. It reads a word only as
// far as another shares it, so its time is at worst linear in the words' bytes.
type sorter struct {
	homes   [2][]byte // the arena and the short slots
	scratch []entry
}

func (s *sorter) record(e entry) []byte { return s.homes[e.size/inSlot][e.offset:] }

// prefetch starts to fetch the bytes from skip to skip+reach of a few records.
func (s *sorter) prefetch(entries []entry, skip, reach int) {
	var offsets [2][fetchAhead]uint32
	var n [2]int
	for _, e := range entries {
		home := e.size / inSlot
		offsets[home][n[home]] = e.offset + uint32(skip)
		n[home]++
	}
	prefetch(s.homes[0], offsets[0][:n[0]], reach)
	prefetch(s.homes[1], offsets[1][:n[1]], min(reach, 16))
}

// partition orders entries by Partition, and returns the size of each.
func (s *sorter) partition(entries []entry, n int) []int {
	if n == 1 {
		return []int{len(entries)}
	}
	sizes := make([]int, n)
	for i, e := range entries {
		partition := Partition(s.record(e)[countSize:][:e.length()], n)
		entries[i].key = uint64(partition) << 8
		sizes[partition]++
	}
	s.sort(entries, 0)
	return sizes
}

// sortFrom sorts words whose first depth bytes are the same.
func (s *sorter) sortFrom(entries []entry, depth int) {
	if len(entries) > 1 {
		s.loadKeys(entries, depth)
		s.sort(entries, depth)
	}
}

func (s *sorter) loadKeys(entries []entry, depth int) {
	for i := range entries {
		e := &entries[i]
		left := min(e.length()-depth, goesOn)
		next := binary.BigEndian.Uint64(s.record(*e)[countSize+depth:])
		e.key = next&^(^uint64(0)>>(8*min(left, keyBytes)&63)) | uint64(left)
	}
}

// sort sorts entries whose keys start at depth. It loops on the largest bucket
// and recurses on the others, so the stack stays logarithmic.
func (s *sorter) sort(entries []entry, depth int) {
	for len(entries) > 1 {
		var differing uint64
		for i := range entries {
			differing |= entries[i].key ^ entries[0].key
		}
		switch {
		case differing == 0 && byte(entries[0].key) != goesOn:
			return
		case differing == 0:
			depth += keyBytes
			s.loadKeys(entries, depth)
		case len(entries) <= fewEntries:
			s.sortFew(entries, depth)
			return
		default:
			entries = s.sortAllButLargest(entries, depth, uint(max(bits.Len64(differing)-8, 0)))
		}
	}
}

// sortFew recurses on fewer entries each time, so at most fewEntries deep.
func (s *sorter) sortFew(entries []entry, depth int) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].key > e.key; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
	for from, to := 0, 1; to <= len(entries); to++ {
		if to == len(entries) || entries[to].key != entries[from].key {
			if to-from > 1 {
				s.sort(entries[from:to], depth)
			}
			from = to
		}
	}
}

// sortAllButLargest puts entries in buckets by the eight bits of their keys at
// shift, and sorts each bucket but the largest, which it returns.
func (s *sorter) sortAllButLargest(entries []entry, depth int, shift uint) (largest []entry) {
	shift &= 63
	var next, ends [256]uint32
	for i := range entries {
		ends[byte(entries[i].key>>shift)]++
	}
	var sum uint32
	for digit, size := range &ends {
		next[digit] = sum
		sum += size
		ends[digit] = sum
	}
	if len(entries) <= len(s.scratch) {
		for _, e := range s.scratch[:copy(s.scratch, entries)] {
			digit := byte(e.key >> shift)
			entries[next[digit]] = e
			next[digit]++
		}
	} else {
		distributeInPlace(entries, shift, &next, &ends)
	}

	var start uint32
	for _, end := range &ends {
		if end-start > 1 {
			bucket := entries[start:end]
			if len(bucket) > len(largest) {
				bucket, largest = largest, bucket
			}
			s.sort(bucket, depth)
		}
		start = end
	}
	return largest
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
