package combine

import (
	"context"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// Pieces counts the pieces of a text, so that each distinct one is cut into words only once. It must be closed.
type Pieces struct {
	ctx    context.Context // it is stored because a words.Sink takes no context
	table  *count.Table
	cutter *words.PieceCutter
}

// NewPieces returns a Pieces that holds at most memory bytes.
func NewPieces(ctx context.Context, memory int64, cutter *words.PieceCutter) *Pieces {
	return &Pieces{ctx, count.NewTable(memory), cutter}
}

// Add is a words.Sink for batches that have no Counts.
func (p *Pieces) Add(batch words.Batch) error {
	for p.ctx.Err() == nil {
		taken, err := p.table.Add(batch)
		batch.Positions = batch.Positions[taken:]
		if err != nil || len(batch.Positions) == 0 {
			return err
		}
		if err := p.Flush(); err != nil {
			return err
		}
	}
	return context.Cause(p.ctx)
}

// Flush hands on the words of all the pieces so far.
func (p *Pieces) Flush() error {
	if err := p.table.DrainUnsorted(p.cutter.Add); err != nil {
		return err
	}
	return p.cutter.Flush()
}

// Close frees the memory.
func (p *Pieces) Close() { p.table.Reset() }
