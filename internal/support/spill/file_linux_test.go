package spill

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A folder's time changes whenever a name comes or goes, so this shows that no moment is bad for a kill.
func TestAFileNeverHasAName(t *testing.T) {
	dir, past := t.TempDir(), time.Unix(1e9, 0)
	unnamed, err := unix.Open(dir, unix.O_RDWR|unix.O_TMPFILE, 0o600)
	if err != nil {
		t.Skip("the temporary folder's file system has no unnamed files")
	}
	_ = unix.Close(unnamed)
	if err := os.Chtimes(dir, past, past); err != nil {
		t.Fatal(err)
	}
	if err := Check(dir); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(dir); err != nil || !info.ModTime().Equal(past) {
		t.Errorf("the folder was changed (%v)", err)
	}
}
