package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// WaitTimeout bounds every wait for an event. Only a hang should reach it.
const WaitTimeout = 2 * time.Minute

// Program is one of the project's commands, running as a process.
type Program struct {
	Stdout, Stderr Output

	t       testing.TB
	command *exec.Cmd
	exited  <-chan struct{}
}

// Output collects what a program writes.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Command prepares one of the project's programs. It sees only env, and unless env
// says otherwise, S3 and AWS's credential services are at a loopback port where nothing listens.
func Command(t testing.TB, env []string, name string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(filepath.Join(Binaries(t), name), args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true"}
	for _, service := range []string{"", "_STS", "_SSO", "_SSO_OIDC", "_SIGNIN"} {
		command.Env = append(command.Env, "AWS_ENDPOINT_URL"+service+"=http://127.0.0.1:1")
	}
	command.Env = append(command.Env, env...)
	return command
}

// Start runs a command until it exits or the test ends. If the test fails, the
// end of its standard error is logged.
func Start(t testing.TB, command *exec.Cmd) *Program {
	t.Helper()
	p := &Program{t: t, command: command}
	if command.Stdout == nil {
		command.Stdout = &p.Stdout
	}
	command.Stderr, command.WaitDelay = &p.Stderr, time.Second
	p.exited = startChild(t, command, syscall.SIGKILL)
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			text := p.Stderr.String()
			t.Logf("%s %q wrote:\n%s", filepath.Base(command.Path), command.Args[1:], text[max(0, len(text)-4000):])
		}
	})
	return p
}

// Signal sends a signal, unless the program has exited.
func (p *Program) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill ends the program with SIGKILL, and waits for that.
func (p *Program) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Outlast waits for a program that may rightly take some time more than Wait allows.
func (p *Program) Outlast(extra time.Duration) *Program {
	select {
	case <-p.exited:
	case <-time.After(extra):
	}
	return p
}

// Wait returns the program's exit status.
func (p *Program) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(WaitTimeout):
		p.t.Fatalf("%s did not exit", p.command)
	}
	return p.command.ProcessState.ExitCode()
}

// Succeed fails the test unless the program exits with status 0. It returns standard output.
func (p *Program) Succeed() string {
	p.t.Helper()
	if status := p.Wait(); status != 0 {
		p.t.Fatalf("%s exited with status %d", p.command, status)
	}
	return p.Stdout.String()
}

// Fail fails the test unless the program exits with status, and its last message holds every one of the phrases.
func (p *Program) Fail(status int, phrases ...string) {
	p.t.Helper()
	if got := p.Wait(); got != status {
		p.t.Fatalf("%s exited with status %d, want %d", p.command, got, status)
	}
	text := strings.TrimSpace(p.Stderr.String())
	// The further lines of a message are indented by four spaces.
	last := text[strings.LastIndexByte(strings.ReplaceAll(text, "\n    ", "     "), '\n')+1:]
	for _, phrase := range phrases {
		if !strings.Contains(last, phrase) {
			p.t.Errorf("%s ended with %q, want %q in it", p.command, last, phrase)
		}
	}
}

// Await waits until the program has written a phrase to standard error.
func (p *Program) Await(phrase string) {
	p.t.Helper()
	Eventually(p.t, filepath.Base(p.command.Path)+" says "+phrase, func() bool {
		select {
		case <-p.exited:
			if !strings.Contains(p.Stderr.String(), phrase) {
				p.t.Fatalf("%s exited without saying %q", p.command, phrase)
			}
		default:
		}
		return strings.Contains(p.Stderr.String(), phrase)
	})
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	EventuallyWithin(t, WaitTimeout, what, holds)
}

// EventuallyWithin is Eventually for what takes minutes even when all is well.
func EventuallyWithin(t testing.TB, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
