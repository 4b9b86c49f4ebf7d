package store

import (
	"path/filepath"

	"github.com/wordmill/wordmill/internal/job"
)

// ResolveLinks resolves the symbolic links in as much of a local path as exists.
func ResolveLinks(at job.Location) job.Location {
	if at == "" || at.IsS3() {
		return at
	}
	if resolved, err := filepath.EvalSymlinks(string(at)); err == nil {
		return job.Location(resolved)
	}
	if parent := job.Location(filepath.Dir(string(at))); parent != at {
		return ResolveLinks(parent).Join(filepath.Base(string(at)))
	}
	return at
}
