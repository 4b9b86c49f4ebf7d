package planner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/store"

	"github.com/wordmill/wordmill/internal/support/hugepage"
)

// Benchmark says where the items are that a job looks for.
type Benchmark struct {
	// Path is anything that could be an input, except a pipe. With no Fields, each line that is not blank is an item.
	Path   string
	Fields []string
	// Memory is the most that reading it may take.
	Memory   int64
	SpillDir string
}

// Read returns the list of the benchmark's items, which words.AppendItem has made.
func (b Benchmark) Read(ctx context.Context, files store.Store) ([]byte, error) {
	list, err := b.read(ctx, files)
	// The usual advice would name the flags of the input.
	lack, lacksField := errors.AsType[record.FieldError](err)
	if !lacksField {
		return list, err
	}
	if err = fmt.Errorf("%s may hold records: give the field of its items with --overlap-field, or save them as plain text with one on each line", b.Path); len(b.Fields) > 0 {
		err = fmt.Errorf("%s lacks a value for --overlap-field %s", b.Path, strings.Join(b.Fields, " or "))
	}
	if lack.Others != "" {
		err = fmt.Errorf("%w (it has %s)", err, lack.Others)
	}
	return nil, err
}

func (b Benchmark) read(ctx context.Context, files store.Store) ([]byte, error) {
	spec := job.Spec{Reading: job.Reading{OnInvalid: job.FailOnInvalid}, Counting: job.Counting{Tokenizer: job.Whitespace}}
	if len(b.Fields) > 0 {
		spec.Reading.Field, spec.Reading.MoreFields = b.Fields[0], b.Fields[1:]
	}
	listing, err := List(ctx, files, spec, Request{Inputs: []string{b.Path}, SpillDir: b.SpillDir})
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	items := &itemList{limit: int(min(words.MaxPhrasesSize, b.Memory/4))}
	items.list = hugepage.Make[byte](int(min(listing.TextBytes(), int64(items.limit))))[:0]
	reader := input.Reader{Store: files, Spec: listing.spec, Memory: b.Memory, SpillDir: b.SpillDir, Progress: new(atomic.Int64)}
	var total job.ReadCounters
	for file, err := range listing.all() {
		if err == nil {
			err = b.checkFile(ctx, files, listing, file)
		}
		if err != nil {
			return nil, err
		}
		counters, err := reader.Read(ctx, job.Split{{File: file.File, End: file.Size}}, input.Consumer{Text: items, Documents: items, Verbatim: true})
		if err != nil {
			return nil, err
		}
		total.Add(counters)
	}
	switch {
	case total.CheckField(spec.Reading) != nil:
		return nil, new(record.Source).LacksField("", total.Fields)
	case total.SkippedRecords > 0:
		return nil, fmt.Errorf("%s has no value in the field in %d of its records, so its items could not be numbered: take those records out", b.Path, total.SkippedRecords)
	case items.count == 0:
		return nil, fmt.Errorf("%s holds no items", b.Path)
	}
	return items.list, nil
}

// checkFile refuses a table that would be taken for lines of text, whose items could then never be found.
func (b Benchmark) checkFile(ctx context.Context, files store.Store, listing *Listing, file listed) error {
	if file.Stream > 0 {
		return errors.New("a benchmark cannot be a pipe: save it as a file")
	}
	if len(b.Fields) > 0 {
		return nil
	}
	if input.LooksLikeRecords(ctx, listing.spec, file.File, input.Opener(ctx, files, listing.spec, file.File)) {
		return new(record.Source).LacksField("", "")
	}
	return nil
}

// itemList makes an item of each record, with a space between its values, and of each line of any other document.
type itemList struct {
	list, item   []byte
	count, limit int
	isRecord     bool
}

func (l *itemList) Begin(document input.Document) error {
	l.isRecord = document.IsRecord
	return nil
}

func (l *itemList) Scan(block []byte, atEnd bool) (int, error) {
	if l.isRecord {
		if l.item = append(l.item, block...); atEnd {
			l.item = append(l.item, ' ')
		}
		return len(block), l.checkSize()
	}
	for rest := block; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			l.item = append(l.item, rest...)
			break
		}
		l.item, rest = append(l.item, rest[:end]...), rest[end+1:]
		if err := l.End(); err != nil {
			return 0, err
		}
	}
	return len(block), l.checkSize()
}

func (l *itemList) End() error {
	err := l.checkSize()
	if item := bytes.TrimSpace(bytes.TrimPrefix(l.item, []byte("\uFEFF"))); l.isRecord || len(item) > 0 {
		l.list, l.count = words.AppendItem(l.list, item), l.count+1
	}
	l.item = l.item[:0]
	return err
}

func (l *itemList) checkSize() error {
	switch size := len(l.list) + len(l.item); {
	case len(l.item) > words.MaxItem:
		return fmt.Errorf("item %d is longer than %d MiB", l.count+1, words.MaxItem>>20)
	case size > words.MaxPhrasesSize:
		return fmt.Errorf("the items may have at most %d MiB together", words.MaxPhrasesSize>>20)
	case size > l.limit:
		return errors.New("the items take more memory than the job has: raise --memory")
	}
	return nil
}
