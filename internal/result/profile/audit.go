package profile

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/audit"
	"github.com/wordmill/wordmill/internal/support/bitmap"
)

const (
	// maxCardGroups is how many groups a Card keeps, and maxLeaks how many items Leaks does.
	maxCardGroups, maxLeaks = 100, 50
	// leakBytes is about how much of an item's text is kept, and leakContext how many words of that may come before the first match.
	leakBytes, leakContext = 1200, 20
)

// Card describes the documents of a job with statistics.
type Card struct {
	// Groups has those with the most words first.
	Groups []audit.Stats `json:"groups"`
	// Documents is the sum of all groups.
	Documents uint64 `json:"documents"`
	// Lengths says how many documents have no words, then 1, then 2 or 3, then 4 to 7, and so on.
	Lengths []uint64 `json:"lengths"`
}

// AddLength counts in some documents of one length.
func (c *Card) AddLength(length, documents uint64) {
	bin := bits.Len64(length)
	c.Lengths = append(c.Lengths, make([]uint64, max(bin+1-len(c.Lengths), 0))...)
	c.Lengths[bin] += documents
}

// AddGroup takes the groups in order of their names.
func (c *Card) AddGroup(s audit.Stats) {
	c.Documents += s.Documents
	c.Groups = insertRanked(c.Groups, maxCardGroups, func(other audit.Stats) bool { return s.Words > other.Words }, func() audit.Stats { return s })
}

// insertRanked puts a new element before the first that it beats, and keeps at most limit.
func insertRanked[T any](ranked []T, limit int, beats func(T) bool, element func() T) []T {
	if len(ranked) == limit && !beats(ranked[limit-1]) {
		return ranked
	}
	at := slices.IndexFunc(ranked, beats)
	if at < 0 {
		at = len(ranked)
	}
	return slices.Insert(ranked[:min(len(ranked), limit-1)], at, element())
}

// Leaks describes the items of a benchmark that a corpus overlaps.
type Leaks struct {
	// Worst has those with the highest coverage first.
	Worst []Leak `json:"worst"`
	// MostNGrams is how many items have at least 70% of their n-grams found, and MostInOne how many have over half of their words in one document.
	MostNGrams int `json:"most_ngrams"`
	MostInOne  int `json:"most_in_one"`
}

// Leak is an item with some of its words.
type Leak struct {
	audit.Overlap
	Text []Stretch `json:"text"`
}

// Stretch is some words in a row that are all matched, or of which none is.
type Stretch struct {
	Words   string `json:"words"`
	Matched bool   `json:"matched,omitempty"`
}

// Add takes an item that was hit.
func (l *Leaks) Add(o audit.Overlap, words iter.Seq[[]byte], covered bitmap.Bitmap) {
	if 10*o.Found >= 7*o.NGrams {
		l.MostNGrams++
	}
	if o.DocumentCoverage > 0.5 {
		l.MostInOne++
	}
	l.Worst = insertRanked(l.Worst, maxLeaks, func(other Leak) bool {
		return cmp.Or(cmp.Compare(o.Coverage, other.Coverage), cmp.Compare(o.DocumentCoverage, other.DocumentCoverage), cmp.Compare(o.Found, other.Found)) > 0
	}, func() Leak { return Leak{o, stretches(slices.Collect(words), covered)} })
}

// stretches keeps the words from shortly before the first match on, as far as there is room.
func stretches(words [][]byte, covered bitmap.Bitmap) (text []Stretch) {
	first := 0
	for !covered.Has(uint32(first)) {
		first++
	}
	if first = max(first-leakContext, 0); first > 0 {
		text = append(text, Stretch{Words: "…"})
	}
	for at, room := first, leakBytes; at < len(words); at++ {
		if room <= 0 {
			return append(text, Stretch{Words: "…"})
		}
		word, matched := strings.ToValidUTF8(string(words[at][:min(len(words[at]), room)]), ""), covered.Has(uint32(at))
		if room -= len(words[at]) + 1; len(text) > 0 && text[len(text)-1].Matched == matched {
			text[len(text)-1].Words += " " + word
		} else {
			text = append(text, Stretch{word, matched})
		}
	}
	return text
}
