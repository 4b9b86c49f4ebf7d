package store

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/wordmill/wordmill/internal/job"
)

// ResolveLinks is Resolver.Resolve for one location.
func ResolveLinks(at job.Location) job.Location { return new(Resolver).Resolve(at) }

// Resolver gives each local file one location, however it was spelled. It remembers the folders that it has read.
type Resolver struct {
	// stored has the names in some folders that ignore letter case, by their folded forms.
	stored map[string]map[string]string
	// lstat and readDir are those of package os, unless a test sets them.
	lstat   func(path string) (fs.FileInfo, error)
	readDir func(path string) ([]fs.DirEntry, error)
}

// Resolve resolves the symbolic links in as much of a local path as exists, and spells each name as its folder does.
func (r *Resolver) Resolve(at job.Location) job.Location {
	if at == "" || at.IsS3() {
		return at
	}
	if resolved, err := filepath.EvalSymlinks(string(at)); err == nil {
		return job.Location(r.respell(resolved))
	}
	if parent := job.Location(filepath.Dir(string(at))); parent != at {
		return r.Resolve(parent).Join(filepath.Base(string(at)))
	}
	return at
}

func (r *Resolver) respell(path string) string {
	if r.stored == nil {
		r.stored = map[string]map[string]string{}
	}
	if r.lstat == nil {
		r.lstat, r.readDir = os.Lstat, os.ReadDir
	}
	folder, name := filepath.Dir(path), filepath.Base(path)
	if folder == path {
		return path
	}
	folder = r.respell(folder)
	if r.stored[folder] == nil && r.hasOtherSpellings(folder, name) {
		entries, _ := r.readDir(folder) // Without them, the name stays as it is.
		names := map[string]string{}
		for _, entry := range entries {
			names[fold(entry.Name())] = entry.Name()
		}
		// Two names that fold alike are hard links in a folder that does tell them apart.
		if r.stored[folder] = names; len(names) < len(entries) {
			clear(names)
		}
	}
	return filepath.Join(folder, cmp.Or(r.stored[folder][fold(name)], name))
}

// hasOtherSpellings reports whether the same file is found under another letter case, or with its accents composed in another way.
func (r *Resolver) hasOtherSpellings(folder, name string) bool {
	for _, spelling := range []string{strings.ToUpper(name), strings.ToLower(name), norm.NFD.String(name), norm.NFC.String(name)} {
		if spelling == name {
			continue
		}
		other, err := r.lstat(filepath.Join(folder, spelling))
		if err != nil {
			return false
		}
		own, err := r.lstat(filepath.Join(folder, name))
		return err == nil && os.SameFile(own, other)
	}
	return false
}

func fold(name string) string { return norm.NFC.String(strings.ToLower(name)) }
