package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// Folders is the Store for local paths. Its zero value is ready to use.
type Folders struct{}

var _ Store = Folders{}

// FileVersion is the Object.Version of a local file.
func FileVersion(info fs.FileInfo) string {
	return strconv.FormatInt(info.Size(), 10) + "-" + strconv.FormatInt(info.ModTime().UnixNano(), 10)
}

// Stat implements Store.
func (Folders) Stat(_ context.Context, at job.Location) (Object, error) {
	info, err := os.Stat(string(at))
	if err == nil && info.IsDir() {
		err = ErrNotFound
	}
	if err != nil {
		return Object{}, fileError(at, err)
	}
	return Object{Location: at, Size: info.Size(), Version: FileVersion(info)}, nil
}

// List implements Store. A link below the folder is listed as itself, not followed.
func (Folders) List(ctx context.Context, folder job.Location) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) { walk(ctx, folder, yield) }
}

// walk reports whether the listing should go on.
func walk(ctx context.Context, folder job.Location, yield func(Object, error) bool) bool {
	for entry, err := range readFolder(string(folder)) {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			yield(Object{}, fileError(folder, err))
			return false
		}
		at := folder.Join(entry.Name())
		if entry.IsDir() {
			if !walk(ctx, at, yield) {
				return false
			}
			continue
		}
		if _, staged := stagedTarget(entry.Name()); staged {
			continue
		}
		switch info, err := entry.Info(); {
		case isMissing(err):
		case err != nil:
			yield(Object{}, fileError(at, err))
			return false
		case !yield(Object{Location: at, Size: info.Size(), Version: FileVersion(info)}, nil):
			return false
		}
	}
	return true
}

// readFolder yields a folder's entries, a batch at a time. What is not a folder has none.
func readFolder(path string) iter.Seq2[fs.DirEntry, error] {
	return func(yield func(fs.DirEntry, error) bool) {
		folder, err := os.OpenFile(path, openToRead, 0)
		if err == nil {
			defer folder.Close()
		}
		for err == nil {
			var entries []fs.DirEntry
			entries, err = folder.ReadDir(1024)
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) && !isMissing(err) {
			yield(nil, err)
		}
	}
}

// Put implements Store. It does not sync: local scratch is of no use after a power cut.
func (Folders) Put(ctx context.Context, at job.Location, data []byte) error {
	if err := ctx.Err(); err != nil {
		return fileError(at, err)
	}
	if err := os.MkdirAll(filepath.Dir(string(at)), 0o777); err != nil {
		return writeError(at, err)
	}
	temporary := stagedPath(at)
	err := os.WriteFile(temporary, data, 0o666)
	if err == nil {
		err = os.Rename(temporary, string(at))
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return writeError(at, err)
}

// Delete implements Store.
func (Folders) Delete(_ context.Context, at job.Location) error {
	if err := os.Remove(string(at)); !isMissing(err) {
		return fileError(at, err)
	}
	return nil
}

// DeleteFolder implements Store.
func (Folders) DeleteFolder(_ context.Context, folder job.Location) error {
	if info, err := os.Stat(string(folder)); isMissing(err) || err == nil && !info.IsDir() {
		return nil
	}
	return fileError(folder, os.RemoveAll(string(folder)))
}

// MakeBucket implements Store. Folders appear when something is written to them.
func (Folders) MakeBucket(context.Context, job.Location) error { return nil }

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// fileError is pathError for a path that ought to exist.
func fileError(at job.Location, err error) error {
	if isMissing(err) {
		err = ErrNotFound
	}
	return pathError(at, err)
}

// writeError is pathError, with advice if the path is in the spill folder.
func writeError(at job.Location, err error) error {
	return spill.ExplainWriteError(string(at), pathError(at, err))
}

// pathError names the location in place of a system call and a temporary file.
func pathError(at job.Location, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return locate(at, err)
}
