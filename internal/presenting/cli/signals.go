package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

var signalNames = map[syscall.Signal]string{syscall.SIGHUP: "SIGHUP", syscall.SIGINT: "SIGINT", syscall.SIGTERM: "SIGTERM"}

// SignalError is the cause with which a signal ends a command's context.
type SignalError syscall.Signal

func (e SignalError) Error() string { return "interrupted by " + signalNames[syscall.Signal(e)] }

// cleanUpTime is the least time between the first signal and the exit that a
// second one forces. One event often sends two signals: timeout(1) signals the
// process and then its group, and a closed terminal sends SIGHUP twice.
const cleanUpTime = time.Second

var stopOnHangup atomic.Bool

// StopOnHangup makes SIGHUP end the command's context, as SIGTERM does. Without
// this call, SIGHUP ends the process at once. Under nohup it does neither.
func StopOnHangup() { stopOnHangup.Store(true) }

// watchSignals returns a context that the first signal ends. A second signal ends the process.
//
// It calls os.Exit, and does not restore the signal's default action, because
// that action is to do nothing for a container's first process, and for a signal
// that was ignored when the process started.
func watchSignals() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	next := func() syscall.Signal { return (<-signals).(syscall.Signal) }
	go func() {
		received := next()
		if received != syscall.SIGHUP || stopOnHangup.Load() {
			signal.Notify(signals, syscall.SIGHUP) // as the second signal, it counts under nohup too
			cancel(SignalError(received))
			time.Sleep(cleanUpTime)
			received = next()
		}
		os.Exit(exitSignal + int(received))
	}()
	return ctx
}
