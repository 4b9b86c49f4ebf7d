package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

var signalNames = map[syscall.Signal]string{syscall.SIGHUP: "SIGHUP", syscall.SIGINT: "SIGINT", syscall.SIGTERM: "SIGTERM"}

// SignalError is the cause with which a signal ends a command's context.
type SignalError syscall.Signal

func (e SignalError) Error() string { return "interrupted by " + signalNames[syscall.Signal(e)] }

// untilSignal catches only the first signal.
func untilSignal(parent context.Context, kinds ...os.Signal) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, kinds...)
	go func() {
		var received os.Signal
		select {
		case received = <-signals:
		case <-ctx.Done():
		}
		signal.Stop(signals)
		if number, ok := received.(syscall.Signal); ok {
			cancel(SignalError(number))
		}
	}()
	return ctx, func() { cancel(nil) }
}

// UntilHangup also ends when the terminal is closed, unless the process runs under nohup.
func UntilHangup(ctx context.Context) (_ context.Context, stop func()) {
	if signal.Ignored(syscall.SIGHUP) {
		return ctx, func() {}
	}
	return untilSignal(ctx, syscall.SIGHUP)
}
