package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestANameIsSpelledAsItsFolderHasIt(t *testing.T) {
	t.Parallel()
	dir := string(ResolveLinks(job.Location(testenv.Files{"books/café.txt": ""}.Write(t))))
	// This stands for a file system that ignores letter case below dir.
	onDisk := func(path string) string {
		if below, ok := strings.CutPrefix(path, dir); ok {
			return dir + fold(below)
		}
		return path
	}
	r := Resolver{
		lstat:   func(path string) (fs.FileInfo, error) { return os.Lstat(onDisk(path)) },
		readDir: func(path string) ([]fs.DirEntry, error) { return os.ReadDir(onDisk(path)) },
	}
	if got, want := r.respell(filepath.Join(dir, "Books", "CAFE\u0301.txt")), filepath.Join(dir, "books", "café.txt"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
