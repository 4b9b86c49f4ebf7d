// Package input is the worker's side of the input: a Reader fetches the pieces of one
// split, decompresses and decodes them, and feeds the text of their records to a words.Scanner.
//
// Package format says how each file is read. Package planner makes the splits, and looks into files with the functions in sample.go.
package input

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/compressed/bzip2"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/store"
)

// Reader reads the split of one map task.
type Reader struct {
	Store store.Store
	Spec  job.Spec
	// Memory is the memory of the whole task. MemoryFor says how much of it the reader uses.
	Memory int64
	// Frugal makes it use less if all the files seem to be plain text. One that is not may then cause a buffer.ShortError.
	Frugal   bool
	SpillDir string
	// Progress counts the bytes read from the store.
	Progress *atomic.Int64
	// Pipes and TaskNumber are used only if the split is piped.
	Pipes      *SharedPipes
	TaskNumber int
}

// Consumer receives what a Reader reads.
type Consumer struct {
	// Text receives the text. Each file and each record ends with a line feed, unless Verbatim is set, which needs Documents.
	Text     words.Scanner
	Verbatim bool
	// Counted receives the words and counts of an earlier result.
	Counted words.Sink
	// Documents may be nil, which is faster: Text then receives many records as one text.
	Documents Documents
}

// Document is one record, or else one file.
type Document struct {
	// File is the name of the file, or of the archive's member, that holds the document.
	File     job.Location
	IsRecord bool
	// Resumes says that an earlier piece has the start of the document, and Repeats that it has just been read for another of its groups.
	Resumes, Repeats bool
	// Name is a value of the document's job.Reading.By or ID, as valid UTF-8. It is empty if
	// the record has no such value, and it must be copied to be used after Begin returns.
	Name []byte
}

// Documents is told where each document begins and ends. Between the two calls, Consumer.Text
// receives the document's texts: one for a file, and one for each field or list item of a
// record. The last block of each text is scanned with atEnd.
//
// A record in several groups is given once for each. One that has none of the job's fields is no document. If a plain text file is divided
// among pieces, which job.Traits.Indivisible can forbid, each piece begins and ends a
// document, whose text may be empty. An earlier result has no documents, but if the job
// counts by group, Begin alone is called before Consumer.Counted receives the words of another group.
type Documents interface {
	Begin(Document) error
	End() error
}

// MemoryFor says how much memory reading a split may use. The rest of the task's memory is for the table of counts.
func (r Reader) MemoryFor(split job.Split) int64 {
	if split.IsPiped() {
		return r.Pipes.memoryFor(r, split)
	}
	return bytesAhead + r.allowance(split)
}

// allowance is the limit of the buffer.Budget for a split.
func (r Reader) allowance(split job.Split) int64 {
	identifier := format.NewIdentifier(r.Spec)
	if !r.Frugal || slices.ContainsFunc(split, func(piece job.Piece) bool {
		k := identifier.Expect(piece.File)
		return !k.IsPlain() || k.Compression.Properties().HasWindow
	}) {
		return buffer.Allowance(r.Memory)
	}
	// Plain text needs room for at most the longest word and a decompressor of fixed size.
	const decompressing = 8 << 20
	return min(words.MaxLength+decompressing, buffer.Allowance(r.Memory))
}

// Read feeds each of the split's pieces to the consumer.
func (r Reader) Read(ctx context.Context, split job.Split, consumer Consumer) (job.ReadCounters, error) {
	if split.IsPiped() {
		return r.Pipes.read(ctx, r, split, consumer.Text)
	}
	t := r.newTask(ctx, split, consumer)
	for src, err := range (fetcher{r.Store, r.Spec.Uploads()}).sources(ctx, split) {
		if err == nil {
			err = t.read(src)
		}
		if err != nil {
			return job.ReadCounters{}, err
		}
	}
	return t.counter.total(), nil
}

// task reads the pieces of one split.
type task struct {
	*opener
	counter  *counter
	spillDir string
	// The rest is made for the first archive.
	archiveDecoder *compressed.Decoder
	memberStart    []byte
}

func (r Reader) newTask(ctx context.Context, split job.Split, consumer Consumer) *task {
	o := newOpener(ctx, r.Spec, r.allowance(split), r.Progress)
	expected := int64(blockSize)
	if !split.IsPiped() {
		const ratio = 5 // Compression seldom makes text smaller than this.
		expected = ratio * split.Bytes()
	}
	return &task{opener: o, counter: newCounter(o.records, consumer, expected), spillDir: r.SpillDir}
}

// read reads a piece of a file, of an archive, or of an archive's member.
func (t *task) read(src source) error {
	defer t.records.Shrink()
	c, err := t.open(src)
	switch {
	case err != nil:
	case c.kind.Archive != "":
		err = t.readArchive(c)
		return cmp.Or(c.close(), err)
	case c.kind.IsResult:
		err = t.counter.countRows(c.kind.Format)
	default:
		err = t.counter.countRecords(c.kind.Format)
	}
	if err = c.finish(err); err != nil {
		return err
	}
	if c.piece != nil {
		t.records.Counters.BlockSums = bzip2.JoinSums(t.records.Counters.BlockSums, c.piece.Sums())
	}
	// Only the first piece speaks for a file, so that the answer does not depend on the splits.
	if src.Start == 0 && !src.Whole() && !c.kind.IsResult && t.counter.lacksField() {
		_, err = t.lookForField(src)
	}
	return err
}
