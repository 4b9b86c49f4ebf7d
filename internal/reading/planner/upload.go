package planner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// Upload copies the inputs that workers cannot open into the uploads of a job, one after another.
// Pipes are always copied, and local files are copied unless the job is embedded. It calls
// progress with the number of bytes copied so far.
func (l *Listing) Upload(ctx context.Context, files store.Store, id job.ID, progress func(int64)) error {
	l.spec.ID = id
	blob := l.spec.Uploads()
	if !l.HasPipes() && (l.spec.Embedded || l.LocalBytes == 0) {
		return nil
	}
	writer := store.NewBlobWriter(ctx, files, blob)
	defer writer.Abort()
	buffer := make([]byte, 1<<20)
	var pipes []ranked
	err := l.rewrite(func(file *listed) (bool, error) {
		if file.Stream == 0 && (file.Location.IsS3() || l.spec.Embedded) {
			return true, nil
		}
		offset := writer.Size()
		size, err := l.copy(ctx, files, *file, reportingWriter{writer, progress}, buffer)
		if file.Size, file.Version, file.Uploaded, file.UploadOffset = size, "", true, offset; file.Stream > 0 {
			file.Stream = 0
			pipes = append(pipes, ranked{listed: *file, place: l.Files})
		}
		return true, err
	})
	if err != nil {
		return err
	}
	l.streams = nil
	if err := writer.Close(); err != nil {
		return err
	}
	return l.inspect(ctx, files, pipes)
}

type reportingWriter struct {
	blob     *store.BlobWriter
	progress func(int64)
}

func (w reportingWriter) Write(p []byte) (int, error) {
	n, err := w.blob.Write(p)
	w.progress(w.blob.Size())
	return n, err
}

// Fingerprint digests the input: objects by name and ETag, and local files by
// content alone, because a retried CI step has new paths and new times.
// describe returns the part of a local name that changes how the bytes are read.
func (l *Listing) Fingerprint(ctx context.Context, files store.Store, describe func(job.File) string) (string, error) {
	all := sha256.New()
	buffer := make([]byte, 1<<20)
	for file, err := range l.all() {
		if err != nil {
			return "", err
		}
		if file.Location.IsS3() {
			_, _ = fmt.Fprintf(all, "%q %q\n", file.Location, file.Version)
		} else {
			content := sha256.New()
			if file.Stream > 0 {
				file.File, err = l.keepCopy(ctx, file, content, buffer)
			} else {
				_, err = l.copy(ctx, files, file, content, buffer)
			}
			if err != nil {
				return "", err
			}
			_, _ = fmt.Fprintf(all, "%q %x\n", describe(file.File), content.Sum(nil))
		}
		// The filters chose the other files, but they have yet to choose an archive's members.
		if m := l.spec.Filter; l.identifier.Expect(file.File).Archive != "" {
			_, _ = fmt.Fprintf(all, "%q %q %t\n", m.Include, m.Exclude, m.Hidden)
			if len(m.Include)+len(m.Exclude) > 0 {
				_, _ = fmt.Fprintf(all, "%q\n", file.FoundAs)
			}
		}
	}
	return hex.EncodeToString(all.Sum(nil)), nil
}

// keepCopy reads a stream into w, and arranges for it to be readable again. It returns what the stream turned out to be.
func (l *Listing) keepCopy(ctx context.Context, file listed, w io.Writer, buffer []byte) (job.File, error) {
	kept, err := spill.Create(l.spillDir)
	if err != nil {
		return file.File, err
	}
	l.copies = append(l.copies, kept)
	if file.Size, err = l.copy(ctx, nil, file, io.MultiWriter(kept, w), buffer); err != nil {
		return file.File, err
	}
	l.streams[file.Stream-1] = input.NewPipe(file.Location, func() (io.ReadCloser, error) { return kept.OpenRange(0, file.Size) })
	_, err = input.Inspect(ctx, l.spec, &file.File, kept.OpenRange, input.Inspection{OfPipe: true, MeasureFrom: math.MaxInt64})
	return file.File, err
}

func (l *Listing) copy(ctx context.Context, files store.Store, file listed, w io.Writer, buffer []byte) (int64, error) {
	var source io.ReadCloser
	var err error
	if file.Stream > 0 {
		source = l.streams[file.Stream-1].Open(ctx)
	} else if source, err = files.Open(ctx, file.Location, file.Version, 0, file.Size); err != nil {
		return 0, input.ExplainOpenError(file.Location, err)
	}
	defer func() { _ = source.Close() }()
	return io.CopyBuffer(w, source, buffer)
}
