package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/spill"
	"github.com/wordmill/wordmill/internal/store"
)

// outFolder is a local OUT that this process alone may write to. Its lock does
// for a folder what the claim in NATS does for a prefix.
type outFolder struct {
	unlock func()
	// made lists the folders that did not exist before, innermost first.
	made []string
}

// holdOutFolder makes and locks the folder, and drops what killed processes left in it.
func holdOutFolder(ctx context.Context, files store.Store, out job.Location, wait bool) (*outFolder, error) {
	for {
		f, err := makeOutFolder(ctx, files, out)
		if err != nil {
			return nil, err
		}
		f.unlock, err = spill.TryLock(string(out))
		switch {
		case err == nil:
			return f, dropLeftovers(ctx, files, out)
		case errors.Is(err, errors.ErrUnsupported):
			return f, nil // publishing is create-only, which still keeps rivals apart
		case !errors.Is(err, spill.ErrLocked):
			f.release()
			return nil, err
		case !wait:
			return nil, fmt.Errorf("OUT %s is being written by another job: wait for it, or choose another OUT", out)
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// isUnfinished reports whether a job has begun to publish in a local folder, or is
// about to. Its marker is staged before any part appears, and published after all.
func isUnfinished(ctx context.Context, files store.Store, out job.Location) bool {
	marker := out.Join(job.SuccessName)
	if staged, _ := files.Staged(ctx, marker); len(staged) == 0 {
		return false
	}
	_, err := files.Stat(ctx, marker)
	return errors.Is(err, store.ErrNotFound)
}

// dropLeftovers removes the staged files last, since they vouch for the parts.
func dropLeftovers(ctx context.Context, files store.Store, out job.Location) error {
	if isUnfinished(ctx, files, out) {
		for object, err := range files.List(ctx, out) {
			if name, _ := object.Location.Below(out); err == nil && isOutputName(name) {
				err = files.Delete(ctx, object.Location)
			}
			if err != nil {
				return err
			}
		}
	}
	return store.DiscardStagedIn(ctx, out)
}

// probeOutFolder finds out before the counting whether the result could be delivered.
func probeOutFolder(ctx context.Context, files store.Store, out job.Location) error {
	f, err := makeOutFolder(ctx, files, out)
	if err == nil {
		f.release()
	}
	return err
}

// makeOutFolder proves that the folder can be written to by staging a file in it.
func makeOutFolder(ctx context.Context, files store.Store, out job.Location) (*outFolder, error) {
	f := &outFolder{unlock: func() {}}
	for dir := string(out); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		f.made = append(f.made, dir)
	}
	probe, err := files.Stage(ctx, out.Join("probe"))
	if err != nil {
		f.release()
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("cannot write to OUT %s (%w): choose another folder", out, err)
	}
	probe.Abort()
	return f, nil
}

// release unlocks the folder, and removes it again if it is new and still empty.
func (f *outFolder) release() {
	f.unlock()
	for _, dir := range f.made {
		_ = os.Remove(dir)
	}
}
