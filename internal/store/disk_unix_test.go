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
)

func TestEachWayToRenameHasOneWinner(t *testing.T) {
	for name, rename := range map[string]func(from, to string) error{
		"best": renameNew, "link": renameByLink, "lock": renameUnderLock,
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

func TestPublishCompletesAHalfDoneLink(t *testing.T) {
	at := job.Location(t.TempDir()).Join("part")
	handle := stage(t, Folders{}, at, []byte("data"))
	staged, err := handlePath(handle)
	check(t, err)
	check(t, os.Link(staged, string(at)))
	check(t, Folders{}.Publish(t.Context(), handle))
	wantStaged(t, Folders{}, at, 0)
}
