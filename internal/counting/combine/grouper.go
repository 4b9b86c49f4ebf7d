package combine

import (
	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// GrouperMemory is what a Grouper holds at most: one key of the longest word.
const GrouperMemory = words.MaxLength + 4*group.MaxStoredName

// Grouper turns words into the keys of a group.
type Grouper struct {
	keys   words.Collector
	prefix []byte
}

// NewGrouper returns a Grouper that hands its keys to sink.
func NewGrouper(sink words.Sink) *Grouper { return &Grouper{keys: words.Collector{Sink: sink}} }

// SetGroup names the group of the words that follow.
func (g *Grouper) SetGroup(name []byte) { g.prefix = group.AppendPrefix(g.prefix[:0], name) }

// Add is a words.Sink.
func (g *Grouper) Add(batch words.Batch) (err error) {
	if len(batch.Positions) == 0 {
		return g.keys.Sink(batch) // An empty batch lets the sink stop the scan.
	}
	for i, pos := range batch.Positions {
		if word := batch.Text[pos.Start:pos.End]; batch.Counts == nil {
			err = g.keys.Add(g.prefix, word)
		} else {
			err = g.keys.AddCount(g.prefix, word, batch.Counts[i])
		}
		if err != nil {
			return err
		}
	}
	return g.keys.Flush()
}
