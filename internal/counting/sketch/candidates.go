package sketch

import (
	"cmp"
	"context"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// candidates counts some words. Any of them may be dropped at any time, since that only lowers a lower bound.
type candidates struct {
	table *count.Table
	// When the table has more than most words, it is trimmed to keep words of at most keepBytes together.
	most, keep, keepBytes int
	// highestDropped is the highest count that a trim has dropped.
	highestDropped uint64
}

func newCandidates(width, rank int, memory int64) candidates {
	const (
		// A table of this size is still quick, because the processor's caches hold much of it.
		cachedWords = 64 << 10
		mostMemory  = 48 << 20
	)
	memory = min(memory, mostMemory)
	c := candidates{table: count.NewTable(memory / 2), keepBytes: int(memory / 16)}
	if rank > 0 {
		// The top words of a job need not be those of each of its splits.
		c.keep = 2*rank + width/128
	}
	c.most = max(4*c.keep, min(width/8, cachedWords))
	return c
}

func (c *candidates) isCrowded() bool { return c.table.Len() > c.most }

// longestCandidate keeps out the words that would take much memory, since each is copied several times on its way to a stored sketch and back.
const longestCandidate = 1 << 20

// addUntilFull counts the words of a batch up to one that finds no room or is too long, and returns how many it took.
func (c *candidates) addUntilFull(batch words.Batch) (taken int, _ error) {
	if len(batch.Text) > longestCandidate {
		if at := slices.IndexFunc(batch.Positions, func(pos words.Position) bool { return pos.End-pos.Start > longestCandidate }); at >= 0 {
			batch.Positions = batch.Positions[:at]
		}
	}
	return c.table.Add(batch)
}

// add counts a batch, or as much of it as it can.
func (c *candidates) add(ctx context.Context, batch words.Batch) error {
	taken, err := c.addUntilFull(batch)
	if err != nil || taken == len(batch.Positions) && !c.isCrowded() {
		return err
	}
	return c.trim(ctx, ignoreWord)
}

func ignoreWord([]byte, uint64) error { return nil }

// trim keeps only the most frequent words. It first shows every word to visit.
func (c *candidates) trim(ctx context.Context, visit func(word []byte, count uint64) error) error {
	top, err := c.drainTop(ctx, visit)
	if err != nil {
		return err
	}
	_, err = c.table.Add(top)
	return err
}

// drainTop empties the table, and returns the words that are worth keeping in order of falling count.
func (c *candidates) drainTop(ctx context.Context, visit func(word []byte, count uint64) error) (top words.Batch, _ error) {
	type candidate struct {
		pos   words.Position
		count uint64
	}
	var all []candidate
	err := c.table.DrainUnsorted(func(word []byte, count uint64) error {
		// A floor of one would leave nothing out.
		if count > 1 && c.keep > 0 && len(word) <= c.keepBytes {
			start := uint32(len(top.Text))
			top.Text = append(top.Text, word...)
			all = append(all, candidate{words.Position{Start: start, End: uint32(len(top.Text))}, count})
		}
		return visit(word, count)
	})
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Compare(b.count, a.count) })
	size := 0
	for i, next := range all {
		if size += int(next.pos.End - next.pos.Start); i == c.keep || size > c.keepBytes {
			c.highestDropped = max(c.highestDropped, next.count)
			break
		}
		top.Positions, top.Counts = append(top.Positions, next.pos), append(top.Counts, next.count)
	}
	top.Text = slices.Grow(top.Text, words.Padding)
	return top, cmp.Or(err, context.Cause(ctx))
}
