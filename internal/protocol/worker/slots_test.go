package worker

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
)

func TestAMergeOfManyRunsTakesMoreSlotsOrIsRefused(t *testing.T) {
	for runs, wantSlots := range map[int]int64{10_000: 1, 100_000: 2, 500_000: 4, 1_000_000: 0} {
		w := New(lifecycle.System{}, Config{Concurrency: 4, TaskMemory: MinTaskMemory})
		a := &attempt{Worker: w, log: slog.New(slog.DiscardHandler)}
		if err := a.takeSlots(t.Context(), 1); err != nil {
			t.Fatal(err)
		}
		_, err := a.withEnoughMemory(t.Context(), func(_ context.Context, memory int64) (job.Commit, error) {
			_, err := memoryToMerge(runs, memory)
			return job.Commit{}, err
		})
		if wantSlots == 0 {
			if err == nil || !strings.Contains(err.Error(), "raise --memory") {
				t.Errorf("%d runs gave %v, want a refusal", runs, err)
			}
		} else if err != nil || a.slotsHeld != wantSlots {
			t.Errorf("%d runs took %d slots (%v), want %d", runs, a.slotsHeld, err, wantSlots)
		}
	}
}

func TestATaskThatNeedsMoreSlotsEndsTheWaitForAnotherTask(t *testing.T) {
	w := New(lifecycle.System{}, Config{Concurrency: 2})
	w.slots.TryAcquire(2)
	next := make(chan error)
	go func() {
		<-w.freeIdleSlot
		w.slots.Release(1)
		next <- w.takeIdleSlot(t.Context())
	}()
	a := &attempt{Worker: w, slotsHeld: 1}
	if err := a.takeSlots(t.Context(), 2); err != nil || a.slotsHeld != 2 {
		t.Fatalf("it holds %d slots (%v)", a.slotsHeld, err)
	}
	w.slots.Release(2)
	if err := <-next; err != nil {
		t.Error(err)
	}
}
