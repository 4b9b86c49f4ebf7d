package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
)

// The functions in this file look into the start of a file, without counting it.

const (
	// maxSample is the offset after which a sample takes no further record.
	maxSample = 4 << 20
	// sampleMemory is for one file at a time, and inspectionMemory for each of several at once.
	sampleMemory, inspectionMemory = 256 << 20, 16 << 20
)

// Opener returns a function that opens any range of a file, which may be in the job's uploads.
func Opener(ctx context.Context, files store.Store, spec job.Spec, file job.File) record.Opener {
	return fetcher{files, spec.Uploads()}.stream(ctx, job.Piece{File: file}).open
}

func whole(file job.File, open record.Opener) source {
	return source{job.Piece{File: file, End: file.Size}, open}
}

// Inspection says what Inspect looks for, besides a file's compression.
type Inspection struct {
	// OfPipe is that of format.Head.
	OfPipe bool
	// MeasureFrom is the likely size of text from which a compressed file is looked into, so that it can be cut.
	MeasureFrom int64
}

// Inspect notes in a file what the planner can learn only by opening it. It fails only if the
// file cannot be opened. Whatever is wrong with the content is left for the map task to explain.
func Inspect(ctx context.Context, spec job.Spec, file *job.File, open record.Opener, wanted Inspection) (format.Kind, error) {
	memory := int64(inspectionMemory)
	if wanted.OfPipe {
		memory = sampleMemory
	}
	c := newOpener(ctx, spec, memory, new(atomic.Int64)).newContent(whole(*file, open))
	isLarge := func(compression compressed.Format) bool {
		return compression.Properties().Ratio*file.Size >= wanted.MeasureFrom
	}
	head := format.Head{OfPipe: wanted.OfPipe, Read: func(compression compressed.Format) ([]byte, error) {
		if file.Size == 0 || compression != "" && !wanted.OfPipe && !isLarge(compression) {
			return nil, nil
		}
		return c.fetchHead(compression)
	}}
	c.kind, _ = c.identifier.Identify(*file, head)
	c.identifier.Note(file, c.kind)
	if c.kind.Compression != "" && isLarge(c.kind.Compression) {
		if blocks, textSize, err := compressed.Measure(c.compressedFile()); err == nil {
			file.Blocks, file.TextSize = blocks, textSize
		}
	}
	return c.kind, c.close()
}

// sample opens a whole file, ignoring invalid bytes, and calls look. It returns the store's failure apart from other errors.
func sample(ctx context.Context, spec job.Spec, src source, look func(*format.Format, *record.Source) error) (failure, _ error) {
	spec.Reading.OnInvalid = job.ReplaceInvalid
	o := newOpener(ctx, spec, sampleMemory, new(atomic.Int64))
	c, err := o.open(src)
	if err == nil {
		err = look(c.kind.Format, o.records)
	}
	err = c.finish(err)
	return c.stored.failure, err
}

// SampleRows yields the rows of one part of an earlier result, up to any error. That is left for the map task to explain.
func SampleRows(ctx context.Context, spec job.Spec, file job.File, open record.Opener) iter.Seq[*result.Row] {
	return func(yield func(*result.Row) bool) {
		if file.Size == 0 {
			return
		}
		_, _ = sample(ctx, spec, whole(file, open), func(f *format.Format, src *record.Source) error {
			if f.Rows == nil {
				return nil // It is an archive.
			}
			for row, err := range f.Rows(src) {
				if err != nil || !yield(row) {
					break
				}
			}
			return nil
		})
	}
}

// IsDescription reports whether a file that is format.IsNamedAsDescription really is one. It is data if it starts with a record.
func IsDescription(ctx context.Context, spec job.Spec, file job.File, open record.Opener) (bool, error) {
	if file.Size == 0 || format.IsDatasetMetadata(file.Location) {
		return true, nil
	}
	spec.Reading.SkipBadRecords = false
	failure, err := sample(ctx, spec, whole(file, open), func(f *format.Format, src *record.Source) error {
		src.Fields = spec.Reading.FieldList()
		src.Counted = len(src.Fields)
		records, err := f.Open(src)
		if err != nil {
			return err
		}
		defer records.Close()
		return records.Next()
	})
	return err != nil, failure
}

// RefuseWithoutField says that a file of records needs --field. Unless the file is empty, it lists the fields to choose from.
func RefuseWithoutField(ctx context.Context, spec job.Spec, file job.File, open record.Opener) error {
	// The file is read as it would be with a field.
	spec.Reading.Field, spec.Reading.SkipBadRecords = "any", true
	var choices, otherwise string
	if !format.NewIdentifier(spec).Expect(file).ReadsRanges {
		otherwise = ". With --input-format text, every file is counted as plain text, including the field names and punctuation of JSON"
	}
	if file.Size > 0 {
		var fields job.FieldNames
		_, err := sample(ctx, spec, whole(file, open), func(f *format.Format, src *record.Source) error { return listFields(f, src, &fields) })
		if fields != "" {
			choices = fmt.Sprintf(" (it has %s)", fields)
		} else if err != nil {
			return err
		}
	}
	return fmt.Errorf("%s holds records: name the field to count with --field%s%s", file.Location, choices, otherwise)
}

// listFields adds the fields of a file's header, and those of its first records.
func listFields(f *format.Format, src *record.Source, fields *job.FieldNames) error {
	r, err := f.Open(src)
	if err != nil {
		return err
	}
	defer r.Close()
	r.ListFields(fields.Add)
	for n := 0; n < sampledRecords && src.Text.Offset() <= maxSample; n++ {
		if err := r.Next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, record.ErrSkipped) {
			return err
		}
		r.ListFields(fields.Add)
	}
	return nil
}
