package planner

import (
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
)

// Work is an estimate of CPU time. Its unit is the time to count one byte of plain
// text with the default settings, so 1 GiB is 2 to 4 seconds on one core.
type Work int64

// These are what a setting adds to the work for one byte of text. The tables of formats, compressions and tokenizers
// have the rest. All approximate the CPU times that docs/performance.md gives under "What a byte costs".
const (
	// nGramCost is for each word of an n-gram after the first.
	nGramCost Work = 2
	// extraStepCost is for finding phrases, or for counting by document or by file.
	extraStepCost Work = 1
	// mapperCost is a guess: about twice the cost of a short Python program that prints little.
	mapperCost Work = 60
)

// readingCost is the work of getting the text out of one stored byte of a file.
func readingCost(k format.Kind) Work { return Work(k.LikelySize(1) * k.ReadingCost()) }

// droppingCost is the work of passing over one byte of a stream's text. Even a tar archive that is not compressed has to be fetched.
func droppingCost(k format.Kind) float64 {
	// Dropped text is not handed on. Also, most text costs more to count than the repeated text that defines Work.
	const fetching, discount, parsing = 0.1, 0.5, 0.4
	if k.SharesRecords() {
		return parsing
	}
	return max(float64(k.Compression.Properties().Cost)-discount, fetching)
}

// countingCost is the work of counting one byte of text.
func countingCost(c job.Counting) Work {
	cost := 1 + Work(words.TokenizerOf(c).Cost)
	if c.Overlap == "" {
		cost += nGramCost * Work(max(c.NGram-1, 0))
	}
	if c.Phrases != "" || c.Overlap != "" || c.CountDocuments || c.ByFile {
		cost += extraStepCost
	}
	if c.Mapper != "" {
		cost += mapperCost
	}
	return cost
}

// openingCost is the work of opening a file.
func openingCost(at job.Location) Work {
	if at.IsS3() {
		return 64 << 10
	}
	return 2 << 10
}

// totals adds up what the cost of a listing depends on.
type totals struct {
	text             int64
	reading, opening Work
}

func (t *totals) add(file job.File, k format.Kind, sign int64) {
	t.text += sign * k.LikelySize(file.Size)
	t.reading += Work(sign*file.Size) * readingCost(k)
	t.opening += Work(sign) * openingCost(file.Location)
}

// TextBytes estimates the size of the whole input after decompression.
func (l *Listing) TextBytes() int64 { return l.totals.text }

// Work estimates the work of all the map tasks together.
func (l *Listing) Work() Work { return l.workOf(l.spec.Counting) }

func (l *Listing) workOf(counting job.Counting) Work {
	work := l.totals.reading + Work(l.totals.text)*countingCost(counting)
	if countsOpening(counting) {
		work += l.totals.opening
	}
	return work
}

// countsOpening is false for a mapper. Its real cost may be far above the guess, and
// the cost of opening must then not keep a small file from being shared out evenly.
func countsOpening(c job.Counting) bool { return c.Mapper == "" }
