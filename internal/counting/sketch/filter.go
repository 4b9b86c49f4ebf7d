package sketch

import (
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

// Filter passes the words that may be in a job's result. It is not safe for concurrent use.
type Filter struct {
	hasher  hasher
	passing []byte
	buckets []uint32
}

// FilterMemory returns the most bytes that a job's Filter holds.
func FilterMemory(sketching job.Sketching) int64 { return int64(sketching.Width / 8) }

// WriteFilter stores the Filter of a Sketch into which all the sketches of a job have been merged. Only Close may follow it.
func (s *Sketch) WriteFilter(w io.Writer) (shuffle.Section, error) {
	top, err := s.candidates.drainTop(s.ctx, ignoreWord)
	if err != nil {
		return shuffle.Section{}, err
	}
	floor := s.writing.MinCount
	if rank := rankOfFloor(s.writing); 0 < rank && rank <= len(top.Counts) {
		floor = max(floor, top.Counts[rank-1])
	}
	e := encoder{to: w, pending: make([]byte, len(s.counters)/8)}
	for i := range e.pending {
		var passing byte
		for bit, counter := range (*[8]uint32)(s.counters[8*i:]) {
			// A word that only ties with the floor passes too, because the order of bytes may put it in the result.
			_, isBelow := bits.Sub64(uint64(counter), min(floor, saturated), 0)
			passing |= byte(1-isBelow) << bit
		}
		e.pending[i] = passing
	}
	err = e.flush()
	return e.section, err
}

// ReadFilter reads and checks what WriteFilter wrote.
func ReadFilter(r io.Reader, section shuffle.Section, seed uint64) (*Filter, error) {
	stored, err := io.ReadAll(io.LimitReader(r, job.MaxSketchWidth/8))
	if err != nil {
		return nil, err
	}
	if bits.OnesCount(uint(len(stored))) != 1 || crc32.ChecksumIEEE(stored) != section.Checksum {
		return nil, errDamaged
	}
	return &Filter{hasher: newHasher(seed, 8*len(stored)), passing: stored}, nil
}

// Before returns a Sink that hands sink only the words that pass.
func (f *Filter) Before(sink words.Sink) words.Sink {
	return func(batch words.Batch) error {
		f.buckets = f.hasher.buckets(f.buckets, batch)
		passing, passed := f.passing, 0
		for i, bucket := range f.buckets {
			batch.Positions[passed] = batch.Positions[i]
			if batch.Counts != nil {
				batch.Counts[passed] = batch.Counts[i]
			}
			passed += int(passing[bucket/8] >> (bucket % 8) & 1)
		}
		if batch.Positions = batch.Positions[:passed]; batch.Counts != nil {
			batch.Counts = batch.Counts[:passed]
		}
		return sink(batch)
	}
}
