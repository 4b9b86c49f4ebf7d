//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const beAsowner = "WORDMILL_TEST_BE_ASOWNER"

// TestMain lets the test binary stand in for the command, which replaces its process.
func TestMain(m *testing.M) {
	if os.Getenv(beAsowner) != "" {
		main()
	}
	m.Run()
}

func TestTheProgramRunsInTheFolderAsItsOwner(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	script, want := "pwd -P; id -u", fmt.Sprintln(folder)+fmt.Sprintln(os.Getuid())
	if os.Getuid() == 0 {
		// No group of root's may be left.
		script, want = script+"; id -G", folder+"\n1234\n5678\n"
		if err := errors.Join(os.Chown(folder, 1234, 5678), os.Chmod(filepath.Dir(folder), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command(os.Args[0], folder, "sh", "-c", script+"; exit 7")
	command.Env = append(os.Environ(), beAsowner+"=1")
	got, _ := command.CombinedOutput()
	if status := command.ProcessState.ExitCode(); string(got) != want || status != 7 {
		t.Errorf("got %q and status %d, want %q and 7", got, status, want)
	}
}
