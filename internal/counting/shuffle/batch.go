package shuffle

import (
	"bytes"
	"fmt"
	"math/bits"
)

// batch is a range of words, with a copy of every block that may hold a word of that range.
type batch struct {
	// The range includes low and excludes high. The last batch has no upper end.
	low, high []byte
	last      bool
	blocks    []byte
	starts    [][]int // for each source, where its blocks are

	cursors []cursor
	// losers is a tournament tree. Node i holds the loser of the match between the
	// winners of nodes 2i and 2i+1, and cursor i is the leaf len(cursors)+i.
	losers []*cursor
	word   []byte
}

func newBatch(sources int) *batch {
	return &batch{starts: make([][]int, sources), cursors: make([]cursor, sources), losers: make([]*cursor, sources)}
}

// restart empties the batch, and puts back the last block that was taken from each source.
func (b *batch) restart(readers []*reader) {
	b.blocks = b.blocks[:0]
	for i, r := range readers {
		if b.starts[i] = b.starts[i][:0]; r.previous != nil {
			b.add(i, r.previous)
		}
	}
}

func (b *batch) add(source int, next block) {
	b.starts[source] = append(b.starts[source], len(b.blocks))
	b.blocks = append(b.blocks, next...)
}

// merge gives the encoder each word of the range with the sum of its counts.
func (b *batch) merge(readers []*reader, encoder Encoder) (Totals, error) {
	var totals Totals
	for i := range b.cursors {
		if err := b.seek(i, readers[i].Name); err != nil {
			return totals, err
		}
	}
	var high cursor
	if high.setWord(0, b.high); b.last {
		high.finish()
	}
	if len(b.cursors) == 2 {
		return b.mergeTwo(&high, encoder)
	}
	for winner := b.play(1); winner.before(&high); {
		b.word = append(b.word[:0], winner.word...)
		key, before := winner.key, totals.Words
		for same := true; same; same = winner.key == key && !winner.done && bytes.Equal(winner.word, b.word) {
			if !totals.add(Totals{Words: winner.count}) {
				return totals, overflow(b.word)
			}
			if err := winner.advance(); err != nil {
				return totals, err
			}
			winner = b.replay(winner)
		}
		totals.Distinct++
		encoder.Add(b.word, totals.Words-before)
	}
	return totals, nil
}

// mergeTwo is merge for two sources, which is what two cores leave. One comparison
// decides each word, and the word need not be copied.
func (b *batch) mergeTwo(high *cursor, encoder Encoder) (totals Totals, _ error) {
	for {
		low, other := &b.cursors[0], &b.cursors[1]
		order := low.compare(other)
		if order > 0 {
			low = other
		}
		if !low.before(high) {
			return totals, nil
		}
		count := low.count
		if order == 0 {
			count += other.count
		}
		if count < low.count || !totals.add(Totals{Distinct: 1, Words: count}) {
			return totals, overflow(low.word)
		}
		encoder.Add(low.word, count)
		if order == 0 {
			if err := other.advance(); err != nil {
				return totals, err
			}
		}
		if err := low.advance(); err != nil {
			return totals, err
		}
	}
}

// seek puts a cursor on its source's first word in the range.
func (b *batch) seek(i int, source string) error {
	c := &b.cursors[i]
	c.leaf = len(b.cursors) + i
	if len(b.starts[i]) == 0 {
		c.finish()
		return nil
	}
	err := c.start(source, b.blocks, b.starts[i])
	for err == nil && !c.done && bytes.Compare(c.word, b.low) < 0 {
		err = c.advance()
	}
	return err
}

// play plays every match below a node, and returns the winner.
func (b *batch) play(node int) *cursor {
	if node >= len(b.cursors) {
		return &b.cursors[node-len(b.cursors)]
	}
	winner, loser := b.play(2*node), b.play(2*node+1)
	if loser.before(winner) {
		winner, loser = loser, winner
	}
	b.losers[node] = loser
	return winner
}

// replay finds the new winner after the old one has advanced.
func (b *batch) replay(winner *cursor) *cursor {
	for node := winner.leaf / 2; node > 0; node /= 2 {
		if rival := b.losers[node]; rival.before(winner) {
			b.losers[node], winner = winner, rival
		}
	}
	return winner
}

// Totals counts what a merge wrote.
type Totals struct{ Distinct, Words uint64 }

// add reports whether the sum fits in 64 bits. If it does, each word's count fits too.
func (t *Totals) add(more Totals) bool {
	var carry uint64
	t.Words, carry = bits.Add64(t.Words, more.Words, 0)
	t.Distinct += more.Distinct
	return carry == 0
}

func overflow(word []byte) error {
	return fmt.Errorf("the total count no longer fits in 64 bits at the word %.80q", word)
}
