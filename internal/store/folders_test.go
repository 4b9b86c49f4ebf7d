package store

import (
	"io"
	"os"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

func TestFileChangedDuringARead(t *testing.T) {
	for _, replacement := range []string{"", "ONE TWO", "one two three"} {
		at := job.Location(fileOf(t, "one two"))
		check(t, os.Chtimes(string(at), time.Time{}, time.Now().Add(-time.Hour)))
		object, err := Folders{}.Stat(t.Context(), at)
		check(t, err)
		reader, err := Folders{}.Open(t.Context(), at, object.Version, 0, object.Size)
		check(t, err)
		_, err = io.ReadFull(reader, make([]byte, 2))
		check(t, err)

		check(t, os.WriteFile(string(at), []byte(replacement), 0o600))
		_, err = reader.Read(make([]byte, 2))
		wantError(t, err, ErrChanged, string(at))
		check(t, reader.Close())
	}
}

func TestPublishedFileHasOrdinaryPermissions(t *testing.T) {
	root := job.Location(t.TempDir())
	check(t, os.WriteFile(string(root.Join("plain")), nil, 0o666))
	check(t, Folders{}.Publish(t.Context(), stage(t, Folders{}, root.Join("part"), nil)))
	plain, err := os.Stat(string(root.Join("plain")))
	check(t, err)
	part, err := os.Stat(string(root.Join("part")))
	check(t, err)
	if part.Mode() != plain.Mode() {
		t.Errorf("the mode is %v, want %v", part.Mode(), plain.Mode())
	}
}

// Some file systems keep times to two seconds.
func TestLookalikeFileIsNotOurs(t *testing.T) {
	at := job.Location(t.TempDir()).Join("part")
	handle := stage(t, Folders{}, at, []byte("ours"))
	staged, err := handlePath(handle)
	check(t, err)
	info, err := os.Stat(staged)
	check(t, err)
	check(t, os.WriteFile(string(at), []byte("else"), 0o600))
	check(t, os.Chtimes(string(at), time.Time{}, info.ModTime()))
	wantError(t, Folders{}.Publish(t.Context(), handle), ErrTaken)
}
