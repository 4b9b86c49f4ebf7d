package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// A failed task never makes a worker unready by itself, since the cause may be the
// job's. It only prompts checks that do not depend on any job: whether the spill
// folder takes a file, and whether the store answers and knows the credentials.

// Check is one of the things that a worker checks about itself.
type Check string

// The checks. Their names are labels of a metric.
const (
	SpillCheck       Check = "spill"
	CredentialsCheck Check = "credentials"
	StoreCheck       Check = "store"
)

// health is the outcome of a worker's checks on itself.
type health struct {
	mu sync.Mutex
	// failed has the cause of each check that failed last time.
	failed map[Check]error
	// scratch and others are places in the store to check until they pass.
	scratch job.Location
	others  []job.Location
	// due prompts the next check.
	due chan struct{}
}

// Unready says why the worker cannot do its work at present, or returns "" if it can.
func (w *Worker) Unready() string {
	w.health.mu.Lock()
	defer w.health.mu.Unlock()
	if cause := cmp.Or(w.health.failed[SpillCheck], w.health.failed[CredentialsCheck], w.health.failed[StoreCheck]); cause != nil {
		return job.Cause(cause)
	}
	return ""
}

// Fails reports whether a check failed last time.
func (w *Worker) Fails(check Check) bool {
	w.health.mu.Lock()
	defer w.health.mu.Unlock()
	return w.health.failed[check] != nil
}

// CanUseStore reports whether nothing is known to be wrong with the worker's access to the store.
func (w *Worker) CanUseStore() bool { return !w.Fails(CredentialsCheck) && !w.Fails(StoreCheck) }

// checkHealthSoon has the stores of a job checked. Its input, if known, may be in another one than its scratch.
func (w *Worker) checkHealthSoon(spec job.Spec, input job.Location) {
	h := &w.health
	h.mu.Lock()
	defer h.mu.Unlock()
	h.scratch = cmp.Or(w.Scratch, spec.Scratch) // A store that only one job names must not make the worker unready.
	h.others = slices.DeleteFunc([]job.Location{spec.Out, input}, func(at job.Location) bool { return !at.IsS3() })
	select {
	case h.due <- struct{}{}:
	default:
	}
}

// watchHealth checks the worker until ctx ends. It leaves the store alone while all is well.
func (w *Worker) watchHealth(ctx context.Context) {
	h := &w.health
	w.checkHealthSoon(job.Spec{}, "")
	for ticks := time.Tick(w.system.Queue.Timing().Heartbeat()); ; {
		select {
		case <-ticks:
		case <-h.due:
		case <-ctx.Done():
			return
		}
		h.mu.Lock()
		scratch, others := h.scratch, h.others
		h.mu.Unlock()
		// A store that passed the check when a task began to wait may have stopped answering since.
		if len(w.presence().Lagging) > 0 || w.StoreOutage() != "" {
			scratch = cmp.Or(scratch, w.Scratch)
		}
		storeErr := w.checkStore(ctx, scratch, others)
		if ctx.Err() != nil {
			return
		}
		h.mu.Lock()
		if storeErr == nil && len(h.due) == 0 {
			h.scratch, h.others = "", nil
		}
		h.mu.Unlock()
		storeCheck := StoreCheck
		if errors.Is(storeErr, store.ErrBadCredentials) {
			storeCheck = CredentialsCheck
		}
		w.noteChecks(map[Check]error{SpillCheck: spill.Check(w.SpillDir), storeCheck: storeErr})
	}
}

func (w *Worker) noteChecks(failed map[Check]error) {
	before := w.Unready()
	w.health.mu.Lock()
	w.health.failed = failed
	w.health.mu.Unlock()
	switch now := w.Unready(); {
	case before == "" && now != "":
		w.Log.Warn("worker is not ready", "error", now)
	case before != "" && now == "":
		w.Log.Info("worker is ready again")
		w.failed.clearJobs()
	}
}

// checkStore takes a denial or a missing bucket for a good answer: those concern one job.
// So does silence outside scratch, as when one bucket is throttled.
func (w *Worker) checkStore(ctx context.Context, scratch job.Location, others []job.Location) error {
	if scratch == "" {
		return nil
	}
	for i, at := range append([]job.Location{scratch.Join("jobs")}, others...) {
		silent, err := w.askStore(ctx, at)
		switch {
		case errors.Is(err, store.ErrBadCredentials):
			return err
		case silent && i == 0 && w.StoreOutage() != "":
			return fmt.Errorf("the store does not answer: %s", w.StoreOutage())
		case silent && i == 0:
			return errors.New("the store does not answer")
		}
	}
	return nil
}

func (w *Worker) storeIsSilent(ctx context.Context, scratch job.Location) bool {
	silent, _ := w.askStore(ctx, scratch.Join("jobs"))
	return silent
}

// askStore lists a folder that does not exist. Unlike the answer to a HEAD, the
// answer to a listing tells wrong credentials from missing rights.
func (w *Worker) askStore(ctx context.Context, near job.Location) (silent bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, w.system.Queue.Timing().RequestTimeout())
	defer cancel()
	for _, err := range w.system.Store.List(ctx, near.Join("health-check")) {
		return ctx.Err() != nil, err
	}
	return false, nil
}

// shouldPull is false for an unready worker, unless no worker is ready. Someone
// must then take a task, to fail its job with the cause or to wait out an outage.
func (w *Worker) shouldPull(ctx context.Context) bool {
	if w.Unready() == "" {
		return !w.distance.standsBy.Load()
	}
	return slices.ContainsFunc(w.Kinds, func(kind job.Kind) bool {
		return !slices.ContainsFunc(w.recentPeers(ctx, kind), job.Presence.Ready)
	})
}
