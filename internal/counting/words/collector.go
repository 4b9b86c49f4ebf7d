package words

import "slices"

// A Collector's batch is handed on at this size, so that it stays in the first-level cache.
const fullText, fullPositions = 16 << 10, 4096

// Collector copies words that arrive one at a time into batches for a Sink. Between
// two calls of Flush, all words must come through Add, or all through AddCount.
type Collector struct {
	Sink  Sink
	batch Batch
}

// Add takes one occurrence of a word, with a prefix in front of it. The prefix may be nil.
func (c *Collector) Add(prefix, word []byte) error {
	b := &c.batch
	start := len(b.Text)
	b.Text = append(append(slices.Grow(b.Text, len(prefix)+len(word)+Padding), prefix...), word...)
	b.Positions = append(b.Positions, Position{uint32(start), uint32(len(b.Text))})
	if len(b.Text) < fullText && len(b.Positions) < fullPositions {
		return nil
	}
	return c.Flush()
}

// AddCount is Add for a word that occurs count times.
func (c *Collector) AddCount(prefix, word []byte, count uint64) error {
	c.batch.Counts = append(c.batch.Counts, count)
	return c.Add(prefix, word)
}

// Flush hands on the words that are waiting, if there are any.
func (c *Collector) Flush() error {
	batch := c.batch
	if len(batch.Positions) == 0 {
		return nil
	}
	c.batch = Batch{Text: batch.Text[:0], Positions: batch.Positions[:0], Counts: batch.Counts[:0]}
	if len(batch.Counts) == 0 {
		batch.Counts = nil
	}
	return c.Sink(batch)
}
