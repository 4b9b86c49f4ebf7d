package planner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	// Path is anything that could be an input, except a pipe.
	Path string
	// Each value of a single field is an item. Several Fields are joined into one item for each record.
	// With none, each line that is not blank is an item, and Lines says that this holds even for what looks like records.
	Fields []string
	Lines  bool
	// Memory is the most that reading it may take.
	Memory   int64
	SpillDir string
}

// adviceForInput is in the messages of readers, and would be of no use for a benchmark.
var adviceForInput = regexp.MustCompile(`--(encoding|on-invalid|skip-bad-records|input-format|records)\b`)

// Read returns the list of the benchmark's items, which words.AppendItem has made.
func (b Benchmark) Read(ctx context.Context, files store.Store) ([]byte, error) {
	items, err := b.read(ctx, files)
	if err == nil && len(b.Fields) > 1 {
		err = b.checkFirstField(ctx, files)
	}
	if lack, lacksField := errors.AsType[record.FieldError](err); lacksField {
		return nil, b.explainLack(lack.Others)
	} else if err != nil && adviceForInput.MatchString(err.Error()) {
		return nil, fmt.Errorf("%w. But those flags apply only to the input: save the benchmark as well-formed UTF-8, and name any field with --overlap-field", err)
	}
	return items.list, err
}

func (b Benchmark) explainLack(others job.FieldNames) error {
	var has string
	if others != "" {
		has = fmt.Sprintf(" (it has %s)", others)
	}
	if len(b.Fields) == 0 {
		return fmt.Errorf("%s may hold records%s: give the field of its items with --overlap-field or, if each line is an item, --overlap-lines", b.Path, has)
	}
	missing := b.Fields[max(slices.IndexFunc(b.Fields, func(field string) bool { return !others.Has(field) }), 0)]
	return fmt.Errorf("%s lacks a value for --overlap-field %s%s: check the name, and give a table a first row that names its columns", b.Path, missing, has)
}

// checkFirstField refuses to join a list of questions into one item, which no short question could then match.
func (b Benchmark) checkFirstField(ctx context.Context, files store.Store) error {
	b.Fields = b.Fields[:1]
	items, err := b.read(ctx, files)
	if err == nil && items.count > items.records {
		return fmt.Errorf("%s has several values of %q in one record, which may be several items: give only that --overlap-field, or give another one first", b.Path, b.Fields[0])
	}
	return err
}

func (b Benchmark) read(ctx context.Context, files store.Store) (items itemList, _ error) {
	spec := job.Spec{Reading: job.Reading{OnInvalid: job.FailOnInvalid}, Counting: job.Counting{Tokenizer: job.Whitespace}}
	if len(b.Fields) > 0 {
		spec.Reading.Field, spec.Reading.MoreFields = b.Fields[0], b.Fields[1:]
	} else if b.Lines {
		spec.Reading.InputFormat = job.TextInput
	}
	listing, err := List(ctx, files, spec, Request{Inputs: []string{b.Path}, SpillDir: b.SpillDir})
	if err != nil {
		return items, err
	}
	defer listing.Close()
	items = itemList{joins: len(b.Fields) > 1, limit: int(min(words.MaxPhrasesSize, b.Memory/4))}
	items.list = hugepage.Make[byte](int(min(listing.TextBytes(), int64(items.limit))))[:0]
	reader := input.Reader{Store: files, Spec: listing.spec, Memory: b.Memory, SpillDir: b.SpillDir, Progress: new(atomic.Int64)}
	var total job.ReadCounters
	for file, err := range listing.all() {
		if err == nil {
			err = b.checkFile(ctx, files, listing, file)
		}
		if err != nil {
			return items, err
		}
		counters, err := reader.Read(ctx, job.Split{{File: file.File, End: file.Size}}, input.Consumer{Text: &items, Documents: &items, Verbatim: true})
		if err != nil {
			return items, err
		}
		total.Add(counters)
	}
	switch {
	case total.CheckField(spec.Reading) != nil:
		return items, new(record.Source).LacksField("", total.Fields)
	case total.SkippedRecords > 0:
		return items, fmt.Errorf("%s has no value for %q in %d of its records, so its items could not be numbered: take those records out", b.Path, spec.Reading.Field, total.SkippedRecords)
	case items.count == 0:
		return items, fmt.Errorf("%s holds no items", b.Path)
	}
	return items, nil
}

// checkFile refuses a table that would be taken for lines of text, whose items could then never be found.
func (b Benchmark) checkFile(ctx context.Context, files store.Store, listing *Listing, file listed) error {
	if file.Stream > 0 {
		return fmt.Errorf("%s is empty, or is a pipe: save the items as a file", file.Location)
	}
	if len(b.Fields) > 0 || b.Lines {
		return nil
	}
	if input.LooksLikeRecords(ctx, listing.spec, file.File, input.Opener(ctx, files, listing.spec, file.File)) {
		return new(record.Source).LacksField("", "")
	}
	return nil
}

// itemList makes an item of each value, or else joins those of a record with spaces. Of any other document, each line is an item.
type itemList struct {
	list, item            []byte
	count, records, limit int
	joins, isRecord       bool
}

func (l *itemList) Begin(document input.Document) error {
	if l.isRecord = document.IsRecord; l.isRecord {
		l.records++
	}
	return nil
}

func (l *itemList) Scan(block []byte, atEnd bool) (int, error) {
	if l.isRecord {
		if l.item = append(l.item, block...); atEnd && !l.joins {
			return len(block), l.endItem()
		} else if atEnd {
			l.item = append(l.item, ' ')
		}
		return len(block), l.checkSize()
	}
	for rest := block; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(b byte) bool { return b == '\r' || b == '\n' })
		if end < 0 {
			l.item = append(l.item, rest...)
			break
		}
		l.item, rest = append(l.item, rest[:end]...), rest[end+1:]
		if err := l.endItem(); err != nil {
			return 0, err
		}
	}
	return len(block), l.checkSize()
}

func (l *itemList) End() error {
	if l.isRecord && !l.joins {
		return nil
	}
	return l.endItem()
}

func (l *itemList) endItem() error {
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
