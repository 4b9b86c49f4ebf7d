package crash

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// run takes a job through a fault, checks how all ends, and reports whether the fault was injected.
func (w *world) run(f fault) (injected bool) {
	if w.abandoned {
		w.abandon()
	}
	if w.shared {
		defer w.queueRival()()
	}
	w.fault = f
	if !w.embedded && !w.abandoned && !w.shared {
		w.startWorkers()
	}
	if w.duplicates {
		w.startWorkers()
	}
	if w.abandoned {
		w.awaitClean(func() { w.sweep(job.Retention) })
	} else {
		w.runJob()
	}

	injected = w.faulted() != nil
	w.stopProcesses()
	if w.embedded {
		return injected
	}
	// When the statuses expire, nothing at all is left.
	testenv.Eventually(w.t, "the jobs are forgotten", func() bool {
		w.sweep(0)
		return len(w.subjects(queue.StateStream)) == 0
	})
	w.read(w.scratch).MustEqual(w.t, nil)
	return injected || w.faulted() != nil
}

func (w *world) startWorkers() {
	if w.defect != "" {
		w.startBadWorker(job.MapWorker, badMapper)
		w.startBadWorker(job.ReduceWorker, badReducer)
		return
	}
	w.startWorker(job.MapWorker)
	w.startWorker(job.ReduceWorker)
}

// queueRival queues another job, and takes its first task as a worker that then dies. It returns a check of that job's result.
func (w *world) queueRival() (check func()) {
	request := w.request()
	request.Out = w.bucket.Join("rival")
	rival := w.submit(request, longLease)
	w.await(rival.process)
	must(w.t, rival.err)
	lane, err := w.js.Consumer(w.t.Context(), queue.TaskStream, queue.Lane{Kind: job.MapWorker, Bulk: true}.Consumer())
	must(w.t, err)
	_, err = lane.Next()
	must(w.t, err)
	return func() { w.read(request.Out).MustBeResult(w.t, w.want()) }
}

// abandon leaves a job whose submit died between two of its tasks.
func (w *world) abandon() {
	w.fault = fault{operation{submitter, "wordmill.task.map-small.X", true, 2}, diesBefore}
	w.await(w.submit(w.request(), longLease).process)
	if w.faulted() == nil {
		w.t.Fatal("submit did not die")
	}
	w.victim = nil
	testenv.Eventually(w.t, "the job has been quiet for a lease", func() bool {
		record, err := w.queue.Status(w.t.Context(), w.statuses()[0].Spec.ID)
		must(w.t, err)
		now, err := w.queue.Now(w.t.Context())
		must(w.t, err)
		return now.Sub(record.Written) > shortLease
	})
}

func (w *world) runJob() {
	first := w.submit(w.request(), longLease)
	testenv.Eventually(w.t, "submit exits", func() bool { return isClosed(first.exited) || first.wasFrozen() })
	if w.shared {
		w.startWorkers()
	}
	switch {
	case first.wasFrozen():
		w.awaitSweep()
	case first.isDead():
		w.submitAgain(first)
	default:
		must(w.t, first.err)
		status := w.awaitEnd(first.printed)
		if (status.State == job.Succeeded) != (w.failure == "") || !strings.Contains(status.Error, w.failure) {
			w.t.Fatalf("the job %s: %s", status.State, status.Error)
		}
		// Redelivery alone must see to the clean-up.
		w.awaitClean(func() {})
		w.wantResult()
	}
	if p := w.faulted(); p != nil && p.wasFrozen() {
		w.wakeLate(p)
	}
}

func (w *world) awaitSweep() { w.awaitClean(func() { w.sweep(job.Retention) }) }

func (w *world) wantResult() {
	w.t.Helper()
	want, check := w.want(), testenv.Files.MustBeResult
	if w.failure != "" {
		if want, check = nil, testenv.Files.MustEqual; w.overwrite {
			want = oldResult
		}
	}
	if w.localOut {
		check(testenv.ReadFiles(w.t, string(w.out)), w.t, want) // which sees hidden files too
	}
	check(w.read(w.out), w.t, want)
}

// submitAgain runs the command again after submit died, unless the result came all the same.
func (w *world) submitAgain(dead *submission) {
	switch {
	case w.embedded:
		// The queue and the scratch folder die with the process.
		must(w.t, w.files.DeleteFolder(w.t.Context(), w.scratch))
		w.startQueue()
	case dead.printed != "":
		if status := w.awaitEnd(dead.printed); status.State != job.Succeeded {
			w.t.Fatalf("the job %s: %s", status.State, status.Error)
		}
	case w.fault.effect == diesBefore:
		// To die after one request is to die before the next, so that effect tries what comes without a sweep.
		w.awaitSweep()
	}

	if !maps.Equal(w.read(w.out), w.want()) || w.overwrite {
		again := w.submit(w.request(), shortLease)
		if w.await(again.process); again.printed != "" {
			w.awaitEnd(again.printed)
		}
		// It may only be refused because the first job was whole, and went on.
		if again.err != nil && !strings.Contains(again.err.Error(), "OUT "+string(w.out)) {
			w.t.Fatal(again.err)
		}
	}
	w.awaitSweep()
	w.wantResult()
}

// wakeLate gives OUT to another job, then wakes a frozen process, which must change nothing.
func (w *world) wakeLate(frozen *process) {
	other := w.request()
	other.Inputs = other.Inputs[:1]
	want := testenv.CountWords(localText).Output(reducers)
	w.changing.Lock()
	must(w.t, w.files.DeleteFolder(w.t.Context(), w.out))
	w.wholes = []testenv.Files{want}
	w.changing.Unlock()
	s := w.submit(other, longLease)
	w.await(s.process)
	must(w.t, s.err)
	w.awaitEnd(s.printed)
	before := w.statuses()

	if frozen.thaw(); frozen.role != submitter {
		frozen.stop()
	}
	w.await(frozen)
	w.awaitClean(func() {})
	w.read(w.out).MustBeResult(w.t, want)
	after := w.statuses()
	// There may be one more: a submit that froze before its job existed makes it now, and is refused.
	for _, status := range before {
		if !slices.ContainsFunc(after, func(s job.Status) bool { return reflect.DeepEqual(s, status) }) {
			w.t.Errorf("the status of job %s has changed", status.Spec.ID)
		}
	}
}
