package result

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"path"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/store"
)

// Read yields the rows of the finished result in a folder, part after part. Unless it has a manifest, grouped says that its lines of TSV start with a group.
func Read(ctx context.Context, files store.Store, at job.Location, grouped bool) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		parts, manifest, err := listParts(ctx, files, at)
		switch {
		case err != nil:
			yield(nil, err)
		case manifest != nil && grouped && !manifest.Grouped:
			yield(nil, fmt.Errorf("the result in %s has no groups", at))
			return
		}
		grouped := grouped || manifest != nil && manifest.Grouped
		for _, part := range parts {
			for row, err := range readPart(ctx, files, part, grouped) {
				if err != nil {
					yield(row, fmt.Errorf("%s: %w", part.Location, err))
				}
				if err != nil || !yield(row, nil) {
					return
				}
			}
		}
	}
}

// listParts returns the parts of a result in order, and its manifest if it has one. It refuses a result that is not complete.
func listParts(ctx context.Context, files store.Store, at job.Location) (parts []job.File, _ *Manifest, _ error) {
	if _, err := files.Stat(ctx, at.Join(SuccessName)); err != nil {
		return nil, nil, fmt.Errorf("there is no finished result to read: %w", err)
	}
	f := newFolder()
	f.note(SuccessName)
	for object, err := range files.List(ctx, at) {
		switch name, _ := object.Location.Below(at); {
		case err != nil:
		case name == ManifestName:
			f.manifest, err = LoadManifest(ctx, files, object.Location)
		case IsPartName(name):
			f.note(name)
			err = f.choose(job.File{Location: object.Location, Size: object.Size, Version: object.Version})
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if fault := f.fault(); fault != "" {
		return nil, nil, fmt.Errorf("a complete result %w in %s, because %s", store.ErrNotFound, at, fault)
	}
	if err := f.manifest.checkCounts(at); err != nil {
		return nil, nil, err
	}
	for number := range len(f.chosen) {
		parts = append(parts, f.chosen[number])
	}
	return parts, f.manifest, nil
}

// newSource is for reading outside any task, so with no limit on memory.
func newSource(ctx context.Context, grouped bool) *record.Source {
	var reading job.Reading
	if grouped {
		reading.By = GroupField
	}
	return record.NewSource(ctx, reading, buffer.NewBudget(math.MaxInt64))
}

// readPart yields the rows of one part. It goes by the part's name, which is one that a job has given it.
func readPart(ctx context.Context, files store.Store, part job.File, grouped bool) iter.Seq2[*Row, error] {
	src, suffix := newSource(ctx, grouped), path.Ext(string(part.Location))
	src.Piece, src.Open = job.Piece{File: part, End: part.Size}, func(offset, length int64) (io.ReadCloser, error) {
		return files.Open(ctx, part.Location, part.Version, offset, length)
	}
	if suffix == formatOf(job.ParquetRows).suffix {
		return TableRows(src)
	}
	return func(yield func(*Row, error) bool) {
		stored, err := src.Open(0, part.Size)
		if err != nil {
			yield(nil, err)
			return
		}
		defer stored.Close()
		lines := io.Reader(stored)
		if compression := compressed.BySuffix(suffix); compression != "" {
			if lines, err = src.Decoder.Open(compression, stored); err != nil {
				yield(nil, err)
				return
			}
		}
		// A line of JSON shows by itself whether it has a group.
		isJSON := strings.Contains(part.Location.Base(), formatOf(job.JSONLines).suffix)
		ReadLines(lines, grouped && !isJSON)(yield)
	}
}

// ReadLines yields the rows of lines exactly as a job has written them, so a last line with no end is damage.
func ReadLines(lines io.Reader, grouped bool) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		src := newSource(context.Background(), grouped)
		src.Text.Reset(lines)
		asWritten := func(line []byte, _ int64) ([]byte, error) { return line, nil }
		for row, err := range lineRows(src, asWritten) {
			if rest, _ := src.Text.Unread(); err == nil && (len(rest) == 0 || grouped && !row.HasGroup) {
				err = record.Error{What: "a line that is not whole", Cause: fmt.Errorf("%.80q lacks its group or its end", row.Word)}
			}
			if err != nil {
				if _, damaged := errors.AsType[record.Error](err); damaged {
					err = fmt.Errorf("the result is damaged, and has %w", err)
				}
				yield(nil, err)
				return
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}
