//go:build unix

package e2e

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAClosedTerminalLeavesNothingOfAnEmbeddedJob(t *testing.T) {
	t.Parallel()
	// A child would go on ignoring SIGHUP if the tests ran under nohup, but it does not inherit a handler.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	endless, writer, err := os.Pipe()
	must(t, err)
	defer endless.Close()
	defer writer.Close()

	dir := t.TempDir()
	command := testenv.Command(t, nil, "submit", "--spill-dir", dir, "-", filepath.Join(dir, "out"))
	command.Stdin = endless
	submit := testenv.Start(t, command)
	// More than a pipe holds, so submit is reading by the time that this returns.
	_, err = writer.WriteString(testenv.Prose(1, 1<<20))
	must(t, err)
	submit.Signal(syscall.SIGHUP)
	submit.Fail(128+int(syscall.SIGHUP), "SIGHUP")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v (%v)", left, err)
	}
}
