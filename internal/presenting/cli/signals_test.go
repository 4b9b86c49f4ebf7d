//go:build unix

package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/testenv"
)

// stuck is a command whose clean-up never ends.
type stuck struct{ Hangup bool }

func (s *stuck) Run(ctx context.Context, streams Streams) error {
	if s.Hangup {
		StopOnHangup()
	}
	fmt.Fprintln(streams.Err, "ready")
	<-ctx.Done()
	fmt.Fprintln(streams.Err, context.Cause(ctx))
	time.Sleep(time.Hour)
	return nil
}

func TestMain(m *testing.M) {
	if os.Getenv("RUN_STUCK_COMMAND") != "" {
		Command{Flags: new(stuck)}.Main()
	}
	// A child would go on ignoring SIGHUP if the tests ran under nohup, but it does not inherit a handler.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	m.Run()
}

func startStuck(t *testing.T, before string, hangup bool) *testenv.Program {
	command := exec.Command("sh", "-c", before+`exec "$0" "$1"`, os.Args[0], fmt.Sprint("--hangup=", hangup))
	command.Env = []string{"RUN_STUCK_COMMAND=1"}
	program := testenv.Start(t, command)
	program.Await("ready")
	return program
}

func TestASecondSignalEndsTheProcess(t *testing.T) {
	t.Parallel()
	programs := map[*testenv.Program]syscall.Signal{}
	for _, before := range []string{"", "trap '' INT TERM HUP; "} {
		for first := range signalNames {
			for second := range signalNames {
				if first == syscall.SIGHUP && before != "" {
					continue // under nohup, SIGHUP is never the first signal
				}
				program := startStuck(t, before, true)
				program.Signal(first)
				program.Await("interrupted")
				program.Signal(second)
				programs[program] = second
			}
		}
	}
	for program, second := range programs {
		program.Fail(exitSignal + int(second))
	}
}

func TestTwoSignalsAtOnceEndTheProcess(t *testing.T) {
	t.Parallel()
	program := startStuck(t, "", false)
	program.Signal(syscall.SIGINT)
	program.Signal(syscall.SIGTERM)
	if status := program.Wait(); status != 130 && status != 143 {
		t.Errorf("got status %d", status)
	}
}

func TestAHangupEndsACommandThatDoesNotAskForIt(t *testing.T) {
	t.Parallel()
	program := startStuck(t, "", false)
	program.Signal(syscall.SIGHUP)
	program.Fail(exitSignal+int(syscall.SIGHUP), "ready")
}

func TestNohupIsObeyed(t *testing.T) {
	t.Parallel()
	program := startStuck(t, "trap '' HUP; ", true)
	program.Signal(syscall.SIGHUP)
	program.Signal(syscall.SIGTERM)
	program.Await("interrupted by SIGTERM")
}
