package words

import (
	"errors"
	"math/bits"
)

// MaxNGram is the most words in an n-gram.
const MaxNGram = 32

// joinedSize is small enough to keep the joined words in the first-level cache.
const joinedSize = 8 << 10

var errLongNGram = errors.New("an n-gram is longer than 16 MiB: check that the input is text, and that its words are separated as the tokenizer expects")

// ngramFinder is the sequencer of n-grams.
type ngramFinder struct {
	shortest, longest uint
	leftOut           wordFilter
	sink              Sink

	joined []byte
	grams  []Position
	// run counts the words since the last interruption or stop word. The latest are
	// in joined, and starts says where, by their numbers in the run.
	run    uint
	starts [MaxNGram]uint32
}

func newNGramFinder(shortest, longest int, leftOut wordFilter, sink Sink) *ngramFinder {
	return &ngramFinder{
		shortest: uint(shortest), longest: uint(longest), leftOut: leftOut, sink: sink,
		joined: make([]byte, 0, joinedSize+Padding), grams: make([]Position, 0, joinedSize/2),
	}
}

func (s *ngramFinder) interrupt() { s.run = 0 }

// add takes an empty word as an interruption.
func (s *ngramFinder) add(batch Batch) error {
	if len(batch.Positions) == 0 {
		return s.handOn()
	}
	if !s.leftOut.isEmpty() {
		for i, pos := range batch.Positions {
			if s.leftOut.has(batch.Text[pos.Start:pos.End]) {
				batch.Positions[i].End = pos.Start
			}
		}
	}
	text, positions := batch.Text[:len(batch.Text)+Padding], batch.Positions
	for {
		if positions = positions[s.join(text, positions):]; len(positions) == 0 {
			return nil
		}
		if err := s.makeRoom(positions[0].length()); err != nil {
			return err
		}
	}
}

// join takes words until joined or grams is full, and returns how many it took. Where
// a line ends cannot be predicted, so it writes an n-gram for every word and keeps only the whole ones.
func (s *ngramFinder) join(text []byte, positions []Position) int {
	// One move of this size copies nearly every word. A call of copy would branch on the length.
	const wordMove = 32
	joined, grams := s.joined[:cap(s.joined)], s.grams[:cap(s.grams)]
	end, found, run, taken := uint(len(s.joined)), uint(len(s.grams)), s.run, 0
	positions = positions[:min(uint(len(positions)), (uint(len(grams))-found)/(s.longest-s.shortest+1))]
	for ; taken < len(positions); taken++ {
		start, length := uint(positions[taken].Start), uint(positions[taken].End-positions[taken].Start)
		if end+length+1+Padding > uint(len(joined)) {
			break
		}
		if length > wordMove {
			copy(joined[end:], text[start:start+length])
		} else {
			word := [wordMove]byte(text[start : start+wordMove])
			*(*[wordMove]byte)(joined[end : end+wordMove]) = word
		}
		s.starts[run%MaxNGram] = uint32(end)
		end += length
		joined[end] = ' '
		run = (run + 1) & -isBelow(0, length)
		for n := s.longest; n >= s.shortest; n-- {
			grams[found] = Position{s.starts[(run-n)%MaxNGram], uint32(end)}
			found += isBelow(n-1, run)
		}
		end++
	}
	s.joined, s.grams, s.run = joined[:end], grams[:found], run
	return taken
}

// isBelow returns 1 if a is less than b, and else 0.
func isBelow(a, b uint) uint {
	_, borrow := bits.Sub(a, b, 0)
	return borrow
}

// makeRoom drops from joined all but the words that the next n-gram needs.
func (s *ngramFinder) makeRoom(wordLength int) error {
	if err := s.handOn(); err != nil {
		return err
	}
	from := uint32(len(s.joined))
	if kept := min(s.run, s.longest-1); kept > 0 {
		from = s.starts[(s.run-kept)%MaxNGram]
	}
	kept := s.joined[from:]
	length := len(kept) + wordLength
	if wordLength == 0 {
		s.run, kept, length = 0, nil, 0 // The interruption ends the n-grams that these words began.
	}
	if length > MaxLength {
		return errLongNGram
	}
	if size := 2 * length; min(size, MaxLength)+1+Padding > cap(s.joined) {
		if size *= 2; size > MaxLength/16 {
			size = MaxLength // growing in steps would leave too much garbage
		}
		s.joined = make([]byte, 0, size+1+Padding)
	}
	s.joined = append(s.joined[:0], kept...)
	for i := range s.starts {
		s.starts[i] -= from
	}
	return nil
}

func (s *ngramFinder) flush(bool) error { return s.handOn() }

func (s *ngramFinder) handOn() error {
	grams := s.grams
	s.grams = grams[:0]
	return s.sink(Batch{Text: s.joined, Positions: grams})
}
