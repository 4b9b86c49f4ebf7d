package client

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/wordmill/wordmill/internal/job"
)

// sketching returns the first pass of a job whose splits are known, or the zero value if it would not gain from one.
func (p *Plan) sketching(spec job.Spec) job.Sketching {
	if !spec.Traits().CanPrune {
		return job.Sketching{}
	}
	sketch := p.request.Sketch
	if sketch.Width == 0 && p.SecondPassPays() {
		sketch = chooseSketch(spec, p.TextBytes())
	}
	if sketch.Width != 0 {
		sketch.Seed, sketch.SumTasks = rand.Uint64(), min(sketch.SumTasks, spec.MapTasks)
	}
	return sketch
}

// chooseSketch sizes the sketches of a job with so many bytes of text. It
// returns the zero value if they could not tell the job's result from its rare n-grams.
func chooseSketch(spec job.Spec, text int64) job.Sketching {
	const (
		// A job with less text is over in a fraction of a second anyway.
		leastText = 16 << 20
		// A bucket takes about a byte in scratch, so each split has at least this many bytes of text for one.
		splitBytesPerBucket = 16
		// A sketch of cachedWidth is quick, because it fits in the processor's caches.
		cachedWidth = 1 << 19
		// With fewer buckets for each of the top n-grams, too many rare ones would share a bucket with them.
		bucketsPerTop = 32
		bytesPerWord  = 8
		// One task adds up at most so many sketches, unless the job has more than the square of that.
		mostSummed = 32
	)
	if text < leastText {
		return job.Sketching{}
	}
	// The longer the n-grams, the rarer even the top ones, and the fewer must share a bucket.
	// This gives a bucket about 260 bytes of the job's text for 5-grams, and 32 for 10-grams.
	n := int64(spec.Counting.NGram)
	needed := (text >> 15) * n * n * n
	widest := min(text/int64(max(spec.MapTasks, 1))/splitBytesPerBucket, max(cachedWidth, needed), job.MaxSketchWidth)
	if widest < job.MinSketchWidth {
		return job.Sketching{}
	}
	sketch := job.Sketching{Width: 1 << (bits.Len64(uint64(widest)) - 1)}

	lengths := 1
	if shortest := spec.Counting.ShortestNGram; shortest > 0 {
		lengths += spec.Counting.NGram - shortest
	}
	// A floor helps only if it is well above the count of an average bucket.
	average := float64(text) / bytesPerWord * float64(lengths) / float64(sketch.Width)
	highMinimum := float64(spec.Writing.MinCount) >= average+3*math.Sqrt(average)+1
	if top := spec.Writing.Top; !highMinimum && (top == 0 || top > uint64(sketch.Width/bucketsPerTop)) {
		return job.Sketching{}
	}
	if spec.MapTasks > mostSummed {
		sketch.SumTasks = int(math.Ceil(math.Sqrt(float64(spec.MapTasks))))
	}
	return sketch
}
