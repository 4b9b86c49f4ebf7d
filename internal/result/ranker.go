package result

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/support/spill"
)

const (
	// writerMemory is what a shuffle.Writer holds at most.
	writerMemory = 2 << 20
	// minRecordsToTrim is the smallest number of entries from which it is worth dropping those below the top.
	minRecordsToTrim = 4096
)

// Ranker sorts the words of one partition into a ranking, in bounded memory.
// Whenever its buffer is full, it spills the buffer to disk as a ranking. At the end
// it merges the spills. It must be closed.
//
// Groups arrive one after another, so each is ranked when it ends and added to the current spill.
type Ranker struct {
	layout Layout
	limit  uint64
	// prefix is that of the group whose words are in the buffer.
	prefix []byte
	// least is the count that a word needs. It rises once there are limit words. Words
	// arrive in order, so a later word that only ties with the last of those ranks below it.
	least  atomic.Uint64
	buffer sortBuffer
	key    []byte
	// rare is nil unless all words are kept in one ranking. It may then hold as much as the buffer.
	rare     *rareBlocks
	compress bool

	spillDir string
	file     *spill.File
	spiller  *shuffle.Writer
	spills   []shuffle.Source
}

// NewRanker returns a Ranker that holds at most memory bytes while it takes words. compress is for its run.
func NewRanker(layout Layout, memory int64, spillDir string, compress bool) *Ranker {
	r := &Ranker{layout: layout, limit: layout.limit(), buffer: sortBuffer{memory: memory - writerMemory}, spillDir: spillDir, compress: compress}
	if !layout.Grouped && layout.Top == 0 {
		r.rare, r.buffer.memory = new(rareBlocks), r.buffer.memory/2
	}
	r.least.Store(layout.MinCount)
	return r
}

type recordEncoder struct {
	batch
	least *atomic.Uint64
}

func (e *recordEncoder) Add(word []byte, count uint64) {
	if count >= e.least.Load() {
		e.encoded = appendEntry(e.encoded, word, count)
	}
}

// NewEncoder implements shuffle.Sink.
func (r *Ranker) NewEncoder() shuffle.Encoder {
	if r.rare != nil {
		return newRareEncoder(&recordEncoder{least: &r.least}, r.compress)
	}
	if !r.layout.Grouped {
		return &recordEncoder{least: &r.least}
	}
	// An encoder works ahead, in groups for which least does not hold.
	encoder := &recordEncoder{least: new(atomic.Uint64)}
	encoder.least.Store(r.layout.MinCount)
	return encoder
}

// enterGroup finishes the current group, unless the word belongs to it.
func (r *Ranker) enterGroup(word []byte) (err error) {
	if !r.layout.Grouped || group.Holds(r.prefix, word) {
		return nil
	}
	if r.buffer.length > 0 {
		err = r.addToSpill(r.drain)
	}
	prefix, _ := group.Cut(word)
	r.prefix = append(r.prefix[:0], prefix...)
	r.least.Store(r.layout.MinCount)
	return err
}

// WriteBatch implements shuffle.Sink.
func (r *Ranker) WriteBatch(entries []byte) error {
	if r.rare != nil {
		if entries = r.rare.take(entries); r.rare.size > r.buffer.memory {
			if err := r.spill(r.drain); err != nil {
				return err
			}
		}
	}
	for len(entries) > 0 {
		next := firstEntry(entries)
		// An entry with a rare count would be written before the rare blocks, and so out of order.
		if r.rare != nil && hasHugeKey(next.word()) {
			if err := r.WriteHuge(next.word(), next.count()); err != nil {
				return err
			}
			entries = entries[len(next):]
			continue
		}
		if err := r.enterGroup(next.word()); err != nil {
			return err
		}
		if next.count() >= r.least.Load() && !r.buffer.add(next) {
			if err := r.spill(r.drain); err != nil {
				return err
			}
			continue
		}
		if entries = entries[len(next):]; r.buffer.length >= minRecordsToTrim && uint64(r.buffer.length/2) >= r.limit {
			r.buffer.keepUpTo(r.rank()[r.limit-1])
		}
	}
	return nil
}

// WriteHuge implements shuffle.Sink. It ends the current spill with the word.
func (r *Ranker) WriteHuge(word []byte, count uint64) error {
	if err := r.enterGroup(word); err != nil || count < r.least.Load() {
		return err
	}
	// The words that are still in the buffer may rank above this one, so they go into a later spill.
	r.key = slices.Grow(r.key[:0], 1+countBytes+len(word))
	return r.spill(func(to *shuffle.Writer) error { return r.write(to, word, count) })
}

func (r *Ranker) write(to *shuffle.Writer, word []byte, count uint64) error {
	r.key = appendKey(append(r.key[:0], r.prefix...), word[len(r.prefix):], count)
	return to.Add(r.key, count)
}

// WriteRanking writes a run of one section, and uses m to merge any spills. The run holds
// the top words, and may hold more. Only Close may follow it.
func (r *Ranker) WriteRanking(ctx context.Context, m shuffle.Merger, w io.Writer) (shuffle.Section, error) {
	run := shuffle.NewWriter(w, r.compress)
	if r.file == nil {
		if err := r.drain(run); err != nil {
			return shuffle.Section{}, err
		}
		return run.EndSection()
	}
	if err := r.spill(r.drain); err != nil {
		return shuffle.Section{}, err
	}
	r.buffer, r.key = sortBuffer{}, nil
	return run.MergeSection(ctx, m, r.spills)
}

// Close frees the Ranker's disk space.
func (r *Ranker) Close() {
	if r.file != nil {
		_ = r.file.Close() // nothing in it is needed any more
	}
}

// rank lists the buffer's top words, and raises least if there are limit of them.
func (r *Ranker) rank() []address {
	top := r.buffer.rank(r.limit)
	if uint64(len(top)) == r.limit {
		r.least.Store(max(r.least.Load(), r.buffer.at(top[len(top)-1]).count()+1))
	}
	return top
}

// drain empties the buffer into a section.
func (r *Ranker) drain(to *shuffle.Writer) error {
	defer r.buffer.empty()
	for _, where := range r.rank() {
		next := r.buffer.at(where)
		if err := r.write(to, next.word(), next.count()); err != nil {
			return err
		}
	}
	if r.rare != nil {
		return r.rare.drain(to)
	}
	return nil
}

// addToSpill writes to the current spill, and leaves it open.
func (r *Ranker) addToSpill(write func(*shuffle.Writer) error) (err error) {
	if r.file == nil {
		if r.file, err = spill.Create(r.spillDir); err != nil {
			return err
		}
		r.spiller = shuffle.NewWriter(r.file, false)
	}
	if err := write(r.spiller); err != nil {
		return fmt.Errorf("spill to disk: %w", err)
	}
	return nil
}

// spill writes to the current spill, and ends it.
func (r *Ranker) spill(write func(*shuffle.Writer) error) error {
	return r.addToSpill(func(to *shuffle.Writer) error {
		if err := write(to); err != nil {
			return err
		}
		section, err := to.EndSection()
		r.spills = append(r.spills, shuffle.FileSource("spill file", r.file, section))
		return err
	})
}
