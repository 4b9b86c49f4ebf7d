package overlap

import (
	"context"
	"errors"
	"testing"
)

func TestTheOutcomeIsThatOfRunningInOrder(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	lastStopped := make(chan struct{})
	err := Run(t.Context(), func(ctx context.Context) error {
		if <-lastStopped; ctx.Err() != nil {
			t.Error("a later step cancelled an earlier one")
		}
		return first
	}, func(context.Context) error {
		return second
	}, func(ctx context.Context) error {
		<-ctx.Done()
		close(lastStopped)
		return ctx.Err()
	})
	if !errors.Is(err, first) {
		t.Errorf("got %v, want the first step's error", err)
	}
}
