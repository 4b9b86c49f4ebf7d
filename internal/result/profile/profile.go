// Package profile describes a result in a size that does not depend on its
// vocabulary: the most frequent words, the largest groups, and the curve of rank
// against count. Corpus linguists call this a frequency profile. Reports and the dashboard draw it.
//
// Each reducer leaves a Tally of its partition in scratch. The task that publishes the
// job adds them up in a Sum, and stores the Profile in NATS. Every number in it is exact.
package profile

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

const (
	// MaxWords is how many of a job's most frequent words are kept.
	MaxWords = 1000
	// MaxGroupWords is how many are kept for one group. All groups together keep sharedGroupWords.
	MaxGroupWords    = 100
	sharedGroupWords = 900
	// MaxGroups is how many groups a profile has at most.
	MaxGroups = 60
	// listBytes bounds the JSON of the job's words, and that of all the groups' words. Long words make the lists shorter.
	listBytes = 64 << 10
)

// Profile is what is kept of a job's result. Its lists hold only words that the job wrote.
type Profile struct {
	// Words is in order of falling count.
	Words []job.WordCount `json:"words,omitempty"`
	// Groups has the largest first. MoreGroups says that the job has others too.
	Groups     []Group `json:"groups,omitempty"`
	MoreGroups bool    `json:"more_groups,omitempty"`
	// Curve is nil if the job did not count its whole vocabulary, or had more than MaxSpectrum different counts.
	Curve *Curve `json:"curve,omitempty"`
	Audit
}

// Audit is all that is kept of a job that describes documents. It has one of the two.
type Audit struct {
	Card  *Card  `json:"card,omitempty"`
	Leaks *Leaks `json:"leaks,omitempty"`
}

// Group is one group of a job that counts by a field or by file.
type Group struct {
	Name string `json:"name"`
	// Total is the sum of the group's counts, and Distinct is the number of its words.
	Total    uint64 `json:"total"`
	Distinct uint64 `json:"distinct"`
	// Words is in order of falling count, and does not repeat the group's name.
	Words []job.WordCount `json:"words,omitempty"`
}

// add counts in the same group's words from another batch or partition.
func (g *Group) add(other Group) {
	g.Total += other.Total
	g.Distinct += other.Distinct
	g.Words = job.KeepFirst(append(g.Words, other.Words...), MaxGroupWords)
}

// keepLargest sorts groups by falling total, and drops all but the first limit.
func keepLargest(groups []Group, limit int) []Group {
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Name, b.Name)) })
	return slices.Delete(groups, min(len(groups), limit), len(groups))
}

// fit keeps the first words that together take at most some bytes of JSON, and always the very first.
func fit(words []job.WordCount, bytes int) []job.WordCount {
	for i, word := range words {
		encoded, _ := json.Marshal(word) // Strings and numbers always encode.
		if bytes -= len(encoded); bytes < 0 && i > 0 {
			return words[:i]
		}
	}
	return words
}
