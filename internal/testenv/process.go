package testenv

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// process is a server that runs as a child of the test binary.
type process struct {
	command *exec.Cmd
	log     string
	exited  <-chan struct{}
}

// startProcess appends the command's output to the file log.
func startProcess(t testing.TB, command *exec.Cmd, log string, orphaned syscall.Signal) *process {
	t.Helper()
	output, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	must(t, err)
	defer output.Close()
	command.Stdout, command.Stderr = output, output
	return &process{command: command, log: log, exited: startChild(t, command, orphaned)}
}

// startChild returns a channel that is closed when the command has exited. On
// Linux the command gets the signal orphaned if the test binary dies first.
func startChild(t testing.TB, command *exec.Cmd, orphaned syscall.Signal) <-chan struct{} {
	t.Helper()
	signalWhenOrphaned(command, orphaned)
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The signal comes when the parent thread ends, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		started <- command.Start()
		_ = command.Wait()
	}()
	must(t, <-started)
	return exited
}

// await polls until ready succeeds, and fails with the server's log if it never does.
func (p *process) await(t testing.TB, ready func() error) {
	t.Helper()
	deadline := time.After(startTimeout)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-p.exited:
		case <-deadline:
		}
		log, _ := os.ReadFile(p.log)
		t.Fatalf("%s did not come up: %v\n%s", p.command.Path, err, log)
	}
}

func (p *process) kill() {
	if p != nil {
		_ = p.command.Process.Kill()
		<-p.exited
	}
}
