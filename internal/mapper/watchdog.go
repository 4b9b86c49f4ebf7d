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

// watchdog tells a mapper that has stalled from one that waits for us, as it
// does while the store is away or the table spills.
type watchdog struct {
	// waits counts our two sides, input and output, that wait for the mapper or are done.
	waits atomic.Int32
	// moves counts the signs of life.
	moves atomic.Int64
}

// watch returns when ctx ends, or with the stall. It counts ticks rather than
// reading the clock, so that the time for which we were frozen is not held
// against the mapper.
func (w *watchdog) watch(ctx context.Context, timeout time.Duration, exited <-chan struct{}) error {
	tick := min(max(timeout/10, time.Millisecond), afterExit/10)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	stall := misbehaviorError(fmt.Sprintf("stalled: it neither read nor wrote for %s, the --mapper-timeout", timeout))
	for idle, seen := time.Duration(0), int64(0); idle <= timeout; {
		select {
		case <-ctx.Done():
			return nil
		case <-exited:
			// Killing what it left and going on could lose counts unnoticed.
			stall = "exited, but left a process that holds its output open: let it wait for its children"
			idle, timeout, exited = 0, afterExit, nil
		case <-ticker.C:
			idle += tick
			if moves := w.moves.Load(); moves != seen || w.waits.Load() < 2 {
				idle, seen = 0, moves
			}
		}
	}
	return stall
}

// await runs one read or write. After an error, that side is done.
func (w *watchdog) await(transfer func([]byte) (int, error), p []byte) (int, error) {
	w.waits.Add(1)
	n, err := transfer(p)
	if w.moves.Add(1); err == nil {
		w.waits.Add(-1)
	}
	return n, err
}

type watchedPipe struct {
	pipe     io.ReadWriter
	watchdog *watchdog
}

func (w watchedPipe) Read(p []byte) (int, error) { return w.watchdog.await(w.pipe.Read, p) }

// Write goes in small steps, so that a slow reader shows its progress.
func (w watchedPipe) Write(p []byte) (int, error) {
	const step = 8 << 10
	for part := range slices.Chunk(p, step) {
		if _, err := w.watchdog.await(w.pipe.Write, part); err != nil {
			return 0, errNotReading
		}
	}
	return len(p), nil
}
