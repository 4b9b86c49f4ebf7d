// Package sketch finds out, in little memory, which words are too rare to be in a job's result.
//
// A Sketch bounds the count of every word from both sides. Each word is hashed to
// a bucket, whose counter is at least the word's count. Words that seem frequent are also
// counted as candidates, from some occurrence on, so a candidate's count is at most the true one.
// Both bounds still hold when sketches are added up.
//
// If K candidates have at least some count, so has the K-th word of the result.
// That count is the floor. A Filter passes only the words whose buckets reach the
// floor. It passes all occurrences of a word or none, so counting what it passes gives exact totals.
package sketch

import (
	"context"
	"math"
	"runtime"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

// saturated is the value of a counter that may stand for any higher count.
const saturated = math.MaxUint32

// Sketch holds the bounds for some words. It is not safe for concurrent use, and must be closed.
type Sketch struct {
	ctx     context.Context // it is stored because a words.Sink takes no context
	writing job.Writing
	hasher  hasher
	// counters lacks the candidates' counts for as long as the sketch is complete.
	counters   []uint32
	candidates candidates
	complete   bool
	words      uint64

	buckets  []uint32
	frequent []words.Position
}

// New returns an empty Sketch that holds at most memory bytes, and fails once ctx has ended. If the
// job's width takes more than half of the memory, the Sketch is narrower, which only loosens its bounds.
func New(ctx context.Context, spec job.Spec, memory int64) *Sketch {
	const counterSize = 4
	width := spec.Sketch.Width
	for width > 1 && int64(width)*counterSize > memory/2 {
		width /= 2
	}
	writing := spec.Writing
	if spec.Traits().CanPruneSingles {
		writing = job.Writing{MinCount: 2} // Each word that is left out is then one distinct word.
	}
	counters := make([]uint32, width)
	clear(counters) // A page that is read before it is written faults twice, and the second time stops every core.
	return &Sketch{
		ctx: ctx, writing: writing, hasher: newHasher(spec.Sketch.Seed, width), counters: counters,
		candidates: newCandidates(width, rankOfFloor(writing), memory-int64(width)*counterSize), complete: true,
	}
}

// rankOfFloor says which word's count is the floor, or is zero if only MinCount is.
func rankOfFloor(writing job.Writing) int {
	return int(min(writing.Top, job.MaxSketchWidth)) // No sketch keeps so many candidates.
}

// Words returns the number of words that Add has taken.
func (s *Sketch) Words() uint64 { return s.words }

// Complete reports whether the candidates are all the words, with their exact counts. A Sketch stays
// complete while it has seen few different words, so that a repetitive text need not be read again.
func (s *Sketch) Complete() bool { return s.complete }

// Close frees the Sketch's memory.
func (s *Sketch) Close() { s.candidates.table.Reset() }

// Add is a words.Sink for batches that have no Counts.
func (s *Sketch) Add(batch words.Batch) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	s.words += uint64(len(batch.Positions))
	if s.complete {
		taken, err := s.candidates.addUntilFull(batch)
		if err != nil || taken == len(batch.Positions) && !s.candidates.isCrowded() {
			return err
		}
		if err := s.endCompleteness(); err != nil {
			return err
		}
		batch.Positions = batch.Positions[taken:]
	}

	s.buckets = s.hasher.buckets(s.buckets, batch)
	counters := s.counters
	// A loop that only loads has the most cache misses under way at once.
	var loaded uint32
	for _, bucket := range s.buckets {
		loaded += counters[bucket]
	}
	runtime.KeepAlive(loaded)

	s.frequent = s.frequent[:0]
	threshold := s.threshold()
	for i, bucket := range s.buckets {
		count := uint64(counters[bucket]) + 1
		counters[bucket] = uint32(count - count>>32)
		if count > threshold {
			s.frequent = append(s.frequent, batch.Positions[i])
		}
	}
	batch.Positions = s.frequent
	return s.candidates.add(s.ctx, batch)
}

// threshold is the count that a bucket must exceed before its words become candidates.
func (s *Sketch) threshold() uint64 {
	if s.writing.Top == 0 {
		return saturated + 1
	}
	// Rare words alone seldom take a bucket three standard deviations above the mean.
	mean := float64(s.words) / float64(len(s.counters))
	return max(uint64(mean+3*math.Sqrt(mean))+1, s.candidates.highestDropped)
}

// endCompleteness enters the candidates in the counters, and keeps only the most frequent of them.
func (s *Sketch) endCompleteness() error {
	s.complete = false
	pending := words.Collector{Sink: s.addToCounters}
	add := func(word []byte, count uint64) error { return pending.AddCount(nil, word, count) }
	if err := s.candidates.trim(s.ctx, add); err != nil {
		return err
	}
	return pending.Flush()
}

func (s *Sketch) addToCounters(batch words.Batch) error {
	s.buckets = s.hasher.buckets(s.buckets, batch)
	for i, bucket := range s.buckets {
		s.raise(int(bucket), batch.Counts[i])
	}
	return nil
}

func (s *Sketch) raise(bucket int, by uint64) {
	s.counters[bucket] = uint32(min(uint64(s.counters[bucket])+min(by, saturated), saturated))
}
