// Package input is the worker's side of the input: a Reader fetches the pieces of one
// split, decompresses and decodes them, and feeds their text to a words.Scanner.
//
// Package planner makes the splits. It uses KindOf too, so both sides agree on how a
// file is read and on whether it can be split.
package input

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format/parquet"
	"github.com/wordmill/wordmill/internal/store"
)

// Reader reads the split of one map task.
type Reader struct {
	Store store.Store
	Spec  job.Spec
	// Memory is the memory of the whole task. MemoryFor says how much of it the reader uses.
	Memory   int64
	SpillDir string
	// Progress counts the bytes read from the store.
	Progress *atomic.Int64
	// ExpectWindows makes MemoryFor leave room for a decompression window, whatever the files are named.
	ExpectWindows bool
	// Pipes and TaskNumber are used only if the split is piped.
	Pipes      *SharedPipes
	TaskNumber int
}

// Consumer receives what a Reader reads.
type Consumer struct {
	// Text receives the text. Each file and each record ends with a line feed.
	Text words.Scanner
	// Counted receives the words and counts of an earlier result.
	Counted words.Sink
	// Documents may be nil, which is faster: Text then receives many records as one text.
	Documents Documents
}

// MemoryFor says how much memory reading a split may use. The rest of the task's memory is for the table of counts.
func (r Reader) MemoryFor(split job.Split) int64 {
	if split.IsPiped() {
		return r.Pipes.memoryFor(r, split)
	}
	// Plain text needs room for at most the longest word and a decompressor of fixed size.
	const decompressing = 8 << 20
	allowance := buffer.Allowance(r.Memory)
	if r.isAllPlain(split) {
		return bytesAhead + min(words.MaxLength+decompressing, allowance)
	}
	return bytesAhead + allowance
}

func (r Reader) isAllPlain(split job.Split) bool {
	return !r.ExpectWindows && !slices.ContainsFunc(split, func(piece job.Piece) bool {
		k := KindOfFile(piece.File, r.Spec.Reading)
		return !k.isPlain() || k.Archive != "" || k.Compression.HasWindow()
	})
}

// Read feeds each of the split's pieces to the consumer.
func (r Reader) Read(ctx context.Context, split job.Split, consumer Consumer) (job.ReadCounters, error) {
	if split.IsPiped() {
		return r.Pipes.read(ctx, r, consumer.Text)
	}
	t, err := r.newTask(ctx, split, consumer)
	if err != nil {
		return job.ReadCounters{}, err
	}
	t.lacksWindow = r.isAllPlain(split)
	for src, err := range (fetcher{r.Store, r.Spec.Uploads()}).sources(ctx, split) {
		if err == nil {
			err = t.read(src)
		}
		if err != nil {
			return job.ReadCounters{}, err
		}
	}
	return t.finalCounters(), nil
}

func (t *task) finalCounters() job.ReadCounters {
	if t.rules == job.FirstRules {
		t.counters.Documents = 0
	}
	if t.counters.HasFound(len(t.fields)) {
		t.counters.Fields = ""
	}
	return t.counters
}

// task holds the state of reading one split.
type task struct {
	ctx     context.Context
	rules   job.Rules
	reading job.Reading
	// fields are the ones that are counted.
	fields   []string
	charset  charset.Charset
	counting job.Counting
	// indivisible is the unit of plain text that must not be cut.
	indivisible job.Unit
	progress    *atomic.Int64

	// name is that of the file that is being read, and continues says that an earlier piece holds its start.
	name      job.Location
	continues bool

	documents Documents
	feeder    *feeder
	counted   countedBatch
	counters  job.ReadCounters

	budget  *buffer.Budget
	decoder *compressed.Decoder
	// lacksWindow says that the task's memory was divided without room for a decompression window.
	lacksWindow bool
	records     *buffer.Reader
	columns     *parquet.Reader
	// members chooses among the members of archives. The two buffers are made for the first archive.
	members        job.MemberFilter
	archiveDecoder *compressed.Decoder
	memberStart    []byte
	// lineBuffer is used only if each line is handed on as a document.
	lineBuffer *bufio.Reader
	// group is the name of the latest record's group, and sampled is how many records have had their fields listed.
	group   []byte
	sampled int
	// firstRead is the buffer for the first read of each file.
	firstRead []byte
	// repaired is a copy of the latest record that had invalid bytes, with those bytes replaced.
	repaired []byte
	// head holds the first stored bytes of headFile.
	headFile job.File
	head     []byte
}

