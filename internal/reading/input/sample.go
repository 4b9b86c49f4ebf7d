package input

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// maxSample is the offset after which a sample takes no further line.
const maxSample = 4 << 20

var errSampled = errors.New("the sample is complete")

// newSample prepares to read the start of a file, without counting it.
func newSample(ctx context.Context, reading job.Reading) (*task, error) {
	const memory = 512 << 20
	reading.OnInvalid = job.ReplaceInvalid
	reader := Reader{Spec: job.Spec{Rules: job.CurrentRules, Reading: reading}, Memory: memory, Progress: new(atomic.Int64)}
	return reader.newTask(ctx, nil, Consumer{})
}

// wholeFile is the source of a file that has not been uploaded.
func wholeFile(ctx context.Context, files store.Store, file job.File) source {
	return fetcher{store: files}.stream(ctx, job.Piece{File: file, End: file.Size})
}

// listFields lists the fields that can be counted in a file of records, or in its first records.
// With an error, it still returns the fields that it saw before.
func listFields(ctx context.Context, src source, reading job.Reading) (job.FieldNames, error) {
	reading.SkipBadRecords = true
	t, err := newSample(ctx, reading)
	if err != nil {
		return "", err
	}
	k := KindOf(src.Location, reading)
	if !k.HasFields() {
		k.Format = job.JSONLInput
	}
	// A task that has no fields to count only lists them.
	t.name, t.fields = src.Location, nil
	err = t.readAs(src, k)
	return t.counters.Fields, unlessSampled(err)
}

// SampleWords returns up to limit words from the start of one part of an earlier result.
// With an error, it still returns the words that it saw before.
func SampleWords(ctx context.Context, files store.Store, file job.File, reading job.Reading, limit int) (sample [][]byte, err error) {
	t, err := newSample(ctx, reading)
	if err != nil || file.Size == 0 {
		return nil, err
	}
	t.counted.Sink = func(batch words.Batch) error {
		for _, span := range batch.Positions {
			if sample = append(sample, bytes.Clone(batch.Text[span.Start:span.End])); len(sample) == limit || t.records.Offset() > maxSample {
				return errSampled
			}
		}
		return nil
	}
	if err = t.readAs(wholeFile(ctx, files, file), KindOf(file.Location, reading)); !errors.Is(err, errSampled) {
		_ = t.counted.Flush()
	}
	return sample, unlessSampled(err)
}

func unlessSampled(err error) error {
	if errors.Is(err, errSampled) {
		return nil
	}
	return err
}
