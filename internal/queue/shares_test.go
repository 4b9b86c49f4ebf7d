package queue

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// sharedLane is a queue with one puller, whose tasks stay leased for as long as a test runs.
type sharedLane struct {
	*Queue
	t      *testing.T
	puller *Puller
	held   map[uint64]bool
}

func newSharedLane(t *testing.T) sharedLane {
	config, _ := configFor(testenv.StartNATS(t).URL)
	config.Lease = time.Hour
	q := openWith(t, config)
	puller, err := q.NewPuller(t.Context(), job.MapWorker)
	must(t, err)
	t.Cleanup(puller.Wait)
	return sharedLane{q, t, puller, map[uint64]bool{}}
}

// add queues a job. Jobs are older in the order of their letters.
func (l sharedLane) add(letter string, tasks int) job.Spec {
	spec := job.Spec{ID: job.ID("20270101-000000-aaaaaaaaa" + letter), MapTasks: tasks, Lane: job.BulkLane}
	must(l.t, publish(l.t.Context(), l.Queue, spec, job.Map))
	return spec
}

func (l sharedLane) take(tasks int) (taken []*Delivery) {
	for len(taken) < tasks {
		l.settle()
		l.puller.lanes[1].sharer.aloneUntil = time.Time{}
		if delivery := l.puller.Next(l.t.Context()); delivery != nil {
			taken, l.held[delivery.Sequence] = append(taken, delivery), true
		}
	}
	return taken
}

// settle waits for the stream and its consumers, which take note of a change just after they have confirmed it.
func (l sharedLane) settle() {
	testenv.Eventually(l.t, "the figures agree", func() bool {
		backlog, err := l.Backlog(l.t.Context(), job.MapWorker)
		must(l.t, err)
		stream, err := l.tasks.Info(l.t.Context())
		must(l.t, err)
		return backlog == Backlog{Queued: int(stream.State.Msgs) - len(l.held), Running: len(l.held)}
	})
}

func (l sharedLane) finish(d *Delivery) {
	d.Acknowledge(l.t.Context())
	delete(l.held, d.Sequence)
}

func (l sharedLane) wantJobs(taken []*Delivery, want string) {
	l.t.Helper()
	var got []byte
	for _, d := range taken {
		must(l.t, d.Err)
		got = append(got, d.Task.Job[len(d.Task.Job)-1])
	}
	if string(got) != want {
		l.t.Fatalf("got tasks of the jobs %s, want %s", got, want)
	}
}

func TestAFreeSlotGoesToTheJobWithTheFewestRunningTasks(t *testing.T) {
	t.Parallel()
	l := newSharedLane(t)
	l.add("a", 20)
	slots := l.take(4)
	l.wantJobs(slots, "aaaa")

	l.add("b", 20)
	l.add("c", 1)
	seen := map[job.Task]bool{}
	refill := func(slot int) *Delivery {
		if seen[slots[slot].Task] {
			t.Fatalf("%+v was delivered twice", slots[slot].Task)
		}
		seen[slots[slot].Task] = true
		l.finish(slots[slot])
		slots[slot] = l.take(1)[0]
		return slots[slot]
	}
	l.wantJobs([]*Delivery{refill(0), refill(1), refill(2), refill(3)}, "bcaa")
	l.wantJobs([]*Delivery{refill(1), refill(0), refill(3)}, "bba")

	for len(seen) < 41-len(slots) {
		// An autoscaler must see every task that is not done.
		testenv.Eventually(t, "the lag is the backlog", func() bool {
			backlog, err := l.Backlog(t.Context(), job.MapWorker)
			return err == nil && backlog == Backlog{Queued: 41 - len(seen) - len(slots), Running: len(slots)}
		})
		refill(len(seen) % len(slots))
	}
}

func TestTasksThatBeganAloneCountForTheirOwnJob(t *testing.T) {
	t.Parallel()
	l := newSharedLane(t)
	l.add("b", 20)
	l.take(3)
	l.add("a", 20)
	l.wantJobs(l.take(6), "aaaaba")
}

func TestOneSlotIsSharedByTime(t *testing.T) {
	t.Parallel()
	l := newSharedLane(t)
	slow := l.add("a", 9)
	l.add("b", 9)
	var taken []*Delivery
	for range 9 {
		d, took := l.take(1)[0], time.Second
		if d.Task.Job == slow.ID {
			took *= 3
		}
		l.finish(d)
		l.puller.Charge(d.Task.Job, took)
		taken = append(taken, d)
	}
	l.wantJobs(taken, "abbbabbba")
}

func TestATaskThatComesBackDoesNotWaitForItsJobsTurn(t *testing.T) {
	t.Parallel()
	l := newSharedLane(t)
	l.add("a", 9)
	running := l.take(3)
	l.add("b", 9)
	running[0].HandBack(0)
	testenv.Eventually(t, "the task is delivered again", func() bool {
		next := l.take(1)[0]
		if next.Task.Job != running[0].Task.Job {
			l.finish(next)
		}
		return next.Task == running[0].Task && next.Redelivered
	})
	if backlog, err := l.Backlog(t.Context(), job.MapWorker); err != nil || backlog.Queued < 6+5 {
		t.Errorf("it came only when the backlog was %+v (%v)", backlog, err)
	}
}

func TestADamagedTaskStaysDamagedWhenItIsPromoted(t *testing.T) {
	t.Parallel()
	l := newSharedLane(t)
	l.add("a", 9)
	other := l.add("b", 0)
	_, err := l.js.Publish(t.Context(), Lane{job.MapWorker, true}.subject(other.ID), job.Encode(mapTask(other, 0)))
	must(t, err)
	if taken := l.take(2); !slices.ContainsFunc(taken, func(d *Delivery) bool { return errors.Is(d.Err, ErrBadMessage) }) {
		t.Errorf("got %+v and %+v", taken[0], taken[1])
	}
}

func TestATaskReachesAWorkerThatIsOverASecondAway(t *testing.T) {
	t.Parallel()
	link := testenv.StartTCPProxy(t, testenv.StartNATS(t).URL)
	config, _ := configFor(link.URL)
	config.Lease = time.Hour
	far := sharedLane{Queue: openWith(t, config), t: t}
	far.add("a", 1)
	link.Delay(600 * time.Millisecond)
	far.MeasureLatency(t.Context())
	if delivery := far.fetch(t.Context(), Lane{job.MapWorker, true}); delivery == nil || delivery.Redelivered {
		t.Errorf("got %+v", delivery)
	}
}
