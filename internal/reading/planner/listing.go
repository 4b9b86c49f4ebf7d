// Package planner is the submitter's side of the input: it decides which bytes each map task reads.
//
// List finds the files that the user selected, Listing.Upload copies the ones that
// workers cannot open, and Listing.Splits divides them among map tasks. The workers
// read those splits with package input.
package planner

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// Listing is a job's input files. It is kept on disk, so it can be of any length.
type Listing struct {
	Files int64
	// Bytes leaves out pipes until they have been uploaded.
	Bytes int64
	// LocalBytes is the part of Bytes that is not in an object store.
	LocalBytes int64
	// Skipped counts the hidden names, pipes and devices that were skipped.
	// FirstSkipped names the first few.
	Skipped      int64
	FirstSkipped []string
	// PassedOver counts the files that only describe a dataset, and FirstPassedOver names the first few.
	PassedOver      int64
	FirstPassedOver []string
	// LeftOut counts the files whose partition folders fail a condition.
	LeftOut int64

	spec       job.Spec
	identifier *format.Identifier
	cores      int
	totals     totals
	// sizes is a sample of the input, taken only if the job may prune.
	sizes input.Sizes
	// unsplittableBytes is the part of Bytes that is in files that cannot be cut, or only as a stream.
	unsplittableBytes int64

	spillDir string
	spool    *spool
	// revisions replace the files at some places in the spool, which have been looked at more closely.
	revisions map[int64]job.File
	// largest and newest are the candidates for that.
	largest, newest ranking
	// streams holds the inputs that can be read only once, in the order listed.
	streams []*input.Pipe
	// copies holds the streams that were read for the fingerprint, so that they can still be uploaded.
	copies []*spill.File
}

// listed is a file in the spool.
type listed struct {
	job.File
	// Stream is the file's position in Listing.streams, counted from 1. It is zero for an ordinary file.
	Stream int
	// Modified is a local file's time, in nanoseconds since 1970.
	Modified int64
}

// startSpool empties the listing. The caller must close the earlier spool, if there is one.
func (l *Listing) startSpool() error {
	next, err := newSpool(l.spillDir)
	if err != nil {
		return err
	}
	l.spool, l.Files, l.Bytes, l.LocalBytes, l.totals, l.unsplittableBytes = next, 0, 0, 0, totals{}, 0
	l.revisions, l.largest, l.newest = map[int64]job.File{}, ranking{size: mostInspected}, ranking{size: mostPinned}
	return nil
}

// Spec returns the job's spec with what the input has shown, such as the groups of the results that it sums.
func (l *Listing) Spec() job.Spec { return l.spec }

// Close frees the listing.
func (l *Listing) Close() {
	for _, file := range l.copies {
		_ = file.Close()
	}
	_ = l.spool.file.Close()
}

// HasPipes reports whether some input's size is not known until it is read.
func (l *Listing) HasPipes() bool { return len(l.streams) > 0 }

func (l *Listing) add(file listed) error {
	k := l.account(file.File, 1)
	if file.Size >= minInspected {
		l.largest.offer(ranked{file, l.Files, file.Size})
	}
	// Only a text that is not compressed can be read up to any length.
	if file.Modified != 0 && file.Size > 0 && k.Compression == "" && k.Archive == "" && !k.ReadsRanges {
		l.newest.offer(ranked{file, l.Files, file.Modified})
	}
	l.Files++
	return l.spool.append(file)
}

// account adds a file to the totals or, if sign is -1, takes it out of them.
func (l *Listing) account(file job.File, sign int64) format.Kind {
	k := l.identifier.Expect(file)
	l.totals.add(file, k, sign)
	if k.Division(file) < format.InBlocks {
		l.unsplittableBytes += sign * file.Size
	}
	l.Bytes += sign * file.Size
	if !file.Location.IsS3() {
		l.LocalBytes += sign * file.Size
	}
	return k
}

// all yields the files in the order listed, with their revisions.
func (l *Listing) all() iter.Seq2[listed, error] {
	files, revisions := l.spool.all(), l.revisions
	return func(yield func(listed, error) bool) {
		place := int64(0)
		for file, err := range files {
			if revision, ok := revisions[place]; ok {
				file.File = revision
			}
			if place++; !yield(file, err) {
				return
			}
		}
	}
}

func (l *Listing) skip(name string) {
	const named = 3
	if isMarker(job.Location(name), l.spec.Reading) {
		return
	}
	if l.Skipped++; l.Skipped <= named {
		l.FirstSkipped = append(l.FirstSkipped, name)
	}
}

// rewrite replaces every file with what change makes of it, or drops it.
func (l *Listing) rewrite(change func(*listed) (keep bool, _ error)) error {
	old, files := l.spool, l.all()
	if err := l.startSpool(); err != nil {
		return err
	}
	defer func() { _ = old.file.Close() }()
	for file, err := range files {
		if err != nil {
			return err
		}
		keep, err := change(&file)
		if keep && err == nil {
			err = l.add(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spool is a list of files in a temporary file.
type spool struct {
	file    *spill.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

func newSpool(dir string) (*spool, error) {
	file, err := spill.Create(dir)
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewWriterSize(file, 64<<10)
	return &spool{file, buffer, gob.NewEncoder(buffer)}, nil
}

func (s *spool) append(file listed) error { return s.encoder.Encode(file) }

func (s *spool) all() iter.Seq2[listed, error] {
	return func(yield func(listed, error) bool) {
		err := s.buffer.Flush()
		decoder := gob.NewDecoder(bufio.NewReaderSize(io.NewSectionReader(s.file, 0, 1<<62), 64<<10))
		for err == nil {
			var file listed
			if err = decoder.Decode(&file); err == nil && !yield(file, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(listed{}, fmt.Errorf("keeping the list of inputs: %w", err))
		}
	}
}
