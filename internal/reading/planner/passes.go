package planner

// unrepeatedCost is what sorting and merging add to the work for one byte of text if no n-gram in it repeats.
const unrepeatedCost Work = 6

// SecondPassPays reports whether the input is so cheap to read and to cut into words that doing it
// twice costs less than counting all its n-grams, and adds at most 30% if no n-gram can be left out.
func (l *Listing) SecondPassPays() bool {
	counting := l.spec.Counting
	if counting.Regex != "" {
		return false // Some expressions cost ten times the estimate.
	}
	whole := l.Work()
	if counting.NGram <= 1 {
		return 2*whole < unrepeatedCost*Work(l.TextBytes()) // Whole texts take next to no finding.
	}
	counting.NGram, counting.ShortestNGram = 0, 0
	pass := l.workOf(counting)
	return 2*pass < whole && 10*pass <= 3*(whole+unrepeatedCost*Work(l.TextBytes()))
}
