package shuffle

import (
	"bytes"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/support/panics"
)

// pass merges sources that are all open at once. Each of its goroutines takes
// the next batch, merges it, and writes it after the batch before it.
type pass struct {
	output
	batchSize  int
	onProgress func(bytes int64)
	readers    []*reader

	reading  sync.Mutex // guards the readers and the fields below
	low      []byte     // where the next batch's range starts
	atHuge   bool       // whether a huge word comes before it
	finished bool
	written  chan struct{} // closed when the last batch that was taken has been written

	totals Totals // only the goroutine whose turn it is to write may use it
}

// turn is a batch's place in the output.
type turn struct {
	start <-chan struct{}
	end   chan<- struct{}
	read  int64 // how many bytes of the sources the batch added
}

func (p *pass) run(ctx context.Context, sources []Source, goroutines int) (Totals, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var group errgroup.Group
	start := func(work func(context.Context) error) {
		group.Go(func() error {
			err := panics.Catch(func() error { return work(ctx) })
			if err != nil {
				cancel(err)
			}
			return err
		})
	}

	for _, source := range sources {
		r := &reader{Source: source}
		defer r.close()
		p.readers = append(p.readers, r)
		start(r.open)
	}
	if group.Wait() == nil {
		p.written = make(chan struct{})
		close(p.written)
		for range goroutines {
			start(p.work)
		}
	}
	if group.Wait() != nil {
		return Totals{}, context.Cause(ctx)
	}
	return p.totals, nil
}

func (p *pass) work(ctx context.Context) error {
	b, encoder := newBatch(len(p.readers)), p.NewEncoder()
	for {
		turn, err := p.takeBatch(ctx, b)
		if turn == nil {
			return err
		}
		totals, err := b.merge(p.readers, encoder)
		if err != nil {
			return err
		}
		var encoded []byte
		if totals.Distinct > 0 {
			encoded = encoder.Flush()
		}
		if err := await(ctx, turn.start); err != nil {
			return err
		}
		if !p.totals.add(totals) {
			return overflow(b.word)
		}
		if len(encoded) > 0 {
			if err := p.WriteBatch(encoded); err != nil {
				return err
			}
		}
		p.onProgress(turn.read)
		close(turn.end)
	}
}

// takeBatch fills the next batch, or returns nil if there is none. It takes blocks in
// the order of their first words, and ends the range at the first word of the next block.
// Only the last block from each source can reach past that word, so that block is
// put in the next batch too.
func (p *pass) takeBatch(ctx context.Context, b *batch) (*turn, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	if p.finished {
		return nil, nil
	}
	p.finished = true // after an error, no other goroutine may take a batch

	if p.atHuge {
		if err := p.writeHugeWord(ctx); err != nil {
			return nil, err
		}
	}
	b.restart(p.readers)
	var read int64
	at := p.lowest()
	for size := 0; at >= 0 && size < p.batchSize && !p.readers[at].next.isHuge(); at = p.lowest() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		next := p.readers[at].next
		b.add(at, next)
		size += max(blockSize, next.firstSize()+next.plainSize())
		read += int64(len(next))
		if err := p.readers[at].advance(); err != nil {
			return nil, err
		}
	}

	b.low, b.last = append(b.low[:0], p.low...), at < 0
	if !b.last {
		// No word in a batch is huge, so the start of a huge word is enough to compare with.
		first := p.readers[at].next.first()
		p.low, p.atHuge = append(p.low[:0], first[:min(len(first), hugeWord+1)]...), len(first) > hugeWord
		b.high = append(b.high[:0], p.low...)
	}
	p.finished = b.last
	start := p.written
	p.written = make(chan struct{})
	return &turn{start: start, end: p.written, read: read}, nil
}

// lowest returns the index of the reader whose next block starts with the lowest
// word, or -1 if all are at their end.
func (p *pass) lowest() int {
	at := -1
	for i, r := range p.readers {
		if r.next != nil && (at < 0 || bytes.Compare(r.next.first(), p.readers[at].next.first()) < 0) {
			at = i
		}
	}
	return at
}

// writeHugeWord writes the lowest word directly from a reader's buffer, after all
// earlier words have been written.
func (p *pass) writeHugeWord(ctx context.Context) error {
	if err := await(ctx, p.written); err != nil {
		return err
	}
	word, before := p.readers[p.lowest()].next.first(), p.totals.Words
	var holders []*reader
	for _, r := range p.readers {
		if r.next == nil || !bytes.Equal(r.next.first(), word) {
			continue
		}
		shared, rest, count, size := readEntry(r.next.body())
		if r.next.codec() != codecNone || shared != uint64(len(word)) || rest != 0 || size != r.next.storedSize() {
			return corrupt(r.Name, "a huge word's block is malformed")
		}
		if !p.totals.add(Totals{Words: count}) {
			return overflow(word)
		}
		holders = append(holders, r)
	}
	p.totals.Distinct++
	if err := p.WriteHuge(word, p.totals.Words-before); err != nil {
		return err
	}
	p.atHuge = false
	for _, r := range holders {
		p.onProgress(int64(len(r.next)))
		if err := r.advance(); err != nil {
			return err
		}
	}
	return nil
}

func await(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
