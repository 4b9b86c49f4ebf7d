package worker

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/queue/embedded"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

// fixture is a queued job of one map task and one reduce task, and a worker that the test gives them to by hand.
type fixture struct {
	*Worker
	t      *testing.T
	spec   job.Spec
	input  string
	puller *queue.Puller
	// outcomes lists the starts and ends of the worker's attempts.
	outcomes []job.Outcome
}

func newFixture(t *testing.T, text string) *fixture { return newSplitFixture(t, text, 0) }

func newSplitFixture(t *testing.T, text string, splitSize int64) *fixture {
	server, err := embedded.Start(t.TempDir())
	must(t, err)
	t.Cleanup(server.Stop)
	q, err := queue.Open(t.Context(), queue.Config{InProcess: server})
	must(t, err)
	t.Cleanup(q.Close)
	system := lifecycle.System{Queue: q, Store: store.Folders{}, Embedded: &lifecycle.Embedded{Cores: 1}}

	f := &fixture{t: t, input: filepath.Join(testenv.Files{"text": text}.Write(t), "text")}
	plan, err := client.Client{System: system, Scratch: job.Location(t.TempDir())}.Prepare(t.Context(), client.Request{SplitSize: splitSize, Spec: job.Spec{
		Inputs: []string{f.input}, Out: job.Location(filepath.Join(t.TempDir(), "out")), Reducers: 1,
		Reading: job.Reading{OnInvalid: job.FailOnInvalid}, Counting: job.Counting{Tokenizer: job.Whitespace},
	}})
	must(t, err)
	t.Cleanup(plan.Close)
	submitted, err := plan.Submit(t.Context())
	must(t, err)
	f.spec = submitted.Spec

	f.Worker = New(system, Config{
		Kinds: []job.Kind{job.MapWorker, job.ReduceWorker}, Concurrency: 1, TaskMemory: MinTaskMemory, Log: slog.New(slog.DiscardHandler),
		Observe: func(event job.Event) { f.outcomes = append(f.outcomes, event.Outcome) },
	})
	f.puller, err = q.NewPuller(t.Context(), f.Kinds...)
	must(t, err)
	t.Cleanup(f.puller.Wait)
	return f
}

func (f *fixture) next() (delivery *queue.Delivery) {
	testenv.Eventually(f.t, "a task arrives", func() bool {
		delivery = f.puller.Next(f.t.Context())
		return delivery != nil
	})
	return delivery
}

func (f *fixture) run(delivery *queue.Delivery) { f.newAttempt(delivery).run(f.t.Context()) }

// want checks the job's state, and whether it still has a task in the queue.
func (f *fixture) want(state job.State, hasTasks bool) {
	f.t.Helper()
	record, err := f.system.Queue.Status(f.t.Context(), f.spec.ID)
	must(f.t, err)
	has, err := f.system.Queue.HasTasks(f.t.Context(), f.spec.ID)
	must(f.t, err)
	if record.Value.State != state || has != hasTasks {
		f.t.Fatalf("the job is %s (%q) and has tasks: %v; want %s and %v", record.Value.State, record.Value.Error, has, state, hasTasks)
	}
}

func (f *fixture) wantOutcomes(want ...job.Outcome) {
	f.t.Helper()
	if !slices.Equal(f.outcomes, want) {
		f.t.Errorf("the attempts were %v, want %v", f.outcomes, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheLastCommitOfAPhaseStartsWhatFollows(t *testing.T) {
	f := newFixture(t, "b a b")
	f.run(f.next())
	f.want(job.Running, true)
	f.run(f.next())
	f.want(job.Succeeded, false)
	testenv.ReadFiles(t, string(f.spec.Out)).MustBeResult(t, testenv.CountWords("b a b").Output(1))
}

func TestACommittedTaskIsNotRunAgain(t *testing.T) {
	f := newFixture(t, "a")
	delivery := f.next()
	f.run(delivery)
	f.run(delivery)
	f.wantOutcomes(job.Started, job.Committed)
}

func TestBadInputFailsTheJobAtOnce(t *testing.T) {
	f := newFixture(t, "some words and then \xff")
	f.run(f.next())
	f.want(job.Failed, false)
	f.wantOutcomes(job.Started, job.Faulted)
}

// panickingStore stands for a bug in the steps that follow a task's commit.
type panickingStore struct{ store.Folders }

func (panickingStore) Publish(context.Context, job.Handle) error { panic("a bug") }

func TestAPanicWhilePublishingFailsOnlyTheJob(t *testing.T) {
	f := newFixture(t, "a")
	f.system.Store = panickingStore{}
	f.run(f.next())
	f.run(f.next())
	f.want(job.Failed, false)
}

func TestAWorkerThatIsStoppingHandsItsTaskBack(t *testing.T) {
	f := newFixture(t, "a")
	ctx, stop := context.WithCancelCause(t.Context())
	stop(errStopping)
	f.newAttempt(f.next()).run(ctx)
	if again := f.next(); !again.Redelivered {
		t.Errorf("got %+v, want the same task again", again.Task)
	}
	f.want(job.Running, true)
}

// All attempts at a task share one message. If the publishing attempt dies, only
// that message brings another, so a duplicate that has failed must leave it alone.
func TestAFailedDuplicateNeverAcknowledgesTheTaskOfACommittingJob(t *testing.T) {
	f := newFixture(t, "a")
	delivery := f.next()
	_, err := f.system.Queue.UpdateStatus(t.Context(), f.spec.ID, func(record *queue.Record[job.Status]) bool {
		record.Value.State = job.Committing
		return true
	})
	must(t, err)
	must(t, os.WriteFile(f.input, []byte("changed since the job was planned"), 0o600))
	f.run(delivery)
	f.wantOutcomes(job.Started, job.Faulted)
	f.want(job.Committing, true)
}
