package planner

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
)

const (
	// In one process, the splits take turns to receive a stripe, which is a stretch of the input. A stripe is
	// long enough to keep neighbouring words together, and short enough to even out the work.
	maxStripe       = 16 << 20
	stripesPerSplit = 8

	// maxSplitRecord bounds the memory that a split's list of pieces takes. Each piece
	// takes about pieceRecord bytes plus its name.
	maxSplitRecord = 8 << 20
	pieceRecord    = 96
)

// Splits cuts large files and packs small ones. There is at least one split.
func (l *Listing) Splits(layout Layout) iter.Seq2[job.Split, error] {
	return func(yield func(job.Split, error) bool) {
		p := l.newPacker(layout)
		tooMany := fmt.Errorf("the input needs more than %s map tasks: give a larger --split-size", humanize.Comma(job.MaxMapTasks))
		if Work(l.Bytes-l.unsplittableBytes)/p.size > job.MaxMapTasks {
			yield(nil, tooMany)
			return
		}
		p.emit = func(split job.Split) bool {
			if p.emitted++; p.emitted > job.MaxMapTasks {
				yield(nil, tooMany)
				return false
			}
			return yield(split, nil)
		}
		for file, err := range p.largestFirst() {
			if err != nil {
				yield(nil, err)
				return
			}
			if !p.add(file) {
				return
			}
		}
		p.finish()
	}
}

// largestFirst yields every file. It starts with the unsplittable ones that are larger than a
// stripe, from the largest down, so that the other files can even out the splits afterwards.
func (p *packer) largestFirst() iter.Seq2[job.File, error] {
	const mostSorted = 100_000
	l, stripe := p.listing, p.stripe
	weight := func(file job.File) Work { return Work(file.Size) * p.byteCost(l.identifier.Expect(file)) }
	isLarge := func(file job.File) bool {
		return l.identifier.Expect(file).Division(file) < format.InBlocks && weight(file) > stripe
	}
	return func(yield func(job.File, error) bool) {
		var large []job.File
		if l.unsplittableBytes > 0 {
			// An error is ignored here, because the second pass meets it again and reports it.
			for file, err := range l.all() {
				if err == nil && isLarge(file.File) && len(large) < mostSorted {
					large = append(large, file.File)
				}
			}
		}
		slices.SortStableFunc(large, func(a, b job.File) int { return cmp.Compare(weight(b), weight(a)) })
		for _, file := range large {
			if !yield(file, nil) {
				return
			}
		}
		alreadyYielded := len(large)
		for file, err := range l.all() {
			if err == nil && alreadyYielded > 0 && isLarge(file.File) {
				alreadyYielded--
			} else if !yield(file.File, err) {
				return
			}
		}
	}
}

// packer fills a few splits at once. Each stripe goes to the split that has the least work so far.
type packer struct {
	listing *Listing
	layout  Layout
	open    []openSplit
	// size is the weight at which a split is full, and stripe the weight of one stripe.
	size, stripe Work
	// share is the weight that each split is meant to reach.
	share Work
	// planned is the number of splits that a job on a cluster aims at, and left is the weight that is
	// not yet in a full split. They are unused if the user chose the size, or if the job runs in one process.
	planned int64
	left    Work
	emit    func(job.Split) bool
	emitted int64

	current    *openSplit
	stripeLeft Work
}

// openSplit is a split that is still being filled.
type openSplit struct {
	split  job.Split
	weight Work
	record int
}

func (l *Listing) newPacker(layout Layout) *packer {
	p := &packer{listing: l, layout: layout, open: make([]openSplit, 1)}
	work := max(l.Work(), 1)
	switch {
	case layout.SplitSize > 0:
		p.size = Work(layout.SplitSize)
	case l.spec.Embedded:
		splits := l.embeddedSplits()
		p.open = make([]openSplit, splits)
		p.size, p.stripe, p.share = 1<<62, 1<<62, divideUp(work, Work(splits))
		if splits > 1 {
			stripes := splits * max(stripesPerSplit, divideUp(l.TextBytes(), splits*maxStripe))
			p.stripe = divideUp(work, Work(stripes))
		}
		return p
	default:
		p.planned, p.left = l.clusterSplits(layout), work
		p.size = divideUp(work, Work(p.planned))
	}
	p.stripe, p.share = p.size, p.size
	return p
}

