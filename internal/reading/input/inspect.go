package input

import (
	"context"
	"io"

	"github.com/gabriel-vasile/mimetype"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/store"
)

// Opener returns a function that opens any range of a file, which may be in the uploads.
func Opener(ctx context.Context, files store.Store, uploads job.Location, file job.File) func(offset, length int64) (io.ReadCloser, error) {
	return fetcher{files, uploads}.stream(ctx, job.Piece{File: file}).open
}

// Inspection says what Inspect looks for, besides a file's compression.
type Inspection struct {
	// IsPipe says that the file has no name of its own, so its first bytes must tell whether it is an archive.
	IsPipe bool
	// MeasureFrom is the likely size of text from which a compressed file is measured, so that it can be cut.
	MeasureFrom int64
}

// Inspect fills in what the planner can learn of a file only by opening it. It fails only if the file
// cannot be opened. Whatever is wrong with the content is left for the map task to explain.
func Inspect(ctx context.Context, open func(offset, length int64) (io.ReadCloser, error), file job.File, reading job.Reading, wanted Inspection) (job.File, error) {
	t, err := newSample(ctx, reading)
	if err != nil {
		return file, err
	}
	src := source{job.Piece{File: file, End: file.Size}, open}
	if file.Size == 0 || KindOf(file.Location, reading).Format == job.ParquetInput {
		return file, nil
	}
	stored, err := t.storedHead(src)
	if err != nil {
		return file, err
	}
	file.Compression = string(compressed.BySignature(stored))
	k := KindOfFile(file, reading)
	if wanted.IsPipe {
		// A Word document is a zip archive too, but its members are not its text.
		head, _ := t.decompressedHead(src, k)
		if format := archive.BySignature(head); format == job.Tar || format == job.Zip && mimetype.Detect(head).Is("application/zip") {
			file.Archive = format
		}
	}
	if k.Compression != "" && k.LikelySize(file.Size) < wanted.MeasureFrom {
		return file, nil
	}
	if KindOfFile(file, reading).Format == job.JSONLInput {
		if head, err := t.decompressedHead(src, k); err == nil && t.isMultilineJSON(head) {
			file.Format = job.JSONInput
		}
	}
	if k.Compression != "" {
		if blocks, textSize, err := compressed.Measure(compressed.File{File: file, Format: k.Compression, Open: open}); err == nil {
			file.Blocks, file.TextSize = blocks, textSize
		}
	}
	return file, nil
}
