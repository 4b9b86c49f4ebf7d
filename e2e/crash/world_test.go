package crash

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/protocol/worker"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/queue/embedded"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/sleep"
	"github.com/wordmill/wordmill/internal/testenv"
)

const (
	// shortLease is the consumers', and that of the processes that decide whether a submit is dead.
	shortLease = 400 * time.Millisecond
	// longLease keeps the workers from taking a slow submit for dead on a busy machine.
	longLease = queue.DefaultLease
)

// backEnd gives a run a bucket of its own, and the store that serves it.
type backEnd func(*testing.T) (job.Location, store.Store)

// world is one run: a NATS server, a bucket, a local folder and some processes.
type world struct {
	scenario
	t      *testing.T
	server embedded.Server
	// queue, js and files are the test's own ways in, which no fault touches.
	queue *queue.Queue
	js    jetstream.JetStream
	files store.Store

	bucket, scratch, out job.Location
	folder, spillDir     string

	// changing is held for each change to OUT, so that every state of it is seen.
	changing sync.Mutex
	// wholes are the new results that _SUCCESS may stand over.
	wholes []testenv.Files
	// finished counts the files that have been staged whole in OUT.
	finished int

	mu        sync.Mutex
	fault     fault
	victim    *process
	processes []*process
}

func newWorld(t *testing.T, s scenario, back backEnd) *world {
	w := &world{scenario: s, t: t, folder: t.TempDir(), spillDir: t.TempDir()}
	var s3 store.Store
	w.bucket, s3 = back(t)
	w.files = store.Router{Local: store.Folders{}, S3: s3}
	w.scratch, w.out = w.bucket.Join("scratch"), w.bucket.Join("out")
	if s.localOut {
		w.out = job.Location(w.folder).Join("out")
	}
	w.startQueue()
	t.Cleanup(w.stopProcesses)

	// One input is uploaded by submit, and the other is read where it is.
	testenv.Files{"local": localText}.WriteIn(t, w.folder)
	w.write(w.bucket.Join("in"), testenv.Files{"remote": remoteText + s.badText})
	if w.wholes = []testenv.Files{s.want()}; s.overwrite {
		w.write(w.out, oldResult)
	}
	return w
}

// startQueue gives the processes to come a NATS server that holds no jobs.
func (w *world) startQueue() {
	t := w.t
	server, err := embedded.Start(t.TempDir())
	must(t, err)
	t.Cleanup(server.Stop)
	q, err := queue.Open(t.Context(), queue.Config{InProcess: server, Lease: shortLease})
	must(t, err)
	q.Close()
	w.server = server
	w.queue, err = queue.Open(t.Context(), queue.Config{InProcess: server})
	must(t, err)
	t.Cleanup(w.queue.Close)

	conn, err := nats.Connect("", nats.InProcessServer(server))
	must(t, err)
	t.Cleanup(conn.Close)
	w.js, err = jetstream.New(conn)
	must(t, err)
	if w.embedded {
		w.scratch = job.Location(filepath.Join(w.folder, "scratch"))
	}
}

func (w *world) enlist(p *process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.processes = append(w.processes, p)
}

func (w *world) takeFault(p *process) fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.victim != nil || w.fault.role != p.role {
		return fault{}
	}
	w.victim = p
	return w.fault
}

// faulted returns the process into which the fault has been injected, if it has been.
func (w *world) faulted() *process {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.victim == nil || !isClosed(w.victim.faulted) {
		return nil
	}
	return w.victim
}

func (w *world) allProcesses() []*process {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.processes)
}

func (w *world) stopProcesses() {
	for _, p := range w.allProcesses() {
		p.thaw()
		p.stop()
	}
	for _, p := range w.allProcesses() {
		<-p.exited
	}
}

func (w *world) work(ctx context.Context, p *process, kinds ...job.Kind) {
	err := worker.New(p.System, worker.Config{
		Kinds: kinds, Concurrency: 1, TaskMemory: worker.MinTaskMemory, SpillDir: w.spillDir,
		Grace: w.grace(p), BackupAfter: w.backupAfter(p), Log: slog.New(slog.DiscardHandler),
	}).Run(ctx)
	if err != nil && !p.isDead() {
		w.t.Errorf("%s: %v", p.role, err)
	}
}

// grace lets a worker that is stopped finish all it was doing, unless it is to die.
func (w *world) grace(p *process) time.Duration {
	if m := p.fault.effect; m == diesBefore || m == diesAfter {
		return 0
	}
	return testenv.WaitTimeout
}

// startWorker also starts the worker that takes over if this one is lost.
func (w *world) startWorker(kind job.Kind) {
	lease := longLease
	if w.overwrite {
		lease = shortLease // by which a worker tells that the process which was deleting is dead
	}
	w.spawn(role(kind), lease, func(p *process) {
		defer w.whenLost(p, func() { w.startWorker(kind) })()
		w.work(p.ctx, p, kind)
	})
}

// whenLost calls replace if a process dies or freezes. It returns a function that waits for that, or for the process to be stopped.
func (w *world) whenLost(p *process, replace func()) (wait func()) {
	var replacing sync.WaitGroup
	replacing.Go(func() {
		select {
		case <-p.faulted:
		case <-p.ctx.Done():
		}
		if p.isDead() || p.wasFrozen() {
			replace()
		}
	})
	return replacing.Wait
}

