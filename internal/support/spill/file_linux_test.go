package spill

import (
	"os"
	"testing"
	"time"
)

// A folder's time changes whenever a name comes or goes, so this shows that no moment is bad for a kill.
func TestAFileNeverHasAName(t *testing.T) {
	dir, past := t.TempDir(), time.Unix(1e9, 0)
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
