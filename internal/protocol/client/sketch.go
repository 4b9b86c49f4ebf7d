package client

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/wordmill/wordmill/internal/job"
)

// sketching returns the first pass of a job whose splits are known, or the zero value if it would not gain from one.
func (p *Plan) sketching(spec job.Spec) job.Sketching {
	if !spec.Traits().CanPrune() {
		return job.Sketching{}
	}
	sketch := p.request.Sketch
	if sketch.Width == 0 && p.SecondPassPays() {
		sketch = chooseSketch(spec, amounts{p.TextBytes(), p.Documents(), p.WholeTexts()})
	}
	if sketch.Width != 0 {
		sketch.Seed, sketch.SumTasks = rand.Uint64(), min(sketch.SumTasks, spec.MapTasks)
	}
	return sketch
}

// amounts are the planner's estimates of the input. Zero stands for one that is not known.
type amounts struct{ bytes, documents, wholeTexts int64 }

// chooseSketch sizes the sketches of a job. It returns the zero value if they would be of no use.
func chooseSketch(spec job.Spec, text amounts) job.Sketching {
	// One task adds up at most so many sketches, unless the job has more than the square of that.
	const mostSummed = 32
	width := widthForNGrams
	if spec.Traits().CanPruneSingles {
		width = widthForSingles
	}
	sketch := job.Sketching{Width: width(spec, text)}
	if sketch.Width > 0 && spec.MapTasks > mostSummed {
		sketch.SumTasks = int(math.Ceil(math.Sqrt(float64(spec.MapTasks))))
	}
	return sketch
}

// widthUpTo returns the greatest width that is allowed and not above wanted, or zero if there is none.
func widthUpTo(wanted int64, spec job.Spec, text int64) int {
	// A bucket takes about a byte in scratch, so each split has at least this many bytes of text for one.
	const splitBytesPerBucket = 12
	widest := min(text/int64(max(spec.MapTasks, 1))/splitBytesPerBucket, wanted, job.MaxSketchWidth)
	if widest < job.MinSketchWidth {
		return 0
	}
	return 1 << (bits.Len64(uint64(widest)) - 1)
}

// widthForSingles gives most texts a bucket of their own.
func widthForSingles(spec job.Spec, text amounts) int {
	const bucketsPerText = 16
	if width := widthUpTo(bucketsPerText*text.wholeTexts, spec, text.bytes); int64(width) >= text.wholeTexts {
		return width
	}
	return 0
}

// widthForNGrams is zero if no sketch could tell the job's result from its rare n-grams.
func widthForNGrams(spec job.Spec, text amounts) int {
	const (
		// A sketch of cachedWidth is quick, because it fits in the processor's caches.
		cachedWidth = 1 << 19
		// With fewer buckets for each of the top n-grams, too many rare ones would share a bucket with them.
		bucketsPerTop = 32
		bytesPerWord  = 8
	)
	// The longer the n-grams, the rarer even the top ones, and the fewer must share a bucket.
	// This gives a bucket about 260 bytes of the job's text for 5-grams, and 32 for 10-grams.
	n := int64(spec.Counting.NGram)
	width := widthUpTo(max(cachedWidth, (text.bytes>>15)*n*n*n), spec, text.bytes)
	if width == 0 {
		return 0
	}
	lengths := 1
	if shortest := spec.Counting.ShortestNGram; shortest > 0 {
		lengths += spec.Counting.NGram - shortest
	}
	// A floor helps only if it is well above the count of an average bucket.
	average := float64(text.bytes) / bytesPerWord * float64(lengths) / float64(width)
	usefulFloor := average + 3*math.Sqrt(average) + 1
	highMinimum := float64(spec.Writing.MinCount) >= usefulFloor
	shortTop := spec.Writing.Top > 0 && spec.Writing.Top <= uint64(width/bucketsPerTop)
	// Even the top n-grams are in only some of the documents.
	fewDocuments := spec.Counting.CountDocuments && text.documents > 0 && float64(text.documents) < 4*usefulFloor
	if highMinimum || shortTop && !fewDocuments {
		return width
	}
	return 0
}
