package planner

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/panics"
)

// Listing a file does not open it. Only a fixed number of files are opened afterwards, so a long listing costs nothing more.
const (
	// The largest files of at least minInspected bytes are opened to learn their compression, their layout of JSON, and how to cut them.
	mostInspected = 64
	minInspected  = 1 << 20
	// The local files that were modified last may be live logs. Together, up to
	// pinnedBytes of them are pinned by a checksum of all their bytes, and the rest by samples.
	mostPinned  = 256
	pinnedBytes = 16 << 20

	inspectionsAtOnce = 16
)

// ranked is a file with its place in the spool.
type ranked struct {
	listed
	place, rank int64
}

// ranking keeps the files with the highest ranks.
type ranking struct {
	size  int
	files []ranked
}

func (r *ranking) offer(file ranked) {
	if r.files = append(r.files, file); len(r.files) == 4*r.size {
		r.top()
	}
}

func (r *ranking) top() []ranked {
	slices.SortFunc(r.files, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.place, b.place)) })
	r.files = r.files[:min(len(r.files), r.size)]
	return r.files
}

// pinLiveLogs lets the newest local files grow while they are counted. Each is counted as it is now.
func (l *Listing) pinLiveLogs() {
	left := int64(pinnedBytes)
	for _, file := range l.newest.top() {
		// A file that cannot be opened keeps its plain version, and whoever reads it reports why.
		if pinned, err := store.PinGrowing(file.Location, left); err == nil {
			if pinned.Size <= left {
				left -= pinned.Size
			}
			l.revise(file, func(f *job.File) { f.Size, f.Version = pinned.Size, pinned.Version })
		}
	}
}

// inspect looks into some files. Those that are uploaded are pipes.
func (l *Listing) inspect(ctx context.Context, files store.Store, chosen []ranked) error {
	// To measure a file takes a few milliseconds, which only pays if it could be too large for one task.
	worthMeasuring := l.TextBytes() / int64(2*cmp.Or(l.cores, coldStartSplits))
	found := make([]job.File, len(chosen))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(inspectionsAtOnce)
	for i, file := range chosen {
		found[i] = l.current(file)
		wanted := input.Inspection{OfPipe: file.Uploaded, MeasureFrom: worthMeasuring}
		group.Go(func() error {
			return panics.Catch(func() error {
				_, err := input.Inspect(groupCtx, l.spec, &found[i], input.Opener(groupCtx, files, l.spec, found[i]), wanted)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, file := range chosen {
		l.revise(file, func(f *job.File) { *f = found[i] })
	}
	l.sampleSizes(ctx, files, found)
	return nil
}

// revise changes a file that is in the spool already.
func (l *Listing) revise(file ranked, change func(*job.File)) {
	current := l.current(file)
	l.account(current, -1)
	change(&current)
	l.account(current, 1)
	l.revisions[file.place] = current
}

// current returns a file with any changes since it was listed.
func (l *Listing) current(file ranked) job.File { return cmp.Or(l.revisions[file.place], file.File) }
