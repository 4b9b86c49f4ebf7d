package result

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
)

// An entry is a word that waits to be ranked, with little-endian numbers:
//
//	| count: 8 | length: 4 | word |
type entry []byte

const entryHeader = 12

func appendEntry(to, word []byte, count uint64) []byte {
	to = binary.LittleEndian.AppendUint64(to, count)
	to = binary.LittleEndian.AppendUint32(to, uint32(len(word)))
	return append(to, word...)
}

func firstEntry(entries []byte) entry {
	return entries[:entryHeader+binary.LittleEndian.Uint32(entries[8:])]
}

func (r entry) count() uint64 { return binary.LittleEndian.Uint64(r) }
func (r entry) word() []byte  { return r[entryHeader:] }

// address is where an entry is in a sortBuffer: its page number times pageSize, plus its offset.
type address uint32

const (
	// pageSize holds several of the longest words that are not huge.
	pageSize    = 1 << 20
	addressSize = 4
	// maxSortBuffer keeps addresses within 32 bits, and limits the cache misses of a sort.
	maxSortBuffer = 1 << 30
	// Counts below commonCounts are sorted by a counting sort. Few words in any text have a higher count.
	commonCounts = 1 << 10
	// fewEntries are sorted faster by comparing them, which matters when there are a million small groups.
	fewEntries = 32
)

// sortBuffer holds entries in the order in which they arrived. That is the order of their
// words, so ranking them is a stable sort by count, which compares no words.
type sortBuffer struct {
	memory int64
	// pages keeps emptied pages in its spare capacity, for reuse.
	pages  [][]byte
	length int
	order  []address
}

// add reports whether the entry fits. An empty buffer takes any entry.
func (s *sortBuffer) add(r entry) bool {
	pages := len(s.pages)
	if pages == 0 || len(s.pages[pages-1])+len(r) > pageSize {
		pages++
	}
	if s.length > 0 && int64(pages)*pageSize+int64(s.length)*addressSize > min(s.memory, maxSortBuffer) {
		return false
	}
	if s.pages = slices.Grow(s.pages, pages-len(s.pages))[:pages]; s.pages[pages-1] == nil {
		s.pages[pages-1] = make([]byte, 0, pageSize)
	}
	s.pages[pages-1] = append(s.pages[pages-1], r...)
	s.length++
	return true
}

func (s *sortBuffer) at(where address) entry {
	return firstEntry(s.pages[where/pageSize][where%pageSize:])
}

func entriesOf(pages [][]byte) iter.Seq2[address, entry] {
	return func(yield func(address, entry) bool) {
		for number, page := range pages {
			for offset := 0; offset < len(page); {
				r := firstEntry(page[offset:])
				if !yield(address(number*pageSize+offset), r) {
					return
				}
				offset += len(r)
			}
		}
	}
}

// rank returns the addresses of the first limit entries by descending count. The list is valid until the next call.
func (s *sortBuffer) rank(limit uint64) []address {
	byRank := func(a, b address) int {
		return cmp.Or(cmp.Compare(s.at(b).count(), s.at(a).count()), cmp.Compare(a, b))
	}
	if s.length < fewEntries {
		s.order = s.order[:0]
		for where := range entriesOf(s.pages) {
			s.order = append(s.order, where)
		}
		slices.SortFunc(s.order, byRank)
	} else {
		slices.SortFunc(s.sortCommonCounts(), byRank)
	}
	return s.order[:min(uint64(s.length), limit)]
}

// sortCommonCounts fills in order, and returns its start, which holds the higher counts and is not sorted yet.
func (s *sortBuffer) sortCommonCounts() []address {
	// The counts that are not common share the first bucket.
	bucket := func(r entry) uint64 { return commonCounts - min(r.count(), commonCounts) }
	var next [commonCounts + 1]int
	for _, r := range entriesOf(s.pages) {
		next[bucket(r)]++
	}
	start := 0
	for i, size := range next {
		next[i], start = start, start+size
	}
	s.order = slices.Grow(s.order[:0], s.length)[:s.length]
	for where, r := range entriesOf(s.pages) {
		s.order[next[bucket(r)]] = where
		next[bucket(r)]++
	}
	return s.order[:next[0]]
}

// keepUpTo drops the entries that rank below the one at last.
func (s *sortBuffer) keepUpTo(last address) {
	least, pages := s.at(last).count(), slices.Clone(s.pages)
	s.empty()
	// Entries only move toward the start, so none overwrites one that is still to be read.
	for where, r := range entriesOf(pages) {
		if r.count() > least || r.count() == least && where <= last {
			s.add(r)
		}
	}
}

func (s *sortBuffer) empty() {
	for i, page := range s.pages {
		s.pages[i] = page[:0]
	}
	s.pages, s.length = s.pages[:0], 0
}
