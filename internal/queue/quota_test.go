package queue

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// hosted is an account that requires a size limit on every stream. Half of its quota holds one small job's ledger.
var hosted = testenv.NATSWithAccountLimits("max_bytes_required: true, max_file: 1MB")

func TestLimitedAccountsAndServersWork(t *testing.T) {
	t.Parallel()
	for name, option := range map[string]testenv.NATSOption{
		"a quota of 200 MB":           testenv.NATSWithAccountLimits("max_file: 200MB"),
		"a server with 200 MB":        testenv.NATSWithStorage(200e6),
		"max_bytes and no quota":      testenv.NATSWithAccountLimits("max_bytes_required: true"),
		"max_bytes and a quota":       hosted,
		"a limit on any one stream":   testenv.NATSWithAccountLimits("max_bytes_required: true, disk_max_stream_bytes: 200KB"),
		"a limit on running messages": testenv.NATSWithAccountLimits("max_ack_pending: 10"),
	} {
		t.Run(name, func(t *testing.T) {
			q, _ := open(t, option)
			// This job's estimate is more than the small accounts can ever give.
			spec := newJob(t, q, 1000)
			_, err := newLedger(t, q, spec).Commit(t.Context(), mapTask(spec, 0), job.Commit{})
			must(t, err)
		})
	}
}

func TestAQuotaIsSharedAmongTheReplicas(t *testing.T) {
	required := jetstream.Tier{Limits: jetstream.AccountLimits{MaxStore: 240 << 20, MaxBytesRequired: true}}
	for want, account := range map[int64]jetstream.AccountInfo{
		10 << 20: {Tier: required},
		30 << 20: {Tiers: map[string]jetstream.Tier{"R1": {}, "R3": required}},
		0:        {},
	} {
		if got := sharedStreamBytes(TaskStream, &account, 3); got != want {
			t.Errorf("%+v gives the tasks %d bytes, want %d", account, got, want)
		}
	}
}

func TestAJobWaitsForTheLedgerOfAnother(t *testing.T) {
	t.Parallel()
	for reason, option := range map[string]testenv.NATSOption{"max_streams": testenv.NATSWithAccountLimits("max_streams: 4"), "storage": hosted} {
		t.Run(reason, func(t *testing.T) {
			q, waits := open(t, option)
			running := newJob(t, q, 1)
			newLedger(t, q, running)
			newLedger(t, q, running) // A request whose reply was lost is repeated, and must not wait for itself.
			startWaiting := func(ctx context.Context) (job.ID, func() error) {
				waits.note(nil)
				id := newJob(t, q, 1).ID
				result := inBackground(func() error { return q.CreateLedger(ctx, id) })
				waits.await(t, reason)
				return id, result
			}

			id, result := startWaiting(t.Context())
			cancelJob(t, q, id)
			if err := result(); !errors.Is(err, ErrJobEnded) {
				t.Errorf("a job that was cancelled while it waited got %v", err)
			}

			ctx, interrupt := context.WithCancelCause(t.Context())
			_, result = startWaiting(ctx)
			interrupt(errors.New("the time is up"))
			wantError(t, result(), "the time is up")

			_, result = startWaiting(t.Context())
			must(t, q.DeleteLedger(t.Context(), running.ID))
			must(t, result())
		})
	}
}

func TestAJobDoesNotWaitForAStreamThatNoJobHolds(t *testing.T) {
	t.Parallel()
	q, _ := open(t, testenv.NATSWithAccountLimits("max_streams: 3"))
	wantError(t, q.CreateLedger(t.Context(), newJob(t, q, 1).ID), "raise the account's max_streams")
}

func TestMoreTasksThanTheStreamHoldsAllArrive(t *testing.T) {
	t.Parallel()
	q, waits := open(t, hosted)
	spec := newJob(t, q, 1000)
	result := inBackground(func() error { return publish(t.Context(), q, spec, job.Map) })
	waits.await(t, "no room for more of this job's tasks")

	// A worker can still queue the next phase of another job.
	other := newJob(t, q, 1)
	other.Reducers = 100
	must(t, publish(t.Context(), q, other, job.Reduce))

	take := taker(t, q)
	for seen := map[int]bool{}; len(seen) < spec.MapTasks; {
		delivery := take()
		seen[delivery.Task.Number] = true
		delivery.Acknowledge(t.Context())
	}
	must(t, result())
}

// fill repeats a write until NATS says that it is full, and returns how many writes succeeded.
func fill(t *testing.T, write func(number int) error) int {
	t.Helper()
	for number := range 1000 {
		if err := write(number); err != nil {
			wantError(t, err, "out of storage", "raise")
			if number == 0 || !errors.Is(err, ErrFull) {
				t.Fatalf("write %d failed with %v", number, err)
			}
			return number
		}
	}
	t.Fatal("NATS took more than it can hold")
	return 0
}

func TestAFullLedgerDropsNoCommit(t *testing.T) {
	t.Parallel()
	q, _ := open(t, hosted)
	spec := newJob(t, q, 1)
	ledger := newLedger(t, q, spec)
	commits := fill(t, func(number int) error {
		_, err := ledger.Commit(t.Context(), mapTask(spec, number), job.Commit{Sections: make([]byte, 50_000)})
		return err
	})
	for _, err := range ledger.Read(t.Context(), 1, uint64(commits)) {
		must(t, err)
	}
}

func TestAFullTaskStreamDropsNoTask(t *testing.T) {
	t.Parallel()
	q, _ := open(t, hosted)
	spec := newJob(t, q, 1)
	tasks := fill(t, func(number int) error {
		return q.publishTask(t.Context(), Lane{Kind: job.MapWorker}.subject(spec.ID), mapTask(spec, number))
	})
	// The stream is asked, because a consumer learns of a new message a moment after it is stored.
	info, err := q.tasks.Info(t.Context())
	must(t, err)
	if info.State.Msgs != uint64(tasks) {
		t.Errorf("%d tasks were accepted, and the stream holds %d", tasks, info.State.Msgs)
	}
}

func TestANearlyFullStateStreamRefusesNewJobsAndLetsOldOnesEnd(t *testing.T) {
	t.Parallel()
	q, _ := open(t, hosted)
	var ids []job.ID
	jobs := fill(t, func(number int) error {
		ids = append(ids, job.NewID())
		return q.CreateStatus(t.Context(), job.Status{Spec: job.Spec{ID: ids[number], Name: strings.Repeat("x", 5000)}, State: job.Running})
	})
	for _, id := range ids[:jobs] {
		cancelJob(t, q, id)
	}
}

func TestStreamsWithNoLimitsAreLeftAloneUnlessTheyWouldDropMessages(t *testing.T) {
	t.Parallel()
	q, _ := open(t)
	for maxBytes, want := range map[int64]jetstream.DiscardPolicy{-1: jetstream.DiscardOld, 1 << 20: jetstream.DiscardNew} {
		config := q.tasks.CachedInfo().Config
		config.Discard, config.MaxBytes = jetstream.DiscardOld, maxBytes
		_, err := q.js.UpdateStream(t.Context(), config)
		must(t, err)
		if got := openWith(t, q.config).tasks.CachedInfo().Config; got.Discard != want || got.MaxBytes != maxBytes {
			t.Errorf("with max_bytes %d, the stream became %+v", maxBytes, got)
		}
	}
}
