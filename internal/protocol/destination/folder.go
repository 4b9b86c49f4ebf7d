package destination

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// folder is a local OUT. A file lock keeps other jobs out. Where the file system
// has no locks, publishing create-only still keeps their parts apart.
type folder struct{ base }

// errBusy is in the refusal of a folder that another process has locked.
var errBusy = errors.New("is being written by another job")

func (f folder) Check(ctx context.Context) error {
	// What a killed process left unfinished is no obstacle, since Reserve removes it.
	f.spec.Overwrite = f.spec.Overwrite || f.isUnfinished(ctx)
	return f.checkContents(ctx)
}

// checkContents refuses a folder that holds anything that the job may not replace.
func (f folder) checkContents(ctx context.Context) error {
	// A listing would not show empty folders, nor links that lead nowhere.
	entries, _ := os.ReadDir(string(f.spec.Out))
	if at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return !e.Type().IsRegular() }); at >= 0 {
		return f.checkName(entries[at].Name() + "/")
	}
	_, err := f.oldResult(ctx)
	return err
}

func (f folder) Reserve(ctx context.Context) (Reservation, error) {
	r, err := f.lock(ctx)
	if err == nil {
		err = f.checkContents(ctx)
	}
	return r, err
}

func (f folder) Publish(ctx context.Context, staged []job.Handle, rewrite Rewrite) error {
	return f.publishAll(ctx, staged, rewrite, f.files.Publish)
}

func (f folder) Recover(ctx context.Context, _ job.Status) error { return f.clearWork(ctx) }

// lock makes and locks the folder, and removes what killed processes left in it.
func (f folder) lock(ctx context.Context) (Reservation, error) {
	r, err := f.create(ctx)
	if err != nil {
		return r, err
	}
	unlock, err := spill.TryLock(string(f.spec.Out))
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return r, nil
	case errors.Is(err, spill.ErrLocked):
		return f.unchanged(), refusef("OUT %s %w: wait for it, or choose another OUT", f.spec.Out, errBusy)
	case err != nil:
		return r, err
	}
	removeIfNew := r.Release
	r.Release = func() {
		unlock()
		removeIfNew()
	}
	return r, f.removeLeftovers(ctx)
}

// create makes the folder, and proves that it can be written to by staging a file in
// it. Releasing removes the folders that it made, if they are still empty.
func (f folder) create(ctx context.Context) (Reservation, error) {
	var made []string // innermost first
	for dir := string(f.spec.Out); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		made = append(made, dir)
	}
	r := Reservation{Spec: f.spec, Release: func() {
		for _, dir := range made {
			_ = os.Remove(dir)
		}
	}}
	probe, err := f.files.Stage(ctx, f.spec.Out.Join("probe"))
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return r, refusef("cannot write to OUT %s (%w): choose another folder", f.spec.Out, err)
	}
	probe.Abort()
	return r, nil
}

// isUnfinished reports whether a job has begun to publish in the folder, or is
// about to. Its _SUCCESS is staged before any part appears, and published after all.
func (f folder) isUnfinished(ctx context.Context) bool {
	success := f.spec.Out.Join(result.SuccessName)
	if staged, _ := f.files.Staged(ctx, success); len(staged) == 0 {
		return false
	}
	_, err := f.files.Stat(ctx, success)
	return errors.Is(err, store.ErrNotFound)
}

// removeLeftovers removes the staged files last, since only they show that the parts are unfinished.
func (f folder) removeLeftovers(ctx context.Context) error {
	if f.isUnfinished(ctx) {
		f.spec.Overwrite = true
		if err := f.removeOld(ctx); err != nil {
			return err
		}
	}
	return store.DiscardStagedIn(ctx, f.spec.Out)
}

// removeOld deletes an earlier result, _SUCCESS first, so that no reader takes the rest for whole.
func (f folder) removeOld(ctx context.Context) error {
	old, err := f.oldResult(ctx)
	if err != nil {
		return err
	}
	for _, name := range old {
		if err := f.files.Delete(ctx, f.spec.Out.Join(name)); err != nil {
			return err
		}
	}
	return nil
}
