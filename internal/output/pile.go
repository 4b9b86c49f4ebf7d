package output

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
)

// A record is a word that waits to be ranked, with little-endian numbers:
//
//	| count: 8 | length: 4 | word |
type record []byte

const recordHeader = 12

func appendRecord(to, word []byte, count uint64) []byte {
	to = binary.LittleEndian.AppendUint64(to, count)
	to = binary.LittleEndian.AppendUint32(to, uint32(len(word)))
	return append(to, word...)
}

func firstRecord(records []byte) record {
	return records[:recordHeader+binary.LittleEndian.Uint32(records[8:])]
}

func (r record) count() uint64 { return binary.LittleEndian.Uint64(r) }
func (r record) word() []byte  { return r[recordHeader:] }

// place is where a record is in a pile: its page times pageSize, plus its offset.
type place uint32

const (
	// pageSize holds several of the longest words that are not huge.
	pageSize  = 1 << 20
	placeSize = 4
	// maxPile keeps places within 32 bits, and a sort near the caches.
	maxPile = 1 << 30
	// commonCounts are sorted by distribution. Few words reach it in any text.
	commonCounts = 1 << 10
)

// pile holds records in the order in which they came. That is the order of their
// words, so ranking them is a stable sort by count, which compares no words.
type pile struct {
	memory int64
	// pages keeps emptied ones past its length, for reuse.
	pages  [][]byte
	length int
	order  []place
}

// add reports whether the record fits. An empty pile takes any.
func (p *pile) add(r record) bool {
	pages := len(p.pages)
	if pages == 0 || len(p.pages[pages-1])+len(r) > pageSize {
		pages++
	}
	if p.length > 0 && int64(pages)*pageSize+int64(p.length)*placeSize > min(p.memory, maxPile) {
		return false
	}
	if p.pages = slices.Grow(p.pages, pages-len(p.pages))[:pages]; p.pages[pages-1] == nil {
		p.pages[pages-1] = make([]byte, 0, pageSize)
	}
	p.pages[pages-1] = append(p.pages[pages-1], r...)
	p.length++
	return true
}

func (p *pile) at(where place) record { return firstRecord(p.pages[where/pageSize][where%pageSize:]) }

func recordsOf(pages [][]byte) iter.Seq2[place, record] {
	return func(yield func(place, record) bool) {
		for number, page := range pages {
			for offset := 0; offset < len(page); {
				r := firstRecord(page[offset:])
				if !yield(place(number*pageSize+offset), r) {
					return
				}
				offset += len(r)
			}
		}
	}
}

// rank lists the first places by falling count. The list is valid until the next call.
func (p *pile) rank(limit uint64) []place {
	// The counts that are not common share the first bucket.
	bucket := func(r record) uint64 { return commonCounts - min(r.count(), commonCounts) }
	var next [commonCounts + 1]int
	for _, r := range recordsOf(p.pages) {
		next[bucket(r)]++
	}
	start := 0
	for i, size := range next {
		next[i], start = start, start+size
	}
	p.order = slices.Grow(p.order[:0], p.length)[:p.length]
	for where, r := range recordsOf(p.pages) {
		p.order[next[bucket(r)]] = where
		next[bucket(r)]++
	}
	slices.SortFunc(p.order[:next[0]], func(a, b place) int {
		return cmp.Or(cmp.Compare(p.at(b).count(), p.at(a).count()), cmp.Compare(a, b))
	})
	return p.order[:min(uint64(p.length), limit)]
}

// keepUpTo drops the records that rank below the one at last.
func (p *pile) keepUpTo(last place) {
	least, pages := p.at(last).count(), slices.Clone(p.pages)
	p.empty()
	// No record moves forward, so none overwrites one that is yet to be read.
	for where, r := range recordsOf(pages) {
		if r.count() > least || r.count() == least && where <= last {
			p.add(r)
		}
	}
}

func (p *pile) empty() {
	for i, page := range p.pages {
		p.pages[i] = page[:0]
	}
	p.pages, p.length = p.pages[:0], 0
}
