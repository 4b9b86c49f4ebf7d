package shuffle

import (
	"context"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/support/spill"
)

// Run is a whole run to be merged.
type Run struct {
	// Name identifies the run in errors.
	Name string
	// Sections lie one after another, from the run's first byte.
	Sections []Section
	// Open returns the bytes of all the sections. Reads must end when ctx does.
	Open func(ctx context.Context) (io.ReadCloser, error)
}

// MergeRuns merges runs that have the same number of sections, and returns the
// sections that it wrote. It opens each run once and reads it from start to end.
func (w *Writer) MergeRuns(ctx context.Context, m Merger, runs []Run) ([]Section, error) {
	progress := &runProgress{report: m.OnProgress}
	for _, run := range runs {
		progress.total += run.size()
	}
	runs = slices.Clone(runs)
	var files []*spill.File
	defer func() { closeAll(files) }()
	// A run stays open from its first section to its last, so only maxOpen can be merged at a time.
	for len(runs) > maxOpen {
		file, err := spill.Create(m.SpillDir)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		group := runs[:min(maxOpen, len(runs)-maxOpen+1)]
		merged := Run{Name: "spill file"}
		if merged.Sections, err = NewWriter(file, false).mergeOpenRuns(ctx, m, group, progress); err != nil {
			return nil, err
		}
		merged.Open = FileSource(merged.Name, file, Section{Length: merged.size()}).Open
		progress.total += merged.size()
		runs = append(runs[len(group):], merged)
	}
	return w.mergeOpenRuns(ctx, m, runs, progress)
}

func (r Run) size() (size int64) {
	for _, section := range r.Sections {
		size += section.Length
	}
	return size
}

func (w *Writer) mergeOpenRuns(ctx context.Context, m Merger, runs []Run, progress *runProgress) ([]Section, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	streams := make([]io.Reader, len(runs))
	for i, run := range runs {
		stream, err := run.Open(ctx)
		if err != nil {
			return nil, err
		}
		defer func() { _ = stream.Close() }() // All that was read has been checked.
		streams[i] = stream
	}

	sections, sources := make([]Section, len(runs[0].Sections)), make([]Source, len(runs))
	for partition := range sections {
		for i, run := range runs {
			section := run.Sections[partition]
			sources[i] = Source{Section: section, Name: run.Name, Open: func(passCtx context.Context) (io.ReadCloser, error) {
				// The stream outlives the pass, but a pass that fails must not wait for a slow read.
				return borrowedStream{io.LimitReader(streams[i], section.Length), context.AfterFunc(passCtx, cancel)}, nil
			}}
		}
		m.OnProgress = progress.next(totalLength(sources))
		var err error
		if sections[partition], err = w.MergeSection(ctx, m, sources); err != nil {
			return nil, err
		}
	}
	return sections, nil
}

// borrowedStream is one section of a run's stream. Closing it leaves the stream open.
type borrowedStream struct {
	io.Reader
	stopWatching func() bool
}

func (s borrowedStream) Close() error {
	s.stopWatching()
	return nil
}

// runProgress reports a series of merges as one.
type runProgress struct {
	report         func(done, total int64)
	started, total int64
}

// next returns the OnProgress of the next merge, whose sources have some size.
func (p *runProgress) next(size int64) func(done, total int64) {
	before := p.started
	p.started += size
	if p.report == nil {
		return nil
	}
	return func(done, total int64) { p.report(before+int64(float64(size)*float64(done)/float64(total)), p.total) }
}
