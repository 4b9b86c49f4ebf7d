package words

import "slices"

// batchSize is how many words a batcher gathers. It is enough for the table to overlap its cache misses.
const batchSize = 1024

// batcher gathers words that are found one at a time, and keeps them in order.
type batcher struct {
	sink  Sink
	batch Batch
}

// start sets the text that holds the next words. The caller must have flushed the earlier ones.
func (b *batcher) start(text []byte) { b.batch.Text = text }

// add takes a word. The sink does not see it before the next call.
func (b *batcher) add(pos Position) (err error) {
	if len(b.batch.Positions) >= batchSize {
		err = b.flush()
	}
	b.batch.Positions = append(b.batch.Positions, pos)
	return err
}

// addAs takes a word in another spelling, which replaces it in the text if it fits.
func (b *batcher) addAs(pos Position, spelling []byte) error {
	if len(spelling) <= pos.length() {
		return b.add(pos.respell(b.batch.Text, spelling))
	}
	if err := b.flush(); err != nil {
		return err
	}
	return b.sink.takeOne(spelling, nil)
}

func (b *batcher) flush() error {
	batch := b.batch
	if len(batch.Positions) == 0 {
		return nil
	}
	b.batch.Positions = batch.Positions[:0]
	return b.sink(batch)
}

func (s Position) length() int { return int(s.End - s.Start) }

// respell overwrites a word with one that is no longer.
func (s Position) respell(text, spelling []byte) Position {
	return Position{s.Start, s.Start + uint32(copy(text[s.Start:s.End], spelling))}
}

// takeOne hands on a word that is not part of a block.
func (s Sink) takeOne(word []byte, counts []uint64) error {
	return s(Batch{Text: slices.Grow(word, Padding), Positions: []Position{{0, uint32(len(word))}}, Counts: counts})
}
