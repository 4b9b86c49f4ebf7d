package mapper

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"
)

// afterExit is how long a mapper's output may stay open and silent once it has exited.
const afterExit = 2 * time.Second

const errNotReading = misbehaviorError("stopped reading before the end of its input")

// watchdog detects a mapper that has stalled. It does not count the time in which the
// mapper waits for the worker, as it does while the store is down or the table spills.
type watchdog struct {
	// waiting counts how many of the worker's two sides, input and output, wait for the mapper or are done.
	waiting atomic.Int32
	// activity counts reads, writes and reporter lines.
	activity atomic.Int64
}

// watch returns when ctx ends, or with an error when the mapper stalls. It counts
// ticks instead of reading the clock, so that a pause of the whole worker does not
// count as the mapper's idle time.
func (w *watchdog) watch(ctx context.Context, timeout time.Duration, exited <-chan struct{}) error {
	tick := min(max(timeout/10, time.Millisecond), afterExit/10)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	stall := misbehaviorError(fmt.Sprintf("stalled: it neither read nor wrote for %s, which is the --mapper-timeout", timeout))
	for idle, seen := time.Duration(0), int64(0); idle <= timeout; {
		select {
		case <-ctx.Done():
			return nil
		case <-exited:
			// Killing its children and carrying on could lose counts without any error.
			stall = "exited, but left a process that holds its output open: let it wait for its children"
			idle, timeout, exited = 0, afterExit, nil
		case <-ticker.C:
			idle += tick
			if activity := w.activity.Load(); activity != seen || w.waiting.Load() < 2 {
				idle, seen = 0, activity
			}
		}
	}
	return stall
}

// await runs one read or write. After an error, that side is done.
func (w *watchdog) await(transfer func([]byte) (int, error), p []byte) (int, error) {
	w.waiting.Add(1)
	n, err := transfer(p)
	if w.activity.Add(1); err == nil {
		w.waiting.Add(-1)
	}
	return n, err
}

type watchedPipe struct {
	pipe     io.ReadWriter
	watchdog *watchdog
}

func (w watchedPipe) Read(p []byte) (int, error) { return w.watchdog.await(w.pipe.Read, p) }

// Write writes in small steps, so that a mapper that reads slowly still shows activity.
func (w watchedPipe) Write(p []byte) (int, error) {
	const step = 8 << 10
	for part := range slices.Chunk(p, step) {
		if _, err := w.watchdog.await(w.pipe.Write, part); err != nil {
			return 0, errNotReading
		}
	}
	return len(p), nil
}
