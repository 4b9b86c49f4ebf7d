package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// listLocal takes a path for what it names, and only failing that for a glob.
func (l *lister) listLocal(ctx context.Context, typed string, at job.Location) error {
	folder, glob := at, ""
	info, err := os.Stat(string(at))
	switch {
	case err == nil && !info.IsDir():
		return l.takeNamed(at, info)
	case err == nil:
	case strings.ContainsAny(typed, wildcards):
		if folder, glob, _ = splitGlob(at, existsLocally); folder == "" {
			return nil
		}
		if ok, _ := existsLocally(folder); !ok {
			return nil
		}
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("input %s does not exist: check the name", typed)
	default:
		return unreadable(at, err)
	}

	chosen, err := newPattern(glob, l.Hidden)
	if err != nil {
		return err
	}
	root := place{at: folder, resolved: resolveLinks(folder), progress: chosen.start()}
	if err := l.refuseOutInside(root.resolved, chosen); err != nil {
		return err
	}
	w := walk{lister: l, glob: chosen, visited: map[visit]bool{}}
	return w.folder(ctx, root)
}

// takeNamed takes a file that the user named outright. If it claims to be empty
// it may still yield text, as pipes and the files under /proc do.
func (l *lister) takeNamed(at job.Location, info fs.FileInfo) error {
	if info.Mode().IsRegular() && info.Size() > 0 {
		return l.takeFile(at, resolveLinks(at), info)
	}
	return l.takeStream(at, resolveLinks(at), func() (io.ReadCloser, error) { return os.Open(string(at)) })
}

func (l *lister) takeFile(at, resolved job.Location, info fs.FileInfo) error {
	return l.take(listed{File: job.File{Location: at, Size: info.Size(), Version: store.FileVersion(info)}}, resolved)
}

// walk finds the files below one folder, following links.
type walk struct {
	*lister
	glob    pattern
	visited map[visit]bool
}

// visit is all that decides what a folder yields, so a second one is needless.
// That is what ends a loop of links.
type visit struct {
	resolved job.Location
	progress progress
}

// place is a point on a walk.
type place struct {
	at, resolved job.Location
	// name is the path from the walk's start.
	name     string
	progress progress
}

func (w walk) folder(ctx context.Context, here place) error {
	key := visit{here.resolved, here.progress}
	if w.visited[key] || here.resolved == w.Scratch {
		return nil
	}
	w.visited[key] = true
	entries, err := os.ReadDir(string(here.at))
	if err != nil {
		return unreadable(here.at, err)
	}
	for _, entry := range entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		name := entry.Name()
		next := place{here.at.Join(name), here.resolved.Join(name), path.Join(here.name, name), w.glob.advance(here.progress, name)}
		switch {
		case w.Filter.excludes(next.name):
		case next.progress != 0:
			if err := w.entry(ctx, next, entry); err != nil {
				return err
			}
		default:
			if shown := w.glob.showingHidden().advance(here.progress, name); w.glob.matched(shown) || shown != 0 && entry.IsDir() {
				w.listing.skip(next.name)
			}
		}
	}
	return nil
}

func (w walk) entry(ctx context.Context, here place, entry fs.DirEntry) error {
	if entry.IsDir() {
		return w.folder(ctx, here)
	}
	wanted := w.glob.matched(here.progress) && w.Filter.admits(here.name)
	if !entry.Type().IsRegular() {
		here.resolved = resolveLinks(here.at)
	} else if !wanted {
		return nil
	}
	info, err := os.Stat(string(here.at))
	switch {
	case err == nil && info.IsDir():
		return w.folder(ctx, here)
	case !wanted:
		return nil
	case err != nil:
		return unreadable(here.at, err)
	case !info.Mode().IsRegular():
		w.listing.skip(here.name) // a pipe or a device might never end
		return nil
	default:
		return w.takeFile(here.at, here.resolved, info)
	}
}

func existsLocally(at job.Location) (bool, error) {
	_, err := os.Stat(string(at))
	return err == nil, nil
}

// resolveLinks gives a local location its real name, as far as it exists.
func resolveLinks(at job.Location) job.Location {
	if at == "" || at.IsS3() {
		return at
	}
	if resolved, err := filepath.EvalSymlinks(string(at)); err == nil {
		return job.Location(resolved)
	}
	if parent := job.Location(filepath.Dir(string(at))); parent != at {
		return resolveLinks(parent).Join(filepath.Base(string(at)))
	}
	return at
}

func unreadable(at job.Location, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s (%w): make it readable, or leave it out with --exclude", at, err)
}
