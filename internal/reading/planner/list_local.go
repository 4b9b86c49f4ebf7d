package planner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/store"
)

// listLocal lists a local file or folder. It reads the path as a glob only if nothing has that name.
func (l *lister) listLocal(ctx context.Context, typed string, at job.Location) error {
	folder, pattern := at, ""
	info, err := os.Stat(string(at))
	switch {
	case err == nil && !info.IsDir():
		return l.addNamed(ctx, at, info)
	case err == nil:
	case strings.ContainsAny(typed, pathfilter.Wildcards):
		if folder, pattern, _ = splitGlob(at, existsLocally); folder == "" {
			return nil
		}
		if ok, _ := existsLocally(folder); !ok {
			return nil
		}
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("input %s %w: check the name", typed, store.ErrNotFound)
	default:
		return input.Unreadable(at, err)
	}

	resolved := l.resolver.Resolve(folder)
	s, err := l.newSelector(resolved, pattern)
	if err != nil {
		return err
	}
	return l.walk(ctx, folder, resolved, s)
}

// addNamed adds a file that the user named directly. One whose size is zero is read
// as a stream, because pipes and the files under /proc report that size and still hold text.
func (l *lister) addNamed(ctx context.Context, at job.Location, info fs.FileInfo) error {
	if info.Mode().IsRegular() && info.Size() > 0 {
		return l.addFile(ctx, at, l.resolver.Resolve(at), "", info)
	}
	return l.addStream(ctx, at, l.resolver.Resolve(at), func() (io.ReadCloser, error) { return os.Open(string(at)) })
}

func (l *lister) addFile(ctx context.Context, at, resolved job.Location, foundAs string, info fs.FileInfo) error {
	file := job.File{Location: at, Size: info.Size(), Version: store.FileVersion(info), FoundAs: foundAs}
	return l.add(ctx, listed{File: file, Modified: info.ModTime().UnixNano()}, resolved)
}

func existsLocally(at job.Location) (bool, error) {
	_, err := os.Stat(string(at))
	return err == nil, nil
}
