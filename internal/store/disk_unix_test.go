//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/spill"
)

func TestEachWayToRenameHasOneWinner(t *testing.T) {
	for name, rename := range map[string]func(from, to string) error{
		"best": renameNew, "link": renameByLink, "placeholder": renameOverPlaceholder,
	} {
		root := job.Location(t.TempDir())
		results := make([]error, 8)
		var racers sync.WaitGroup
		for i := range results {
			from := string(root.Join(strconv.Itoa(i)))
			check(t, os.WriteFile(from, []byte{byte(i)}, 0o600))
			racers.Go(func() { results[i] = rename(from, string(root.Join("target"))) })
		}
		racers.Wait()
		var left []string
		for i, err := range results {
			if errors.Is(err, fs.ErrExist) {
				left = append(left, strconv.Itoa(i))
				continue
			}
			check(t, err)
			wantContent(t, Folders{}, root.Join("target"), []byte{byte(i)})
		}
		if len(left) != len(results)-1 {
			t.Errorf("%s gave %v", name, results)
		}
		wantNames(t, Folders{}, root, append(left, "target")...)
	}
}

// A job holds the lock of its OUT while it publishes there.
func TestEachWayToRenameWorksInALockedFolder(t *testing.T) {
	root := job.Location(t.TempDir())
	unlock, err := spill.TryLock(string(root))
	check(t, err)
	defer unlock()
	for i, rename := range []func(from, to string) error{renameNew, renameByLink, renameOverPlaceholder} {
		from, to := root.Join("staged"), root.Join(strconv.Itoa(i))
		check(t, os.WriteFile(string(from), []byte("data"), 0o600))
		check(t, rename(string(from), string(to)))
		wantContent(t, Folders{}, to, []byte("data"))
		if err := rename(string(from), string(root.Join("other"))); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("renaming a missing file gave %v", err)
		}
	}
	wantNames(t, Folders{}, root, "0", "1", "2")
}

func TestPublishCompletesAHalfDoneLink(t *testing.T) {
	at := job.Location(t.TempDir()).Join("part")
	handle := stage(t, Folders{}, at, []byte("data"))
	staged, err := handlePath(handle)
	check(t, err)
	check(t, os.Link(staged, string(at)))
	check(t, Folders{}.Publish(t.Context(), handle))
	wantStaged(t, Folders{}, at, 0)
}
