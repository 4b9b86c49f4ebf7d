// Package crash runs a small job once for each request that it makes to the
// queue or the store, with a fault at that request, and demands the same result.
//
// The processes are goroutines that run the real client, workers and sweep on a
// real JetStream server. What makes one a process is in process_test.go.
package crash

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	localText  = "the mill turns and the wheel turns\n"
	remoteText = "water turns the wheel of the mill by night and by day\n"
	splitSize  = 35
	reducers   = 2
)

// oldResult has more parts than the new one, so that a mix of the two shows.
var oldResult = testenv.CountWords("an older count of other words").Output(reducers + 1)

// scenario is a kind of job, and the faults that it is put through.
type scenario struct {
	name    string
	victims []role
	mishaps []mishap

	overwrite, localOut, embedded bool
	writing                       job.Writing
	// twins queues every task twice, for two workers of each kind.
	twins bool
	// abandoned kills submit once it has made all that a job has, which leaves that to the sweep.
	abandoned bool
	// badText in the input, or an output file that is denied, makes the job fail with failure.
	badText, denied, failure string
}

var (
	deaths = []mishap{diesBefore, diesAfter}
	all    = []mishap{diesBefore, diesAfter, repeats, freezes}

	scenarios = []scenario{
		{name: "plain", victims: []role{submitter, mapper, reducer}, mishaps: all},
		{name: "ranked", victims: []role{reducer}, mishaps: deaths, writing: job.Writing{Ranked: true}},
		{name: "overwrite", victims: []role{submitter}, mishaps: deaths, overwrite: true},
		{name: "download", victims: []role{submitter, reducer}, mishaps: deaths, overwrite: true, localOut: true},
		{name: "embedded", victims: []role{submitter}, mishaps: deaths, localOut: true, embedded: true},
		{name: "bad input", victims: []role{mapper}, mishaps: deaths, badText: "\xff", failure: "remote"},
		{name: "denied", victims: []role{reducer}, mishaps: deaths, denied: "part-r-00001", failure: "access denied"},
		{name: "abandoned", victims: []role{sweeper}, mishaps: deaths, abandoned: true},
	}
)

func (s scenario) want() testenv.Files {
	tally := testenv.CountWords(localText, remoteText)
	if s.writing.Ranked {
		return tally.RankedOutput()
	}
	return tally.Output(reducers)
}

func inFolders(t *testing.T) (job.Location, store.Store) {
	return "s3://bucket", folderBuckets{root: t.TempDir()}
}

func onMinIO(t *testing.T) (job.Location, store.Store) {
	minio := testenv.SharedMinIO(t)
	s3, err := store.NewS3(store.S3Config{Endpoint: minio.Endpoint, Region: "us-east-1", AccessKey: minio.AccessKey, SecretKey: minio.SecretKey})
	must(t, err)
	t.Cleanup(s3.Close)
	return job.S3Location(minio.Bucket(t), ""), s3
}

func TestEveryFault(t *testing.T) { sweepFaults(t, inFolders) }

func TestSoakEveryFaultOnMinIO(t *testing.T) {
	testenv.SoakOnly(t)
	sweepFaults(t, onMinIO)
}

func TestEveryTaskDeliveredTwice(t *testing.T) {
	for _, s := range scenarios {
		if s.twins = true; !s.embedded && !s.abandoned {
			t.Run(s.name, func(t *testing.T) { newWorld(t, s, onMinIO).run(fault{}) })
		}
	}
}

func sweepFaults(t *testing.T, back backEnd) {
	const runsAtOnce = 12 // each spends most of its time waiting for a lease to run out
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			faults := s.faults(t, back)
			var struck atomic.Int64
			runs := map[string]func(*testing.T){}
			for _, f := range faults {
				runs[strings.ReplaceAll(f.String(), "/", "|")] = func(t *testing.T) {
					if newWorld(t, s, back).run(f) {
						struck.Add(1)
					}
				}
			}
			testenv.RunTogether(t, runsAtOnce, maps.All(runs))
			// How often a process polls, and which of two cleans up, differs from run to run.
			t.Logf("%d of %d faults struck", struck.Load(), len(faults))
		})
	}
}

// faults lists a mishap of each kind for each request that a run without faults makes.
func (s scenario) faults(t *testing.T, back backEnd) (faults []fault) {
	w := newWorld(t, s, back)
	w.run(fault{})
	for _, victim := range s.victims {
		var operations []operation
		if at := slices.IndexFunc(w.processes, func(p *process) bool { return p.role == victim }); at >= 0 {
			operations = w.processes[at].operations()
		}
		if !slices.ContainsFunc(operations, func(op operation) bool { return op.writes }) {
			t.Fatalf("%s was seen to write nothing", victim)
		}
		for _, op := range operations {
			for _, m := range s.mishaps {
				// A read has no effect, so only its caller can tell whether it took place.
				if op.writes || m == diesBefore {
					faults = append(faults, fault{op, m})
				}
			}
		}
	}
	return faults
}

// run takes a job through a fault, checks how all ends, and reports whether the fault struck.
func (w *world) run(f fault) (struck bool) {
	if w.abandoned {
		w.abandon()
	}
	w.fault = f
	if !w.embedded && !w.abandoned {
		w.startWorkers()
	}
	if w.twins {
		w.startWorkers()
	}
	if w.abandoned {
		w.awaitClean(func() { w.sweep(job.Retention) })
	} else {
		w.runJob()
	}

	struck = w.stricken() != nil
	w.stopProcesses()
	if w.embedded {
		return struck
	}
	// When the statuses expire, nothing at all is left.
	testenv.Eventually(w.t, "the jobs are forgotten", func() bool {
		w.sweep(0)
		return slices.Equal(w.subjects(queue.StateStream), []string{"wordmill.state.sweep"})
	})
	w.read(w.scratch).MustEqual(w.t, nil)
	return struck || w.stricken() != nil
}

func (w *world) startWorkers() {
	w.startWorker(job.MapWorker)
	w.startWorker(job.ReduceWorker)
}

// abandon leaves a job whose submit died between two of its tasks.
func (w *world) abandon() {
	w.fault = fault{operation{submitter, "wordmill.task.map-small.X", true, 2}, diesBefore}
	w.await(w.submit(w.request(), longLease).process)
	if w.stricken() == nil {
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
	if p := w.stricken(); p != nil && p.wasFrozen() {
		w.wakeLate(p)
	}
}

func (w *world) awaitSweep() { w.awaitClean(func() { w.sweep(job.Retention) }) }

func (w *world) wantResult() {
	w.t.Helper()
	want := w.want()
	if w.failure != "" {
		want = nil
	}
	if w.localOut {
		testenv.ReadFiles(w.t, string(w.out)).MustEqual(w.t, want) // which sees hidden files too
	}
	w.read(w.out).MustEqual(w.t, want)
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
	case w.fault.mishap == diesBefore:
		// To die after one request is to die before the next, so that mishap tries what comes without a sweep.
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
	other.Selection.Inputs = other.Selection.Inputs[:1]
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
	w.read(w.out).MustEqual(w.t, want)
	after := w.statuses()
	// There may be one more: a submit that froze before its job existed makes it now, and is refused.
	for _, status := range before {
		if !slices.ContainsFunc(after, func(s job.Status) bool { return reflect.DeepEqual(s, status) }) {
			w.t.Errorf("the status of job %s has changed", status.Spec.ID)
		}
	}
}
