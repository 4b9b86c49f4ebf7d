package planner

import "github.com/wordmill/wordmill/internal/job"

// unrepeatedCost is what sorting and merging add to the work for one byte of text if no n-gram in it repeats.
const unrepeatedCost Work = 6

// SecondPassPays reports whether the input is so cheap to read and to cut into words that doing it
// twice costs less than counting all its n-grams, and adds at most 30% if no n-gram can be left out.
func (l *Listing) SecondPassPays(counting job.Counting) bool {
	if counting.Regex != "" {
		return false // Some expressions cost ten times the estimate.
	}
	whole := l.Work(counting)
	counting.NGram, counting.ShortestNGram = 0, 0
	pass := l.Work(counting)
	return 2*pass < whole && 10*pass <= 3*(whole+unrepeatedCost*Work(l.TextBytes()))
}
