// Package mapper runs a user's program by the convention of Hadoop Streaming:
// lines go in, and lines of a key, a tab and a count come out.
//
// A mapper is trusted as much as the person who installed it. The package stops a job
// from running any other program, and keeps the worker's secrets out of the mapper's
// environment. It is not a sandbox.
package mapper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Program is a mapper that exists and may be run.
type Program struct {
	// Timeout is how long it may keep a task waiting, neither reading nor writing.
	Timeout time.Duration

	name, path string
	args       []string
	// dir and env are this process's own if empty.
	dir string
	env []string
}

// inheritedVariables are the only variables that a mapper from a folder gets from the worker.
// HOME is left out, because it leads to files with credentials.
var inheritedVariables = []string{"PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "PATHEXT"}

// InFolder finds a program by its plain name. It runs in that folder, beside its own files.
func InFolder(dir, name string) (Program, error) {
	if !IsPlainName(name) {
		return Program{}, fmt.Errorf("the mapper %q is not a plain name", name)
	}
	p, err := find(name, filepath.Join(dir, name))
	if errors.Is(err, errMissing) && strings.Contains(name, " ") {
		err = fmt.Errorf("%w, and on a cluster a mapper cannot have arguments: put the command in a script", err)
	}
	p.dir, p.env = dir, slices.DeleteFunc(append([]string{}, os.Environ()...), func(setting string) bool {
		variable, _, _ := strings.Cut(strings.ToUpper(setting), "=")
		return !slices.Contains(inheritedVariables, variable)
	})
	return p, err
}

// IsPlainName reports whether a name can only mean a visible file directly inside a folder.
func IsPlainName(name string) bool {
	const longest = 255
	return filepath.IsLocal(name) && len(name) <= longest && name[0] != '.' && !strings.ContainsAny(name, "/\\:\x00")
}

var errMissing = errors.New("does not exist")

func find(name, path string) (Program, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = exec.LookPath(path)
	}
	switch {
	case err == nil:
		return Program{name: name, path: path}, nil
	case errors.Is(err, fs.ErrNotExist):
		return Program{}, fmt.Errorf("the mapper %q %w", name, errMissing)
	case errors.Is(err, fs.ErrPermission):
		return Program{}, fmt.Errorf("the mapper %q is not executable: run chmod +x on it", name)
	}
	return Program{}, fmt.Errorf("the mapper %q is not a program: %w", name, err)
}
