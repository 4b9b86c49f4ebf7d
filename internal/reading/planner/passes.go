package planner

import (
	"context"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/panics"
)

const (
	// unrepeatedCost is what sorting and merging add to the work for one byte of text if no n-gram in it repeats.
	unrepeatedCost Work = 6
	// A job with less text than leastPruned is over in a fraction of a second anyway.
	leastPruned = 16 << 20
	// Whole texts that are shorter than leastPrunedText cost as much to find twice as to sort.
	leastPrunedText = 256
)

func (l *Listing) mayPrune() bool {
	// Some regular expressions cost ten times the estimate.
	return l.spec.Traits().CanPrune() && l.spec.Counting.Regex == "" && l.TextBytes() >= leastPruned
}

// sampleSizes looks into the first of the inspected files, or else into the first of all.
func (l *Listing) sampleSizes(ctx context.Context, files store.Store, inspected []job.File) {
	if !l.mayPrune() || l.sizes.Bytes > 0 {
		return
	}
	for first, err := range l.all() {
		file := first.File
		if len(inspected) > 0 {
			file = inspected[0]
		}
		if err == nil && file.Size > 0 {
			_ = panics.Catch(func() error { // The map task will meet the same fault, and report it.
				l.sizes = input.SampleSizes(ctx, l.spec, file, input.Opener(ctx, files, l.spec, file))
				return nil
			})
		}
		return
	}
}

// Documents estimates their number. It is zero if that is not known.
func (l *Listing) Documents() int64 {
	switch {
	case l.sizes.Bytes == 0:
		return 0
	case l.sizes.OfRecords || l.sizes.Documents > 1:
		return max(l.TextBytes()*l.sizes.Documents/l.sizes.Bytes, 1)
	}
	return l.Files
}

// WholeTexts estimates how many there are under --tokenizer none. It takes each line for a paragraph, and is zero if the number is not known.
func (l *Listing) WholeTexts() int64 {
	traits := l.spec.Traits()
	span := traits.TextSpan
	if l.sizes.OfRecords {
		span = traits.RecordSpan
	}
	if span == job.Document || l.sizes.Bytes == 0 {
		return l.Documents()
	}
	return int64(float64(l.TextBytes()) * float64(l.sizes.Lines) / float64(l.sizes.Bytes))
}

// SecondPassPays reports whether the input is so cheap to read and to cut into words that doing it
// twice costs less than counting all its n-grams, and adds at most 30% if no n-gram can be left out.
func (l *Listing) SecondPassPays() bool {
	if !l.mayPrune() {
		return false
	}
	counting, whole := l.spec.Counting, l.Work()
	if l.spec.Traits().CanPruneSingles {
		return 2*whole < unrepeatedCost*Work(l.TextBytes()) && l.WholeTexts()*leastPrunedText <= l.TextBytes()
	}
	counting.NGram, counting.ShortestNGram = 0, 0
	pass := l.workOf(counting)
	return 2*pass < whole && 10*pass <= 3*(whole+unrepeatedCost*Work(l.TextBytes()))
}
