package result

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

// shownLength is how many bytes of a word, or of a group's name, are kept for display.
const shownLength = 120

// topList finds the most frequent of the words that it is given in byte order.
// It reuses its memory, so that a million small groups cost no allocations.
type topList struct {
	limit int
	// least is the count that a word needs. It starts at floor, and rises once there are limit
	// words. A later word that only ties with the last of those ranks below it.
	least, floor uint64
	candidates   []candidate
}

type candidate struct {
	group string
	word  []byte
	count uint64
}

func newTopList(limit int, minCount uint64) topList {
	floor := max(1, minCount)
	return topList{limit: limit, least: floor, floor: floor}
}

// add takes a word whose count is at least l.least.
func (l *topList) add(group string, word []byte, count uint64) {
	last := len(l.candidates)
	l.candidates = slices.Grow(l.candidates, 1)[:last+1]
	// One more byte than is shown tells that the word was cut.
	l.candidates[last] = candidate{group, append(l.candidates[last].word[:0], word[:min(len(word), shownLength+1)]...), count}
	if len(l.candidates) == 2*l.limit {
		l.trim()
		l.least = l.candidates[l.limit-1].count + 1
	}
}

func (l *topList) trim() {
	slices.SortFunc(l.candidates, func(a, b candidate) int {
		if a.count != b.count {
			return cmp.Compare(b.count, a.count)
		}
		return cmp.Or(strings.Compare(a.group, b.group), bytes.Compare(a.word, b.word))
	})
	l.candidates = l.candidates[:min(len(l.candidates), l.limit)]
}

func (l *topList) empty() { l.candidates, l.least = l.candidates[:0], l.floor }

func (l *topList) list() []job.WordCount {
	l.trim()
	words := make([]job.WordCount, len(l.candidates))
	for i, c := range l.candidates {
		words[i] = job.WordCount{Group: c.group, Word: string(c.word), Count: c.count}
		if len(c.word) > shownLength {
			words[i].Word = strings.ToValidUTF8(words[i].Word[:shownLength], "") + "…"
		}
	}
	return words
}

// shortName keeps both ends of a long name, since paths differ at the end. A digest keeps it apart from other names.
func shortName(name string) string {
	if len(name) <= shownLength {
		return name
	}
	const kept, digestBytes = shownLength / 3, 6
	digest := sha256.Sum256([]byte(name))
	return strings.ToValidUTF8(fmt.Sprintf("%s…%s (%x)", name[:kept], name[len(name)-kept:], digest[:digestBytes]), "")
}
