package planner

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
)

// Asking for the sizes of files is most of a walk's work, and on a cold or remote
// disk most of its waiting. So it is done in batches, while the walk goes on.
const (
	statBatch   = 256
	statsAtOnce = 8
)

// walk finds the files below one local folder. It follows symbolic links.
type walk struct {
	*lister
	pathfilter.Selector
	visited map[visit]bool

	// pending holds the files that are in no batch yet. The batches are added to the listing in order.
	pending []foundFile
	batches []chan []foundFile
}

// visit identifies a folder together with the state in which the walk entered it. A folder
// is read again if another path to it might select other files. Since there is only a
// finite number of states, a loop of links still ends.
type visit struct {
	resolved job.Location
	state    string
}

// walkPath is one path to a file or a folder.
type walkPath struct {
	// at is the path as the walk followed it, and resolved is the same with its links resolved.
	at, resolved job.Location
	// name is the part of the path below the walk's start.
	name  string
	state pathfilter.State
}

type foundFile struct {
	walkPath
	info fs.FileInfo
	err  error
}

func (l *lister) walk(ctx context.Context, root, resolved job.Location, s pathfilter.Selector) error {
	w := &walk{lister: l, Selector: s, visited: map[visit]bool{}}
	if err := w.folder(ctx, walkPath{at: root, resolved: resolved, state: s.Start()}); err != nil {
		return err
	}
	return w.addBatches(ctx, 0)
}

func (w *walk) folder(ctx context.Context, here walkPath) error {
	key := visit{here.resolved, fmt.Sprint(here.state)}
	if w.visited[key] || here.resolved == w.scratch {
		return nil
	}
	w.visited[key] = true
	entries, err := os.ReadDir(string(here.at))
	if err != nil {
		return input.Unreadable(here.at, err)
	}
	at, resolved, path := withSeparator(here.at), withSeparator(here.resolved), strings.TrimPrefix(here.name+"/", "/")
	for _, entry := range entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		name := entry.Name()
		if err := w.noteEntry(ctx, at, name, w.SelectsFolder(here.state)); err != nil {
			return err
		}
		if state, ok := w.Advance(here.state, name); ok {
			if err := w.entry(ctx, walkPath{at + job.Location(name), resolved + job.Location(name), path + name, state}, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func withSeparator(folder job.Location) job.Location {
	const separator = string(filepath.Separator)
	return job.Location(strings.TrimSuffix(string(folder), separator) + separator)
}

func (w *walk) entry(ctx context.Context, here walkPath, entry fs.DirEntry) error {
	isFolder := entry.IsDir()
	if !isFolder && !entry.Type().IsRegular() {
		here.resolved = w.resolver.Resolve(here.at)
		info, err := os.Stat(string(here.at))
		isFolder = err == nil && info.IsDir()
	}
	switch {
	case isFolder && w.Enters(here.state):
		return w.folder(ctx, here)
	case !isFolder && w.Selects(here.state):
		if w.pending = append(w.pending, foundFile{walkPath: here}); len(w.pending) == statBatch {
			return w.addBatches(ctx, statsAtOnce)
		}
	case isFolder || w.SelectsWithHidden(here.state):
		w.listing.skip(here.name)
	}
	return nil
}

// addBatches starts a batch for the pending files. It then waits for the oldest
// batches and adds their files, until at most leave batches are still running.
func (w *walk) addBatches(ctx context.Context, leave int) error {
	batch := make(chan []foundFile, 1)
	go func(files []foundFile) {
		for i := range files {
			files[i].info, files[i].err = os.Stat(string(files[i].at))
		}
		batch <- files
	}(w.pending)
	w.pending = make([]foundFile, 0, len(w.pending))

	for w.batches = append(w.batches, batch); len(w.batches) > leave; w.batches = w.batches[1:] {
		for _, file := range <-w.batches[0] {
			if err := w.addFound(ctx, file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) addFound(ctx context.Context, file foundFile) error {
	switch {
	case file.err != nil:
		return input.Unreadable(file.at, file.err)
	case !file.info.Mode().IsRegular():
		w.listing.skip(file.name) // A pipe or a device might never end.
		return nil
	default:
		return w.addFile(ctx, file.at, file.resolved, file.name, file.info)
	}
}
