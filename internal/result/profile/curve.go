package profile

import (
	"maps"
	"math/bits"
	"slices"
)

// MaxSpectrum is the most different counts that are kept in memory, which takes about
// 40 MB. Only a job of over 500 billion words can have more.
const MaxSpectrum = 1 << 20

// Spectrum holds the counts of counts: for each count above zero, how many words have it.
type Spectrum map[uint64]uint64

// Curve is rank against count for a whole vocabulary.
type Curve struct {
	// Steps is in order of rising rank. It leaves out the steps that a chart could not
	// tell from the one before, but it always has the first and the last.
	Steps []Step `json:"steps"`
	// Coverage has an entry for 50, 90 and 99 percent.
	Coverage []Coverage `json:"coverage"`
}

// Step is all the words that have one count.
type Step struct {
	Count uint64 `json:"count"`
	Words uint64 `json:"words"`
	// Rank is that of the last of these words, and Covered is the sum of all counts up to that rank.
	Rank    uint64 `json:"rank"`
	Covered uint64 `json:"covered"`
}

// Coverage is the least number of words whose counts add up to some percent of the total.
type Coverage struct {
	Percent uint64 `json:"percent"`
	Words   uint64 `json:"words"`
}

// stepFraction decides which steps are kept: those whose count or rank differs from that of the last kept
// step by one part in this many. Counts and ranks have 64 bits, so fewer than 2,000 steps are kept.
const stepFraction = 20

// Curve ranks the words of a spectrum.
func (s Spectrum) Curve() *Curve {
	var total uint64
	for count, words := range s {
		total += count * words
	}
	curve, percents := new(Curve), []uint64{50, 90, 99}
	var before, kept Step
	counts := slices.Sorted(maps.Keys(s))
	for i, count := range slices.Backward(counts) {
		step := Step{count, s[count], before.Rank + s[count], before.Covered + count*s[count]}
		for ; len(percents) > 0 && percentOf(total, percents[0]) <= step.Covered; percents = percents[1:] {
			missing := percentOf(total, percents[0]) - before.Covered
			curve.Coverage = append(curve.Coverage, Coverage{percents[0], before.Rank + (missing-1)/count + 1})
		}
		if i == 0 || step.Rank-kept.Rank > kept.Rank/stepFraction || kept.Count-count > kept.Count/stepFraction {
			curve.Steps, kept = append(curve.Steps, step), step
		}
		before = step
	}
	return curve
}

// percentOf rounds up. It works with 128 bits, since a total may need all of 64.
func percentOf(total, percent uint64) uint64 {
	high, low := bits.Mul64(total, percent)
	share, remainder := bits.Div64(high, low, 100)
	return share + min(remainder, 1)
}
