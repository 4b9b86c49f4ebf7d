package combine

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/audit"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/support/bitmap"
)

// mostHeld is how many bytes of names and sets an Overlaps holds before it hands them on.
const mostHeld = 4 << 20

// Overlaps finds out which n-grams of a benchmark occur, and which document covers most of each item.
//
// A document is held against each item with which it shares a rare n-gram. Doing so for the common ones could take
// many steps for every document. But what those alone cover is the same for all
// documents that have the same set of them, so it is worked out once for each set.
type Overlaps struct {
	ctx       context.Context // it is stored because a words.Sink takes no context
	benchmark *words.Benchmark
	keys      audit.OverlapKeys

	// found has the n-grams of all documents. Those of the current one are in marked, and are listed in current.
	found, marked bitmap.Bitmap
	current       []uint32
	// hit has the items with any n-gram that was found, and best has the best cover of those that have one waiting.
	hit  bitmap.Bitmap
	best map[int]cover
	// commonSets has, for each set of common n-grams, the first name among the documents that have it.
	commonSets map[string]string
	held       int

	items []int
}

type cover struct {
	words    int
	document string
}

// NewOverlaps returns an Overlaps that hands its keys to sink. One task of a job must list the items.
func NewOverlaps(ctx context.Context, benchmark *words.Benchmark, sink words.Sink) *Overlaps {
	o := &Overlaps{
		ctx: ctx, benchmark: benchmark, best: map[int]cover{}, commonSets: map[string]string{},
		found: bitmap.New(len(benchmark.Found)), marked: bitmap.New(len(benchmark.Found)), hit: bitmap.New(len(benchmark.Items)),
	}
	o.keys.Sink = sink
	return o
}

// ListItems gives every item a row.
func (o *Overlaps) ListItems() (err error) {
	for item := 0; item < len(o.benchmark.Items)-1 && err == nil; item++ {
		err = o.keys.AddItem(item, o.benchmark.Length(item))
	}
	return err
}

// Add takes n-grams that a scanner has found in the current document. It is a words.Sink.
func (o *Overlaps) Add(batch words.Batch) error {
	for _, pos := range batch.Positions {
		o.mark(o.benchmark.NGramAt(pos))
	}
	return context.Cause(o.ctx)
}

func (o *Overlaps) mark(gram uint32) {
	if !o.marked.Has(gram) {
		o.marked.Set(gram)
		o.found.Set(gram)
		o.current = append(o.current, gram)
	}
}

// EndDocument follows the n-grams of each document.
func (o *Overlaps) EndDocument(ended Document) error {
	if len(o.current) == 0 {
		return nil
	}
	document := string(ended.Name)
	var common []byte
	slices.Sort(o.current)
	for _, gram := range o.current {
		if o.benchmark.Common.Has(gram) {
			common = binary.LittleEndian.AppendUint32(common, gram)
		} else {
			o.noteItems(gram)
		}
	}
	if first, seen := o.commonSets[string(common)]; common != nil && (!seen || document < first) {
		o.commonSets[string(common)] = document
		o.held += len(common) + len(document)
	}
	if o.compare(document, o.best); o.held < mostHeld {
		return nil
	}
	return o.handOnCovers()
}

// noteItems lists the items that have an n-gram or, for a common one, their peers.
func (o *Overlaps) noteItems(gram uint32) {
	for b := o.benchmark; ; {
		// Neighbouring n-grams are nearly always in the same item.
		if last := len(o.items) - 1; last < 0 || gram < b.Items[o.items[last]] || gram >= b.Items[o.items[last]+1] {
			o.items = append(o.items, b.ItemOf(gram))
		}
		if gram = b.Next[gram]; gram == 0 {
			break
		}
	}
	if len(o.items) > 2*len(o.benchmark.Items) {
		slices.Sort(o.items)
		o.items = slices.Compact(o.items)
	}
}

// compare holds the marked n-grams against the listed items, and then forgets both.
func (o *Overlaps) compare(document string, best map[int]cover) {
	slices.Sort(o.items)
	for _, item := range slices.Compact(o.items) {
		grams, covered := o.benchmark.Found[o.benchmark.Items[item]:], 0
		for range audit.Covered(o.benchmark.Length(item), o.benchmark.NGram(), func(last int) bool { return o.marked.Has(grams[last]) }) {
			covered++
		}
		if old := best[item]; covered > old.words || covered == old.words && document < old.document {
			best[item] = cover{covered, document}
		}
	}
	for _, gram := range o.current {
		o.marked.Clear(gram)
	}
	o.current, o.items, o.held = o.current[:0], o.items[:0], o.held+len(document)
}

func (o *Overlaps) handOnCovers() error {
	ofPeers := map[int]cover{}
	for common, document := range o.commonSets {
		for gram := range slices.Chunk([]byte(common), 4) {
			o.mark(binary.LittleEndian.Uint32(gram))
			o.noteItems(binary.LittleEndian.Uint32(gram))
		}
		if o.compare(document, ofPeers); o.ctx.Err() != nil {
			return context.Cause(o.ctx)
		}
	}
	for item, peer := range o.benchmark.Peers {
		if err := o.handOn(item, ofPeers[int(peer)]); err != nil {
			return err
		}
	}
	for item, best := range o.best {
		if err := o.handOn(item, best); err != nil {
			return err
		}
	}
	clear(o.commonSets)
	clear(o.best)
	o.held = 0
	return nil
}

func (o *Overlaps) handOn(item int, best cover) error {
	if best.words == 0 {
		return nil
	}
	o.hit.Set(uint32(item))
	return o.keys.AddCover(item, best.words, best.document)
}

// Finish hands on the last keys. It has counted no words.
func (o *Overlaps) Finish() (uint64, error) {
	err := o.handOnCovers()
	for item := 0; item < len(o.benchmark.Items)-1 && err == nil; item++ {
		if !o.hit.Has(uint32(item)) {
			continue
		}
		length, grams := o.benchmark.Length(item), o.benchmark.Found[o.benchmark.Items[item]:]
		found := bitmap.New(length)
		for last := min(length, o.benchmark.NGram()) - 1; last < length; last++ {
			if o.found.Has(grams[last]) {
				found.Set(uint32(last))
			}
		}
		err = o.keys.AddFound(item, found, o.benchmark.Words(item))
	}
	if err != nil {
		return 0, err
	}
	return 0, o.keys.Flush()
}

// Close does nothing, since all of its memory is in the Go heap.
func (*Overlaps) Close() {}
