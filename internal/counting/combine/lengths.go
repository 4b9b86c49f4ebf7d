package combine

import (
	"context"

	"github.com/wordmill/wordmill/internal/counting/audit"
	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// Lengths measures each document, and hands on the keys of its statistics. It must be closed.
type Lengths struct {
	ctx    context.Context // it is stored because a words.Sink takes no context
	keys   words.Collector
	prefix []byte
	// length is that of the current document, and total that of all the earlier ones.
	length, total uint64

	// known has, as the count of each piece, one more than the number of its words.
	known   *count.Table
	cutter  *words.PieceCutter
	missing []words.Position
}

// NewLengths returns a Lengths that holds at most memory bytes.
func NewLengths(ctx context.Context, memory int64, rules *words.Rules, sink words.Sink) *Lengths {
	l := &Lengths{ctx: ctx, keys: words.Collector{Sink: sink}, known: count.NewTable(memory)}
	l.cutter = rules.NewPieceCutter(l.Add)
	return l
}

// Add takes words of the current document. It is a words.Sink for words that each occur once.
func (l *Lengths) Add(batch words.Batch) error {
	l.length += uint64(len(batch.Positions))
	return context.Cause(l.ctx)
}

// AddPieces takes pieces of the current document, and cuts only those that are new. It is a words.Sink.
func (l *Lengths) AddPieces(batch words.Batch) error {
	var sum uint64
	sum, l.missing = l.known.Sum(batch, l.missing[:0])
	l.length += sum - uint64(len(batch.Positions)-len(l.missing))
	for i := range l.missing {
		if err := l.learn(words.Batch{Text: batch.Text, Positions: l.missing[i : i+1]}); err != nil {
			return err
		}
	}
	return context.Cause(l.ctx)
}

// learn takes a batch of one piece, which may have been learned since it was missed.
func (l *Lengths) learn(piece words.Batch) error {
	var unused [1]words.Position
	if sum, _ := l.known.Sum(piece, unused[:0]); sum > 0 {
		l.length += sum - 1
		return nil
	}
	before, at := l.length, piece.Positions[0]
	if err := l.cutter.Add(piece.Text[at.Start:at.End], 1); err != nil {
		return err
	}
	if err := l.cutter.Flush(); err != nil {
		return err
	}
	piece.Counts = []uint64{l.length - before + 1}
	taken, err := l.known.Add(piece)
	if taken == 0 {
		l.known.Reset()
	}
	return err
}

// Document describes one whose words have all been added.
type Document struct {
	// Name is that of its group or, in a search for overlap, its own. Size is that of its text.
	Name []byte
	Size uint64
	// Repeats says that it has just been added to another group.
	Repeats bool
}

// EndDocument follows the words of each document.
func (l *Lengths) EndDocument(ended Document) error {
	length := l.length
	if l.prefix, l.length = group.AppendPrefix(l.prefix[:0], ended.Name), 0; !ended.Repeats {
		l.total += length
	}
	return audit.AddDocument(&l.keys, l.prefix, ended.Size, length)
}

// Finish hands on the last keys, and returns the number of all words.
func (l *Lengths) Finish() (uint64, error) { return l.total, l.keys.Flush() }

// Close frees the memory.
func (l *Lengths) Close() { l.known.Reset() }
