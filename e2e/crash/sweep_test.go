// Package crash runs a small job once for each request that it makes to the
// queue or the store, with a fault at that request, and demands the same result.
//
// The processes are goroutines that run the real client, workers and sweep on a
// real JetStream server. What makes one a process is in process_test.go.
package crash

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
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
	effects []effect

	overwrite, localOut, embedded bool
	writing                       job.Writing
	// mergeTasks gives the job a merge phase, which it is too small to get by itself.
	mergeTasks int
	// sketch makes the job count bigrams, and prune them.
	sketch job.Sketching
	// submitWaits keeps submit attached to a job whose OUT is on S3.
	submitWaits bool
	// ignoresConditions makes the store replace an object when it is asked to publish create-only.
	ignoresConditions bool
	// duplicates queues every task twice, for two workers of each kind.
	duplicates bool
	// defect, if set, is that of a bad worker of each kind, which gets a task before the healthy one.
	defect defect
	// shared puts the job in the bulk lane, behind another job that has a task running.
	shared bool
	// abandoned kills submit once it has made all that a job has, which leaves that to the sweep.
	abandoned bool
	// badText in the input, or an output file that is denied, makes the job fail with failure.
	badText, denied, failure string
}

var (
	deaths = []effect{diesBefore, diesAfter}
	all    = []effect{diesBefore, diesAfter, repeats, freezes}

	scenarios = []scenario{
		{name: "plain", victims: []role{submitter, mapper, reducer}, effects: all},
		{name: "ranked", victims: []role{reducer}, effects: deaths, writing: job.Writing{Ranked: true}},
		{name: "merge phase", victims: []role{reducer}, effects: deaths, mergeTasks: 2, writing: job.Writing{Ranked: true}},
		{name: "pruning", victims: []role{mapper}, effects: []effect{diesAfter}, sketch: job.Sketching{Width: 64, SumTasks: 1}, writing: job.Writing{MinCount: 2}},
		{name: "overwrite", victims: []role{reducer}, effects: []effect{diesBefore, diesAfter, repeats}, overwrite: true},
		{name: "overwrite attached", victims: []role{submitter}, effects: deaths, overwrite: true, submitWaits: true},
		{name: "unconditional store", victims: []role{reducer}, effects: []effect{diesAfter, freezes}, ignoresConditions: true},
		{name: "download", victims: []role{submitter, reducer}, effects: deaths, overwrite: true, localOut: true},
		{name: "embedded", victims: []role{submitter}, effects: deaths, localOut: true, embedded: true},
		{name: "bad input", victims: []role{mapper}, effects: deaths, overwrite: true, badText: "\xff", failure: "remote"},
		{name: "denied", victims: []role{reducer}, effects: deaths, denied: "part-r-00001", failure: "access denied"},
		{name: "hand-over", victims: []role{badMapper, badReducer, mapper}, effects: deaths, defect: deniedRuns},
		{name: "backup", victims: []role{badMapper, badReducer, reducer}, effects: []effect{diesBefore, diesAfter, freezes}, defect: stalledRuns},
		{name: "shared fleet", victims: []role{mapper}, effects: all, shared: true},
		{name: "abandoned", victims: []role{sweeper}, effects: deaths, abandoned: true},
	}
)

func (s scenario) want() testenv.Files {
	if s.sketch.Width > 0 {
		return resultOf(s.writing, countBigrams(localText, remoteText))
	}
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

func TestASampleOfFaults(t *testing.T) { sweepFaults(t, inFolders, 50) }

func TestSlowEveryFault(t *testing.T) { sweepFaults(t, inFolders, 1) }

func TestSoakEveryFaultOnMinIO(t *testing.T) {
	testenv.SoakOnly(t)
	sweepFaults(t, onMinIO, 1)
}

func TestEveryTaskDeliveredTwice(t *testing.T) {
	for _, s := range scenarios {
		if s.duplicates = true; !s.embedded && !s.abandoned {
			t.Run(s.name, func(t *testing.T) { newWorld(t, s, onMinIO).run(fault{}) })
		}
	}
}

func TestRequestsGrowInStepWithTasks(t *testing.T) {
	perTask := func(splitSize int64) float64 {
		w := newWorld(t, scenario{}, inFolders)
		w.startWorkers()
		request := w.request()
		request.SplitSize, request.Reducers = splitSize, int(64/splitSize)
		w.wholes[0] = testenv.CountWords(localText, remoteText).Output(request.Reducers)
		s := w.submit(request, longLease)
		w.await(s.process)
		must(t, s.err)
		spec := w.awaitEnd(s.printed).Spec
		w.stopProcesses()
		requests := 0
		for _, p := range w.allProcesses() {
			for _, op := range p.operations() {
				// The store's calls name a path, and an idle worker polls by the clock.
				if !strings.Contains(op.name, "/") && !strings.Contains(op.name, ".MSG.NEXT.") {
					requests++
				}
			}
		}
		return float64(requests) / float64(spec.MapTasks+spec.MergeTasks+spec.Reducers)
	}
	if few, many := perTask(8), perTask(2); many > 1.25*few {
		t.Errorf("each task took %.1f requests to NATS in a small job, and %.1f in one of four times the size", few, many)
	}
}

func sweepFaults(t *testing.T, back backEnd, oneIn int) {
	const triesForEachFault, moreRunsForUsualPath = 3, 3
	const runsAtOnce = 12 // each spends most of its time waiting for a lease to run out
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			faults := s.faults(t, back)
			rand.New(rand.NewPCG(1, 1)).Shuffle(len(faults), reflect.Swapper(faults))
			faults = faults[:max(len(faults)/oneIn, min(len(faults), 6))]
			// A run may take a rare path, as when the bad split comes last. Only the faults of the usual path must be injected.
			usual := slices.Clone(faults)
			for range moreRunsForUsualPath {
				again := s.faults(t, back)
				usual = slices.DeleteFunc(usual, func(f fault) bool { return !slices.Contains(again, f) })
			}
			var injected, missed atomic.Int64
			runs := map[string]func(*testing.T){}
			for _, f := range faults {
				runs[strings.ReplaceAll(f.String(), "/", "|")] = func(t *testing.T) {
					// Where workers race for the tasks, the victim may take another path and never make this request.
					for range triesForEachFault {
						if newWorld(t, s, back).run(f) {
							injected.Add(1)
							return
						}
					}
					if slices.Contains(usual, f) {
						missed.Add(1)
					}
				}
			}
			testenv.RunTogether(t, runsAtOnce, maps.All(runs))
			// Not every fault can be injected: how often a process polls, and which of two cleans up, differs from run to run.
			t.Logf("%d of %d faults were injected", injected.Load(), len(faults))
			const mayMiss = 3 // besides one in ten, so that a small sample does not fail by chance
			if int(missed.Load()) > mayMiss+len(usual)/10 || injected.Load() == 0 {
				t.Errorf("%d faults of the usual path were never injected, so the sweep proves too little", missed.Load())
			}
		})
	}
}

// faults lists an effect of each kind for each request that a run without faults makes.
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
			// How often a task comes back, and how often it is looked for in the ledger, depends on timing.
			if s.defect != "" && op.nth > 1 && (victim == badMapper || victim == badReducer || !op.writes) {
				continue
			}
			for _, m := range s.effects {
				// A read has no effect, so only its caller can tell whether it took place.
				if op.writes || m == diesBefore {
					faults = append(faults, fault{op, m})
				}
			}
		}
	}
	return faults
}
