package combine

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/maphash"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// The words of nearly every document fit in a set that stays in the core's own cache.
const (
	setSlots = 1 << 15
	setWords = setSlots / 2
	setText  = 512 << 10
	// setMemory is more than the set holds.
	setMemory = 1 << 20
)

// Distinct passes on each word of a document once, however often it occurs there.
// The words of a large document go through a Combiner of their own, which spills to
// disk if it must. A Distinct must be closed.
type Distinct struct {
	ctx     context.Context // it is stored because a words.Sink takes no context
	sink    words.Sink
	options Options

	// set holds the words of a small document. Each slot has the number of a position, counted
	// from 1, or 0 if it is free. taken lists the slots that are not free.
	set   words.Batch
	slots [setSlots]uint16
	taken []uint16
	seed  maphash.Seed
	// large is nil until the document outgrows the set.
	large *Combiner
}

// NewDistinct returns a Distinct that holds at most memory bytes, and hands its words to sink.
func NewDistinct(ctx context.Context, memory int64, spillDir string, sink words.Sink) *Distinct {
	return &Distinct{
		ctx: ctx, sink: sink, options: Options{Memory: memory - setMemory, Partitions: 1, SpillDir: spillDir},
		set: words.Batch{Text: make([]byte, 0, setText+words.Padding)}, seed: maphash.MakeSeed(),
	}
}

// Add takes words of the current document. It is a words.Sink.
func (d *Distinct) Add(batch words.Batch) error {
	if d.large == nil {
		for len(batch.Positions) > 0 && d.remember(batch.Text[batch.Positions[0].Start:batch.Positions[0].End]) {
			batch.Positions = batch.Positions[1:]
		}
		if len(batch.Positions) == 0 {
			return context.Cause(d.ctx)
		}
		d.large = New(d.ctx, d.options)
		if err := d.emptySet(d.large.Add); err != nil {
			return err
		}
	}
	return d.large.Add(words.Batch{Text: batch.Text, Positions: batch.Positions})
}

// remember reports whether the word is in the set afterwards.
func (d *Distinct) remember(word []byte) bool {
	at := maphash.Bytes(d.seed, word) % setSlots
	for ; d.slots[at] != 0; at = (at + 1) % setSlots {
		if pos := d.set.Positions[d.slots[at]-1]; bytes.Equal(d.set.Text[pos.Start:pos.End], word) {
			return true
		}
	}
	start := len(d.set.Text)
	if len(d.taken) == setWords || start+len(word) > setText {
		return false
	}
	d.set.Text = append(d.set.Text, word...)
	d.set.Positions = append(d.set.Positions, words.Position{Start: uint32(start), End: uint32(len(d.set.Text))})
	d.slots[at], d.taken = uint16(len(d.set.Positions)), append(d.taken, uint16(at))
	return true
}

func (d *Distinct) emptySet(to words.Sink) error {
	for _, at := range d.taken {
		d.slots[at] = 0
	}
	err := to(d.set)
	d.set.Text, d.set.Positions, d.taken = d.set.Text[:0], d.set.Positions[:0], d.taken[:0]
	return err
}

// EndDocument hands on the document's words, and starts the next document.
func (d *Distinct) EndDocument() error {
	if d.large == nil {
		return d.emptySet(d.sink)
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
		return c.table.Drain(c.ctx, 1, func(_ int, word []byte, _ uint64) error { return out.Add(nil, word) })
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
