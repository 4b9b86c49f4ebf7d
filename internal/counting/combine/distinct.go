package combine

import (
	"context"
	"encoding/binary"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// Distinct passes on each word of a document once, however often it occurs there.
// The words that a set has no room for go through a Combiner of their own, which spills to
// disk if it must. A Distinct must be closed.
type Distinct struct {
	ctx     context.Context // it is stored because a words.Sink takes no context
	sink    words.Sink
	options Options

	set         count.Set
	fresh, left []words.Position
	// large is nil until the document outgrows the set.
	large *Combiner
}

// NewDistinct returns a Distinct that holds at most memory bytes, and hands its words to sink.
func NewDistinct(ctx context.Context, memory int64, spillDir string, sink words.Sink) *Distinct {
	return &Distinct{ctx: ctx, sink: sink, options: Options{Memory: max(memory-count.SetMemory, memory/2), Partitions: 1, SpillDir: spillDir}}
}

// Add takes words of the current document. It is a words.Sink.
func (d *Distinct) Add(batch words.Batch) error {
	d.fresh, d.left = d.set.Add(batch, d.fresh[:0], d.left[:0])
	if err := d.sink(words.Batch{Text: batch.Text, Positions: d.fresh}); err != nil || len(d.left) == 0 {
		return err
	}
	if d.large == nil {
		d.large = New(d.ctx, d.options)
	}
	return d.large.Add(words.Batch{Text: batch.Text, Positions: d.left})
}

// EndDocument hands on the rest of the document's words, and starts the next document.
func (d *Distinct) EndDocument() error {
	d.set.Reset()
	if d.large == nil {
		return nil
	}
	defer d.Close()
	out := distinctWords{&words.Collector{Sink: d.sink}}
	if err := d.large.list(out); err != nil {
		return err
	}
	return out.Flush()
}

// Close frees the memory and disk space of a large document.
func (d *Distinct) Close() {
	if d.large != nil {
		d.large.Close()
		d.large = nil
	}
}

// list gives out each word of a Combiner with one partition. Only Close may follow it.
func (c *Combiner) list(out distinctWords) error {
	if len(c.spills) == 0 {
		return c.table.DrainUnsorted(func(word []byte, _ uint64) error { return out.Add(nil, word) })
	}
	merger, err := c.startMerge()
	if err == nil {
		_, err = merger.Merge(c.ctx, c.spilled(0), out)
	}
	return err
}

// distinctWords is a shuffle.Sink that makes batches of the words of a merge, without their counts.
type distinctWords struct{ *words.Collector }

func (distinctWords) NewEncoder() shuffle.Encoder { return new(wordEncoder) }

func (w distinctWords) WriteHuge(word []byte, _ uint64) error { return w.Add(nil, word) }

func (w distinctWords) WriteBatch(encoded []byte) error {
	for len(encoded) > 0 {
		length, size := binary.Uvarint(encoded)
		if err := w.Add(nil, encoded[size:][:length]); err != nil {
			return err
		}
		encoded = encoded[size:][length:]
	}
	return nil
}

// wordEncoder writes each word after its length.
type wordEncoder struct{ encoded []byte }

func (e *wordEncoder) Add(word []byte, _ uint64) {
	e.encoded = append(binary.AppendUvarint(e.encoded, uint64(len(word))), word...)
}

func (e *wordEncoder) Flush() []byte {
	defer func() { e.encoded = e.encoded[:0] }()
	return e.encoded
}