// byteCost is the weight of one stored byte. The user's --split-size measures text, and the planner's own sizes measure work.
func (p *packer) byteCost(k format.Kind) Work {
	if p.layout.SplitSize > 0 {
		return Work(k.LikelySize(1))
	}
	return readingCost(k) + Work(k.LikelySize(1))*countingCost(p.listing.spec.Counting)
}

func (p *packer) add(file job.File) bool {
	k := p.listing.identifier.Expect(file)
	byteCost, opening := p.byteCost(k), Work(0)
	if p.layout.SplitSize == 0 && countsOpening(p.listing.spec.Counting) {
		opening = openingCost(file.Location)
	}
	cut := k.Division(file)
	if cut == format.AsStream {
		if ends, weight := p.streamPieces(file, k); len(ends) > 1 {
			return p.addStream(file, ends, weight)
		}
	}
	// A small file stays whole, since each piece costs a request.
	weight := Work(file.Size) * byteCost
	whole := cut < format.InBlocks || weight <= p.stripe && k.LikelySize(file.Size) <= maxStripe
	// If most of such a file would not fit, it starts the next split. Otherwise files that are a
	// little smaller than a split would be packed in pairs, and half of the slots would stay idle.
	if s := &p.open[0]; whole && p.planned > 0 && len(s.split) > 0 && s.weight+weight/2 > p.size && !p.close(s) {
		return false
	}

	for start := int64(0); start < file.Size; opening = 0 {
		if p.stripeLeft <= 0 {
			p.current, p.stripeLeft = p.lightest(), p.stripe
		}
		piece := job.Piece{File: file, Start: start, End: file.Size}
		if !whole {
			room := p.stripeLeft
			if cut == format.InBlocks {
				// Blocks may be longer than stripes, and could then all fall to one split.
				room = max(room, min(p.share, p.size)-p.current.weight)
			}
			piece.End = min(file.Size, start+int64(divideUp(room, byteCost)))
		}
		if !p.place(piece, Work(piece.End-piece.Start)*byteCost+opening) {
			return false
		}
		start = piece.End
	}
	return true
}

// place adds a piece to the current split.
func (p *packer) place(piece job.Piece, weight Work) bool {
	s := p.current
	s.split = append(s.split, piece)
	s.weight += weight
	s.record += pieceRecord + len(piece.Location)
	p.stripeLeft -= weight
	return s.weight < p.size && s.record < maxSplitRecord || p.close(s)
}

// close emits a full split. Whole files make splits uneven, so the size of the
// next one is adjusted, within limits, to arrive at the planned number.
func (p *packer) close(s *openSplit) bool {
	full := *s
	*s, p.stripeLeft = openSplit{}, 0
	if toCome := p.planned - p.emitted - 1; toCome > 0 {
		p.left -= full.weight
		p.size = min(max(divideUp(p.left, Work(toCome)), divideUp(p.share*3, 4)), p.share*3/2)
		p.stripe = p.size
	}
	return p.emit(full.split)
}

func (p *packer) lightest() *openSplit {
	least := slices.MinFunc(p.open, func(a, b openSplit) int { return cmp.Compare(a.weight, b.weight) })
	return &p.open[slices.IndexFunc(p.open, func(s openSplit) bool { return s.weight == least.weight })]
}

func (p *packer) finish() {
	for _, s := range p.open {
		if (len(s.split) > 0 || p.emitted == 0) && !p.emit(s.split) {
			return
		}
	}
}

func divideUp[N ~int64](a, b N) N { return (a + b - 1) / b }
