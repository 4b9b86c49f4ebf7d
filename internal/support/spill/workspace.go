package spill

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const (
	workspacePrefix = "wordmill-job-"
	// markName proves that a folder is a workspace, and that its maker got as far as locking it.
	markName = "wordmill-workspace"
)

// Workspace is a private temporary folder. If its process is killed, the next
// one to make a workspace beside it removes it.
type Workspace struct {
	Path   string
	unlock func()
	vacate func(path string) error
}

// NewWorkspace makes a Workspace in dir, or in the system's temporary folder if
// dir is empty. vacate is called before it, or an abandoned one, is removed. If
// that fails, the workspace stays for a later process to try again.
func NewWorkspace(dir string, vacate func(path string) error) (Workspace, error) {
	dir, err := filepath.Abs(cmp.Or(dir, os.TempDir()))
	if err != nil {
		return Workspace{}, err
	}
	removeAbandoned(dir, vacate)
	path, err := os.MkdirTemp(dir, workspacePrefix)
	if err != nil {
		return Workspace{}, advise(err)
	}
	w := Workspace{Path: path, vacate: vacate}
	if w.unlock, err = TryLock(path); err == nil {
		err = os.WriteFile(filepath.Join(path, markName), nil, 0o600)
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return Workspace{}, errors.Join(advise(err), w.Remove())
	}
	return w, nil
}

// ExplainWriteError names --spill-dir in an error about a path, if that path is in a workspace.
func ExplainWriteError(path string, err error) error {
	if !strings.Contains(path, string(filepath.Separator)+workspacePrefix) {
		return err
	}
	return advise(err)
}

// Remove deletes the workspace and all in it.
func (w Workspace) Remove() error {
	err := w.vacate(w.Path)
	if w.unlock(); err != nil {
		return err
	}
	return os.RemoveAll(w.Path)
}

// removeAbandoned deletes the workspaces in dir whose processes have died.
func removeAbandoned(dir string, vacate func(path string) error) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), workspacePrefix) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if _, err := os.Stat(filepath.Join(path, markName)); err != nil {
			continue
		}
		if unlock, err := TryLock(path); err == nil {
			_ = Workspace{path, unlock, vacate}.Remove()
		}
	}
}
