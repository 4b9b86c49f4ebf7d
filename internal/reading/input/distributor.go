package input

import (
	"bytes"
	"context"
)

// distributor is a words.Scanner that has the tasks' scanners do its work.
type distributor struct {
	ctx   context.Context
	pipes *SharedPipes
	// separators are the characters after which the text may go on in another task.
	separators string
	next       chan<- textBlock
}

// Scan sends a copy of the text up to its last separator, and does not wait. If a line or
// a word is longer than a block, only a task's own scanner can say how much of it to consume.
func (d *distributor) Scan(text []byte, atEnd bool) (int, error) {
	end := len(text)
	if !atEnd {
		end = bytes.LastIndexAny(text, d.separators) + 1
	}
	switch {
	case len(text) == 0 && d.next == d.pipes.blocks:
		return 0, nil
	case end == 0:
		return d.lend(textBlock{text: text, atEnd: atEnd})
	case end > blockSize:
		return d.lend(textBlock{text: text[:end], atEnd: true})
	}
	select {
	case <-d.ctx.Done():
		return 0, context.Cause(d.ctx)
	case copied := <-d.pipes.free:
		return end, d.send(textBlock{text: append(copied[:0], text[:end]...), atEnd: true, isCopy: true})
	}
}

// lend waits until a task has scanned the block where it is.
func (d *distributor) lend(block textBlock) (int, error) {
	if err := d.send(block); err != nil {
		return 0, err
	}
	select {
	case <-d.ctx.Done():
		return 0, context.Cause(d.ctx)
	case consumed := <-d.pipes.consumed:
		return consumed, nil
	}
}

func (d *distributor) send(block textBlock) error {
	select {
	case <-d.ctx.Done():
		return context.Cause(d.ctx)
	case d.next <- block:
	}
	if d.next = d.pipes.sequel; block.atEnd {
		d.next = d.pipes.blocks
	}
	return nil
}
