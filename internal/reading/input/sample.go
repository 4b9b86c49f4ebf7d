package input

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/format/csvrecord"
	"github.com/wordmill/wordmill/internal/reading/format/jsonrecord"
	"github.com/wordmill/wordmill/internal/reading/record"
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
		if blocks, textSize, err := compressed.Measure(ctx, c.compressedFile()); err == nil {
			file.Blocks, file.TextSize = blocks, textSize
		}
	}
	return c.kind, c.close()
}

// sample opens a whole file, ignoring invalid bytes, and calls look. It returns the store's failure apart from other errors.
func sample(ctx context.Context, spec job.Spec, src source, memory int64, look func(format.Kind, *record.Source) error) (failure, _ error) {
	spec.Reading.OnInvalid = job.ReplaceInvalid
	o := newOpener(ctx, spec, memory, new(atomic.Int64))
	c, err := o.open(src)
	if err == nil {
		err = look(c.kind, o.records)
	}
	err = c.finish(err)
	return c.stored.failure, err
}

// IsDescription reports whether a file that is format.IsNamedAsDescription really is one. It is data if it starts with a record.
func IsDescription(ctx context.Context, spec job.Spec, file job.File, open record.Opener) (bool, error) {
	if file.Size == 0 || format.IsDatasetMetadata(file.Location) {
		return true, nil
	}
	spec.Reading.SkipBadRecords = false
	failure, err := sample(ctx, spec, whole(file, open), sampleMemory, func(k format.Kind, src *record.Source) error {
		src.Fields = spec.Reading.FieldList()
		src.Counted = len(src.Fields)
		records, err := k.Open(src)
		if err != nil {
			return err
		}
		defer records.Close()
		return records.Next()
	})
	return err != nil, failure
}

// CheckWithoutField is for a file of records in a job that names no field. It fails, and lists the fields to choose from,
// unless the file is JSON that holds strings.
func CheckWithoutField(ctx context.Context, spec job.Spec, file job.File, open record.Opener) error {
	spec.Reading.OnInvalid, spec.Reading.SkipBadRecords = job.ReplaceInvalid, true
	formats := []job.InputFormat{spec.Reading.InputFormat}
	if !format.NewIdentifier(spec).Expect(file).HasRecords {
		formats = []job.InputFormat{format.JSONLines, format.JSON} // It is named .json. Arrays on several lines pass for bad lines of the first.
	}
	for i := 0; i < len(formats) && file.Size > 0; i++ {
		spec.Reading.InputFormat = formats[i]
		if found, err := newOpener(ctx, spec, sampleMemory, new(atomic.Int64)).lookForField(whole(file, open)); found || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s %w", file.Location, new(record.Source).LacksField("", ""))
}

// LooksLikeRecords reports whether a file that the job reads as plain text is JSON or a table, or is an archive, which could hold either.
func LooksLikeRecords(ctx context.Context, spec job.Spec, file job.File, open record.Opener) (looks bool) {
	// Whatever stops the sample is left for the reader to explain.
	_, _ = sample(ctx, spec, whole(file, open), sampleMemory, func(k format.Kind, src *record.Source) error {
		if looks = k.Archive != ""; !k.IsPlain() {
			return nil
		}
		head, whole, err := src.Text.Peek(format.HeadSize)
		looks = k.Suffix == ".csv" || k.Suffix == ".tsv" || csvrecord.IsTable(head, whole) || jsonrecord.ShapeOf(head, whole) != jsonrecord.NotJSON
		return err
	})
	return looks
}

// Sizes describes the text at the start of a file.
type Sizes struct {
	Bytes, Lines, Documents int64
	OfRecords               bool
}

// SampleSizes measures the first documents of a file that is no archive. Whatever stops it is left for the map task to explain.
func SampleSizes(ctx context.Context, spec job.Spec, file job.File, open record.Opener) (s Sizes) {
	const mostBytes, mostDocuments = 256 << 10, 1000
	measure := func(value *record.Value) (err error) {
		text := value.Text
		if value.Stream != nil {
			text, err = io.ReadAll(io.LimitReader(value.Stream, mostBytes))
		}
		s.Bytes += int64(len(text))
		s.Lines += 1 + int64(bytes.Count(bytes.TrimSpace(text), []byte("\n")))
		return err
	}
	_, _ = sample(ctx, spec, whole(file, open), inspectionMemory, func(k format.Kind, src *record.Source) error {
		if k.Archive != "" || k.IsResult {
			return nil
		}
		s.OfRecords, src.Fields, src.Counted = k.HasRecords, []string{cmp.Or(spec.Reading.Field, k.DefaultField)}, 1
		records, err := k.Open(src)
		if err != nil {
			return err
		}
		defer records.Close()
		for err == nil && s.Bytes < mostBytes && s.Documents < mostDocuments && records.Next() == nil {
			s.Documents++
			err = records.Read(0, measure)
		}
		return err
	})
	return s
}
