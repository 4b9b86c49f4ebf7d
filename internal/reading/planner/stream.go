package planner

import (
	"math"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
)

// A stream, such as a gzip file or a tar archive, can be read only from its start. Tasks can still
// share one, if each reads and drops all that comes before its own piece. That repeats some work, so
// it is done only for a file that would otherwise keep one task busy long after the others.
const (
	// minStreamShares is the least weight of a stream that is cut, as a multiple of one split's.
	minStreamShares = 1.15
	// minStreamGain is the part of its time that a stream must save by each further piece.
	minStreamGain = 0.1
)

// streamPieces returns the ends of a stream's pieces, and the weight of each. Later pieces are shorter, because they have more to drop.
func (p *packer) streamPieces(file job.File, k format.Kind) (ends []int64, weight Work) {
	whole := float64(Work(file.Size) * p.byteCost(k))
	// dropped is what it costs to drop a byte, as a part of what it costs to count it.
	dropped := float64(k.LikelySize(1)) * droppingCost(k) / float64(p.byteCost(k))
	// If each piece has the weight w, the first n of them reach this part of the file, times w/whole.
	reach := func(n int) float64 { return (1 - math.Pow(1-dropped, float64(n))) / dropped }

	pieces := 1
	for pieces < p.slots() && whole/reach(pieces) > minStreamShares*float64(p.share) && reach(pieces)/reach(pieces+1) < 1-minStreamGain {
		pieces++
	}
	for n := 1; n < pieces; n++ {
		ends = append(ends, int64(float64(file.Size)*reach(n)/reach(pieces)))
	}
	return append(ends, file.Size), Work(whole / reach(pieces))
}

// slots is the number of the job's map tasks that can run at once.
func (p *packer) slots() int {
	switch {
	case p.planned == 0:
		return len(p.open) // That is one if the user chose the split size.
	case p.layout.Slots > 0:
		return min(p.layout.Slots, int(p.planned))
	default:
		return int(p.planned)
	}
}

// addStream gives each piece of a stream to a split of its own.
func (p *packer) addStream(file job.File, ends []int64, weight Work) bool {
	start := int64(0)
	for _, end := range slices.Compact(ends) {
		if end == 0 {
			continue
		}
		if s := &p.open[0]; p.planned > 0 && len(s.split) > 0 && !p.close(s) {
			return false
		}
		p.current, p.stripeLeft = p.lightest(), 0
		if !p.place(job.Piece{File: file, Start: start, End: end}, weight) {
			return false
		}
		start = end
	}
	return true
}
