package mapper

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTimeSpentWaitingForTheMapperCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var watch watchdog
		stalled := make(chan error, 1)
		go func() { stalled <- watch.watch(ctx, time.Minute, nil) }()
		await := func(d time.Duration) {
			_, _ = watch.await(func([]byte) (int, error) {
				time.Sleep(d)
				return 0, io.EOF
			}, nil)
		}

		// Its output is silent for an hour, in which we have nothing to give it.
		go await(2 * time.Hour)
		time.Sleep(time.Hour)
		offered := time.Now()
		go await(time.Hour)
		if err, took := <-stalled, time.Since(offered); err == nil || took.Round(time.Second) != time.Minute {
			t.Errorf("got %v after %s, want a stall after a minute", err, took)
		}
		time.Sleep(time.Hour)
	})
}