func (w *world) request() client.Request {
	counting := job.Counting{Tokenizer: job.Whitespace}
	if w.sketch.Width > 0 {
		counting.NGram = 2
	}
	var lane job.Lane
	if w.shared {
		lane = job.BulkLane
	}
	return client.Request{SplitSize: splitSize, Spec: job.Spec{
		Inputs: []string{filepath.Join(w.folder, "local"), string(w.bucket.Join("in"))},
		Out:    w.out, Overwrite: w.overwrite, Reducers: reducers, MergeTasks: w.mergeTasks, Lane: lane,
		Reading: job.Reading{OnInvalid: job.FailOnInvalid}, Counting: counting, Writing: w.writing, Sketch: w.sketch,
	}}
}

// submission is a run of submit. Its results are set once its process has exited.
type submission struct {
	*process
	// printed is the job's ID, if submit lived to print it.
	printed job.ID
	err     error
}

// submit takes the same steps as the command, with --detach where OUT and the scenario allow.
func (w *world) submit(request client.Request, lease time.Duration) *submission {
	s := new(submission)
	s.process = w.spawn(submitter, lease, func(p *process) {
		s.err = func() error {
			plan, err := p.client().Prepare(p.ctx, request)
			if err != nil {
				return err
			}
			defer plan.Close()
			if w.embedded {
				var working sync.WaitGroup
				defer working.Wait()
				ctx, stop := context.WithCancel(p.ctx)
				defer stop()
				working.Go(func() { w.work(ctx, p, job.MapWorker, job.ReduceWorker) })
			}
			j, err := plan.Submit(p.ctx)
			if err != nil || p.isDead() {
				return err
			}
			if s.printed = j.Spec.ID; !w.localOut && !w.submitWaits {
				return nil
			}
			if status, err := j.Wait(p.ctx, func(client.Progress) {}); status.State != job.Succeeded {
				return err
			}
			return j.Deliver(p.ctx, io.Discard)
		}()
	})
	return s
}

// sweep runs the workers' sweep once, as if a long time had passed.
func (w *world) sweep(retention time.Duration) {
	w.await(w.spawn(sweeper, shortLease, func(p *process) {
		if err := (lifecycle.Sweep{System: p.System, Retention: retention}).Run(p.ctx); err != nil && !p.isDead() {
			w.t.Errorf("sweep: %v", err)
		}
	}))
}

func (w *world) await(p *process) {
	w.t.Helper()
	testenv.Eventually(w.t, string(p.role)+" exits", func() bool { return isClosed(p.exited) })
}

// supervise makes a change to the store, and checks what must hold of OUT at every moment.
func (w *world) supervise(p *process, verb string, at job.Location, change func() error) error {
	if !at.Within(w.out) {
		return change()
	}
	w.changing.Lock()
	defer w.changing.Unlock()
	switch name, _ := at.Below(w.out); {
	case isProbeOrLock(name):
	case verb == "Finish":
		w.finished++
	case verb != "Delete" && verb != "DeleteFolder" && verb != "Put":
	case verb != "Delete" || p.role != submitter && (!w.overwrite || !at.IsS3()):
		w.t.Errorf("%s called %s on %s", p.role, verb, at)
	case at.IsS3() && !w.claimedByCommittingJob():
		w.t.Errorf("%s deleted %s, though no committing job has the claim", p.role, at)
	case !at.IsS3() && w.finished <= len(w.want()) && maps.Equal(w.read(w.out), oldResult):
		w.t.Errorf("submit deleted %s before the new result was ready", at)
	}
	err := change()
	now := w.read(w.out)
	maps.DeleteFunc(now, func(name, _ string) bool { return isProbeOrLock(name) })
	if _, marked := now[result.SuccessName]; marked && !w.isWhole(now) {
		w.t.Errorf("after %s %s, _SUCCESS stands over %q", verb, at, now)
	}
	return err
}

// isWhole is true for the earlier result, which has no manifest, and for a new one with its manifest.
func (w *world) isWhole(now testenv.Files) bool {
	if maps.Equal(now, oldResult) {
		return w.overwrite
	}
	return now.IsDescribed() && slices.ContainsFunc(w.wholes, func(f testenv.Files) bool { return maps.Equal(f, now.WithoutManifest()) })
}

// yieldToSubmit holds a reducer back from removing the earlier result while a submit can do so. Otherwise the two would race, and
// a fault in submit's part would be injected only by chance.
func (w *world) yieldToSubmit(ctx context.Context, p *process) {
	isWaiting := func(other *process) bool {
		return other.role == submitter && other.ctx.Err() == nil && !isClosed(other.exited)
	}
	isRemoving := func(status job.Status) bool { return status.State == job.Committing && !status.OldRemoved }
	for w.submitWaits && p.role == reducer && slices.ContainsFunc(w.allProcesses(), isWaiting) && slices.ContainsFunc(w.statuses(), isRemoving) {
		if sleep.For(ctx, time.Millisecond) != nil {
			return
		}
	}
}

func isProbeOrLock(name string) bool { return strings.HasPrefix(name, ".wordmill-") }

func (w *world) claimedByCommittingJob() bool {
	return slices.ContainsFunc(w.statuses(), func(status job.Status) bool {
		held, _ := w.queue.HoldsClaim(context.Background(), w.out, status.Spec.ID)
		return held && status.State == job.Committing
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
