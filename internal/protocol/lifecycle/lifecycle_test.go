package lifecycle

import (
	"errors"
	"io"
	"reflect"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/queue/embedded"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startSystem has a NATS inside the process, and local folders as its store.
func startSystem(t *testing.T) System {
	t.Parallel()
	server, err := embedded.Start(t.TempDir())
	check(t, err)
	t.Cleanup(server.Stop)
	q, err := queue.Open(t.Context(), queue.Config{InProcess: server, Lease: time.Second})
	check(t, err)
	t.Cleanup(q.Close)
	return System{Queue: q, Store: store.Folders{}}
}

func smallSpec(t *testing.T) job.Spec {
	return job.Spec{ID: job.NewID(), Scratch: job.Location(t.TempDir()), Out: job.Location(t.TempDir()), MapTasks: 1, Reducers: 1}
}

// runTasks makes a running job whose tasks have all committed, so that only publishing is left.
func runTasks(t *testing.T, s System, spec job.Spec) *queue.Ledger {
	ctx := t.Context()
	check(t, s.Queue.CreateStatus(ctx, job.Status{Spec: spec, State: job.Running}))
	check(t, s.Queue.CreateLedger(ctx, spec.ID))
	check(t, s.Queue.PublishTasks(ctx, spec, job.Map, []job.Extent{{}}))
	ledger, err := s.Queue.OpenLedger(ctx, spec.ID)
	check(t, err)
	_, err = ledger.Commit(ctx, job.Task{Job: spec.ID, Phase: job.Map}, job.Commit{Counters: job.Counters{Words: 3}})
	check(t, err)

	commit := job.Commit{Counters: job.Counters{Distinct: 1}}
	for name, content := range output {
		handle, err := s.Destination(spec).Stage(ctx, name, func(w io.Writer) error {
			_, err := io.WriteString(w, content)
			return err
		})
		check(t, err)
		commit.Staged = append(commit.Staged, handle)
	}
	_, err = ledger.Commit(ctx, job.Task{Job: spec.ID, Phase: job.Reduce}, commit)
	check(t, err)
	return ledger
}

var output = testenv.CountWords("a a a").Output(1)

// endAs checks a job's state, cleans up after it, and checks that only the files in out are left.
func endAs(t *testing.T, s System, spec job.Spec, state job.State, out testenv.Files) job.Status {
	t.Helper()
	record, err := s.Queue.Status(t.Context(), spec.ID)
	if err != nil || record.Value.State != state {
		t.Fatalf("the job is %s, %v; want %s", record.Value.State, err, state)
	}
	for range 2 {
		check(t, s.End(t.Context(), record.Value))
	}
	testenv.ReadFiles(t, string(spec.Out)).MustEqual(t, out)
	testenv.ReadFiles(t, string(spec.Scratch)).MustEqual(t, nil)
	hasTasks, err := s.Queue.HasTasks(t.Context(), spec.ID)
	check(t, err)
	if ledger, err := s.Queue.PeekLedger(t.Context(), spec.ID); hasTasks || ledger != nil || err != nil {
		t.Errorf("tasks or a ledger are left: %v", err)
	}
	return record.Value
}

func TestPublishAddsUpTheCommitsAndIsFinal(t *testing.T) {
	s, spec := startSystem(t), smallSpec(t)
	check(t, s.Publish(t.Context(), spec, runTasks(t, s, spec), nil))
	_, err := s.FailCommitting(t.Context(), spec.ID, errors.New("too late"))
	check(t, err)
	if status := endAs(t, s, spec, job.Succeeded, output); !reflect.DeepEqual(status.Counters, job.Counters{Words: 3, Distinct: 1}) {
		t.Errorf("the counters are %+v", status.Counters)
	}
}

func TestAStoppedJobKeepsItsFirstCauseAndPublishesNothing(t *testing.T) {
	s, spec := startSystem(t), smallSpec(t)
	ledger := runTasks(t, s, spec)
	_, err := s.Cancel(t.Context(), spec.ID, errors.New("first"))
	check(t, err)
	_, err = s.Fail(t.Context(), spec.ID, errors.New("second"))
	check(t, err)
	check(t, s.Publish(t.Context(), spec, ledger, nil))
	if status := endAs(t, s, spec, job.Cancelled, nil); status.Error != "first" {
		t.Errorf("the cause is %q", status.Error)
	}
}

func TestAJobPastItsDeadlineFailsInsteadOfPublishing(t *testing.T) {
	s, spec := startSystem(t), smallSpec(t)
	spec.Deadline = time.Now().Add(-time.Second)
	check(t, s.Publish(t.Context(), spec, runTasks(t, s, spec), nil))
	endAs(t, s, spec, job.Failed, nil)
}

func TestOnlyThePublisherCanFailACommittingJob(t *testing.T) {
	s, spec := startSystem(t), smallSpec(t)
	ledger, rival := runTasks(t, s, spec), testenv.Files{"part-r-00000": "another job's"}
	rival.WriteIn(t, string(spec.Out))
	failure := s.Publish(t.Context(), spec, ledger, nil)
	if status, err := s.Cancel(t.Context(), spec.ID, errors.New("too late")); err != nil || status.State != job.Committing {
		t.Fatalf("after a cancel, the job is %s, %v", status.State, err)
	}
	_, err := s.FailCommitting(t.Context(), spec.ID, failure)
	check(t, err)
	if status := endAs(t, s, spec, job.Failed, rival); !status.OutTaken {
		t.Errorf("the status does not say that OUT was taken: %s", status.Error)
	}
}

func TestReserveTakesOutOverFromAJobWhoseSubmitHasDied(t *testing.T) {
	s, minio := startSystem(t), testenv.SharedMinIO(t)
	s3, err := store.NewS3(store.S3Config{Endpoint: minio.Endpoint, Region: "us-east-1", AccessKey: minio.AccessKey, SecretKey: minio.SecretKey})
	check(t, err)
	defer s3.Close()
	s.Store = s3
	bucket := minio.Bucket(t)
	reserve := func(state job.State) (job.ID, error) {
		spec := job.Spec{ID: job.NewID(), Scratch: job.S3Location(bucket, "scratch"), Out: job.S3Location(bucket, "out")}
		check(t, s.Queue.CreateStatus(t.Context(), job.Status{Spec: spec, State: state}))
		_, err := s.Reserve(t.Context(), spec)
		return spec.ID, err
	}

	// Nobody sends the heartbeats of this job's submit.
	abandoned, err := reserve(job.Submitting)
	check(t, err)
	running, err := reserve(job.Running)
	check(t, err)
	if record, err := s.Queue.Status(t.Context(), abandoned); err != nil || record.Value.State != job.Failed {
		t.Errorf("the abandoned job is %s, %v", record.Value.State, err)
	}
	_, err = reserve(job.Submitting)
	if held, _ := errors.AsType[destination.HeldError](err); held.By != running {
		t.Errorf("a third job got %v, want to hear of job %s", err, running)
	}
}
