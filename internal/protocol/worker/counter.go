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
//	           ├───────▶ pieces ──────────────────▲
//	           └───────▶ auditor ─────────────────▲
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
	auditor  auditor
	combiner *combine.Combiner
	// add is the first step after the scanner. If addPieces is set, the scanner leaves some of its work to that.
	add, addPieces words.Sink

	// file holds the current document, and span is that of the scanner.
	file job.Location
	span job.Span
	// document is the current one, as far as it has been scanned.
	document combine.Document
	fileName []byte
}

// auditor takes the words of each document, and gives the combiner keys that describe the documents.
type auditor interface {
	Add(words.Batch) error
	EndDocument(combine.Document) error
	// Finish returns how many words it has counted.
	Finish() (uint64, error)
	Close()
}

// memoryShares divide a task's memory among the steps of a counter. The rest is for the table that takes its words.
type memoryShares struct{ cache, pieces, distinct, rest int64 }

func (a *attempt) divideMemory(rules *words.Rules, memory int64) (shares memoryShares) {
	if c := a.spec.Counting; rules.CountsPieces() && (c.Stats || !a.spec.Grouped() && !c.CountDocuments) {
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
	switch a.spec.Counting.Audit() {
	case job.StatsAudit:
		lengths := combine.NewLengths(ctx, shares.pieces, rules, sink)
		if c.auditor, c.add = lengths, lengths.Add; shares.pieces > 0 {
			c.addPieces = lengths.AddPieces
		}
		return c
	case job.OverlapAudit:
		c.auditor = combine.NewOverlaps(ctx, rules.Benchmark, sink)
		c.add = c.auditor.Add
		return c
	}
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
		c.addPieces = c.pieces.Add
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

// addUnseenRows gives a row to every item of a benchmark, and to every phrase unless there are groups. Only one task does so.
func (c *counter) addUnseenRows(task job.Task) error {
	if overlaps, hasItems := c.auditor.(*combine.Overlaps); hasItems && task.Number == 0 {
		return overlaps.ListItems()
	}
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
	if c.addPieces != nil {
		c.scanner = c.rules.NewPieceScanner(c.addPieces, c.add)
	} else {
		c.scanner = c.rules.NewScannerWithin(c.span, c.add)
	}
	consumer := input.Consumer{Text: c, Counted: c.rules.Respell(c.add), Verbatim: c.traits.Verbatim}
	if c.traits.NeedsDocuments {
		consumer.Documents = c
	}
	return consumer
}

// Scan implements words.Scanner.
func (c *counter) Scan(block []byte, atEnd bool) (int, error) {
	consumed, err := c.scanner.Scan(block, atEnd)
	c.document.Size += uint64(consumed)
	return consumed, err
}

// Begin implements input.Documents.
func (c *counter) Begin(document input.Document) error {
	span := c.traits.TextSpan
	if document.IsRecord {
		span = c.traits.RecordSpan
	}
	if span != c.span {
		c.span, c.scanner = span, c.rules.NewScannerWithin(span, c.add)
	}
	if document.Resumes {
		words.Resume(c.scanner)
	}
	if c.spec.Counting.NamesFiles() && document.File != c.file {
		c.file, c.fileName = document.File, []byte(c.spec.Counting.FileName(document.File))
		if len(c.fileName) > group.MaxName {
			return fmt.Errorf("the name of %.200s… is longer than the %d KiB that a result allows: rename it", c.fileName, group.MaxName>>10)
		}
	}
	name := document.Name
	if len(name) == 0 {
		name = c.fileName
	}
	c.document = combine.Document{Name: append(c.document.Name[:0], name...), Repeats: document.Repeats}
	if c.grouper != nil {
		c.grouper.SetGroup(c.document.Name)
	}
	return nil
}

// End implements input.Documents.
func (c *counter) End() error {
	switch {
	case c.auditor != nil:
		return c.auditor.EndDocument(c.document)
	case c.distinct != nil:
		return c.distinct.EndDocument()
	}
	return nil
}

// writeRun writes all that was counted. It returns a section for each partition, and the number of words.
func (c *counter) writeRun(w io.Writer) (sections []shuffle.Section, words uint64, err error) {
	if c.pieces != nil {
		err = c.pieces.Flush()
	} else if c.auditor != nil {
		words, err = c.auditor.Finish()
	}
	if err != nil {
		return nil, 0, err
	}
	if sections, err = c.combiner.WriteRun(w); c.auditor == nil {
		words = c.combiner.Words()
	}
	return sections, words, err
}

func (c *counter) close() {
	if c.pieces != nil {
		c.pieces.Close()
	}
	if c.auditor != nil {
		c.auditor.Close()
	}
	if c.distinct != nil {
		c.distinct.Close()
	}
	if c.combiner != nil {
		c.combiner.Close()
	}
}
