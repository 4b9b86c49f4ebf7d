package worker

import (
	"context"
	"fmt"
	"io"

	"github.com/wordmill/wordmill/internal/counting/combine"
	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
)

// counter is the way of a map task's words from the reader to the table. It must be closed.
//
//	text ─▶ scanner ─▶ distinct ─▶ grouper ─▶ combiner
//	           └───────▶ pieces ──────────────────▲
//
// A job has only the steps that it needs. They hear from the reader where each document begins and ends.
type counter struct {
	spec   job.Spec
	traits job.Traits
	rules  *words.Rules

	scanner  words.Scanner
	pieces   *combine.Pieces
	distinct *combine.Distinct
	grouper  *combine.Grouper
	combiner *combine.Combiner
	// add is the first step after the scanner.
	add words.Sink

	// file holds the current document, and span is that of the scanner.
	file job.Location
	span job.Span
}

// memoryShares divide a task's memory among the steps of a counter. The rest is for the table that takes its words.
type memoryShares struct{ cache, pieces, distinct, rest int64 }

func (a *attempt) divideMemory(rules *words.Rules, memory int64) (shares memoryShares) {
	if rules.CountsPieces() && !a.spec.Grouped() && !a.spec.Counting.CountDocuments {
		// Beyond this size, cutting the common pieces once more costs less than the cache misses of a larger table.
		shares.pieces = min(memory/3, 96<<20)
	} else {
		shares.cache = rules.CacheMemory(memory / 16)
	}
	if a.spec.Counting.CountDocuments {
		shares.distinct = (memory - shares.cache) / 2
	}
	shares.rest = memory - shares.cache - shares.pieces - shares.distinct
	return shares
}

// counterInto returns a counter that has no combiner, and hands its words to sink.
func (a *attempt) counterInto(ctx context.Context, sink words.Sink, rules *words.Rules, shares memoryShares) *counter {
	traits := a.spec.Traits()
	c := &counter{spec: a.spec, traits: traits, rules: rules.WithCache(shares.cache), span: traits.TextSpan, add: sink}
	if a.spec.Grouped() {
		c.grouper = combine.NewGrouper(c.add)
		c.add = c.grouper.Add
	}
	if a.spec.Counting.CountDocuments {
		c.distinct = combine.NewDistinct(ctx, shares.distinct, a.SpillDir, c.add)
		c.add = c.distinct.Add
	}
	if shares.pieces > 0 {
		c.pieces = combine.NewPieces(ctx, shares.pieces, rules.NewPieceCutter(c.add))
	}
	return c
}

// newCounter returns a counter whose tables hold at most memory bytes.
func (a *attempt) newCounter(ctx context.Context, rules *words.Rules, memory int64) *counter {
	shares := a.divideMemory(rules, memory)
	combiner := combine.New(ctx, combine.Options{
		Memory:     shares.rest,
		Partitions: a.spec.Reducers,
		SpillDir:   a.SpillDir,
		Compress:   !a.spec.Embedded,
		KeepZeros:  a.spec.Counting.Phrases != "" || a.spec.Reading.InputFormat == job.CountsInput,
		Drop:       a.drop(rules),
	})
	c := a.counterInto(ctx, combiner.Add, rules, shares)
	c.combiner = combiner
	return c
}

// drop returns the test for the keys that are left out of the run, or nil.
func (a *attempt) drop(rules *words.Rules) func(key []byte) bool {
	drop := rules.Drop()
	if drop == nil || !a.spec.Grouped() {
		return drop
	}
	return func(key []byte) bool {
		_, word := group.Cut(key)
		return drop(word)
	}
}

// addUnseenPhrases gives every phrase a row, if this is the one task that does so. There are no such rows for groups.
func (c *counter) addUnseenPhrases(task job.Task) error {
	if c.spec.Counting.Phrases == "" || c.spec.Grouped() || task.Number != 0 {
		return nil
	}
	rows := words.Collector{Sink: c.combiner.Add}
	for phrase := range c.rules.Phrases() {
		if err := rows.AddCount(nil, phrase, 0); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// consumer asks for documents only if the counts depend on them, since reading is faster without.
func (c *counter) consumer() input.Consumer {
	if c.pieces != nil {
		c.scanner = c.rules.NewPieceScanner(c.pieces.Add, c.add)
	} else {
		c.scanner = c.rules.NewScannerWithin(c.span, c.add)
	}
	consumer := input.Consumer{Text: c, Counted: c.rules.Respell(c.add)}
	if c.traits.NeedsDocuments {
		consumer.Documents = c
	}
	return consumer
}

// Scan implements words.Scanner.
func (c *counter) Scan(block []byte, atEnd bool) (int, error) { return c.scanner.Scan(block, atEnd) }

// Begin implements input.Documents.
func (c *counter) Begin(document input.Document) error {
	span := c.traits.TextSpan
	if document.IsRecord {
		span = c.traits.RecordSpan
	}
	if span != c.span {
		c.span, c.scanner = span, c.rules.NewScannerWithin(span, c.add)
	}
	switch {
	case c.spec.Reading.By != "":
		c.grouper.SetGroup(document.Group)
	case c.spec.Counting.ByFile && document.File != c.file:
		c.file = document.File
		name := c.spec.Counting.FileGroup(c.file)
		if len(name) > group.MaxName {
			return fmt.Errorf("the name of %.200s… is longer than the %d KiB that --by-file allows: rename it", name, group.MaxName>>10)
		}
		c.grouper.SetGroup([]byte(name))
	}
	return nil
}

// End implements input.Documents.
func (c *counter) End() error {
	if c.distinct == nil {
		return nil
	}
	return c.distinct.EndDocument()
}

// writeRun writes all that was counted, and returns a section for each partition.
func (c *counter) writeRun(w io.Writer) ([]shuffle.Section, error) {
	if c.pieces != nil {
		if err := c.pieces.Flush(); err != nil {
			return nil, err
		}
	}
	return c.combiner.WriteRun(w)
}

func (c *counter) close() {
	if c.pieces != nil {
		c.pieces.Close()
	}
	if c.distinct != nil {
		c.distinct.Close()
	}
	if c.combiner != nil {
		c.combiner.Close()
	}
}