func (r Reader) newTask(ctx context.Context, split job.Split, consumer Consumer) (*task, error) {
	declared, err := charset.ByLabel(r.Spec.Reading.Encoding)
	if err != nil {
		return nil, err
	}
	if r.Spec.Rules == job.FirstRules {
		declared = declared.AsInFirstRelease()
	}
	var expected int64
	for _, piece := range split {
		if expected += KindOfFile(piece.File, r.Spec.Reading).LikelySize(piece.End - piece.Start); expected > blockSize {
			break
		}
	}
	budget := buffer.NewBudget(r.Memory)
	return &task{
		ctx: ctx, rules: r.Spec.Rules, reading: r.Spec.Reading, fields: r.Spec.Reading.FieldList(), charset: declared, counting: r.Spec.Counting, progress: r.Progress,
		indivisible: r.Spec.Counting.Indivisible(), documents: consumer.Documents, members: r.Spec.Members,
		feeder: newFeeder(consumer.Text, budget, expected), counted: countedBatch{Collector: words.Collector{Sink: consumer.Counted}},
		budget: budget, decoder: compressed.NewDecoder(budget), records: buffer.NewReader(budget), firstRead: make([]byte, firstReadSize),
	}, nil
}

func (t *task) read(src source) error {
	k := t.kindOf(src.File)
	if k.Archive != "" {
		return t.readArchive(src, k)
	}
	return t.readFile(src, k)
}

// readFile reads a piece of a file, or of a member of an archive.
func (t *task) readFile(src source, k Kind) error {
	defer t.shrink()
	t.name, t.continues = src.Location, src.Start > 0
	return t.readAs(src, k)
}

func (t *task) readAs(src source, k Kind) error {
	if k.Format != job.ParquetInput {
		if err := t.readText(src, k); !errors.Is(err, errIsParquet) {
			return err
		}
	}
	return t.readParquet(src)
}

// formatReader says where a file of some format may be cut, and returns the function that reads
// it. That function needs only the decompressed and decoded stream, and the file's name in t.name.
func (t *task) formatReader(format job.InputFormat) (cuts, func(io.Reader) error) {
	switch format {
	case job.JSONLInput:
		return betweenLines, t.readJSONLines
	case job.JSONInput:
		return nowhere, t.readMultilineJSON
	case job.CSVInput, job.TSVInput, job.UnquotedTSVInput:
		return nowhere, func(text io.Reader) error { return t.readTable(text, dialects[format]) }
	case job.WETInput:
		return nowhere, t.readWET
	case job.LinesInput:
		return afterLineFeeds, t.readLines
	case job.CountsInput:
		return betweenLines, t.readCounts
	case job.TextInput:
		return textCuts(t.indivisible, t.counting), t.readPlain
	default:
		return nowhere, func(io.Reader) error {
			return fmt.Errorf("this worker does not know the input format %q: upgrade it", format)
		}
	}
}

// shrink frees the large buffers of one file, so that the next file has the whole budget.
func (t *task) shrink() {
	t.decoder.Shrink()
	t.records.Shrink()
	t.repaired = nil
	t.budget.Release(buffer.Values)
	t.budget.Release(buffer.Repair)
	t.budget.Release(buffer.Footer)
	t.budget.Release(buffer.Member)
}
