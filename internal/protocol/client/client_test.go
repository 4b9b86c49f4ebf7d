package client_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/protocol/worker"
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

// newClient has a NATS inside the process, its scratch in MinIO, and no worker yet.
func newClient(t *testing.T) client.Client {
	t.Parallel()
	server, err := embedded.Start(t.TempDir())
	check(t, err)
	t.Cleanup(server.Stop)
	q, err := queue.Open(t.Context(), queue.Config{InProcess: server})
	check(t, err)
	t.Cleanup(q.Close)
	minio := testenv.SharedMinIO(t)
	s3, err := store.NewS3(store.S3Config{Endpoint: minio.Endpoint, Region: "us-east-1", AccessKey: minio.AccessKey, SecretKey: minio.SecretKey})
	check(t, err)
	t.Cleanup(s3.Close)
	files := store.Router{Local: store.Folders{}, S3: s3}
	return client.Client{System: lifecycle.System{Queue: q, Store: files}, Scratch: job.S3Location(minio.Bucket(t), "scratch"), SpillDir: t.TempDir()}
}

func startWorker(t *testing.T, c client.Client) {
	w := worker.New(c.System, worker.Config{
		Kinds: []job.Kind{job.MapWorker, job.ReduceWorker}, Concurrency: 1, TaskMemory: worker.MinTaskMemory,
		SpillDir: c.SpillDir, BackupAfter: time.Hour, Log: slog.New(slog.DiscardHandler),
	})
	var running sync.WaitGroup
	running.Go(func() { _ = w.Run(t.Context()) })
	t.Cleanup(running.Wait)
}

// count asks for the words of a text, on standard output.
func count(t *testing.T, text string) client.Request {
	return client.Request{Spec: job.Spec{
		Inputs:  []string{testenv.Files{"text": text}.Write(t)},
		Reading: job.Reading{OnInvalid: job.FailOnInvalid}, Counting: job.Counting{Tokenizer: "whitespace"}, Reducers: 1,
	}}
}

func trySubmit(t *testing.T, c client.Client, request client.Request) (*client.Job, error) {
	plan, err := c.Prepare(t.Context(), request)
	if err != nil {
		return nil, err
	}
	t.Cleanup(plan.Close)
	return plan.Submit(t.Context())
}

func submit(t *testing.T, c client.Client, request client.Request) *client.Job {
	t.Helper()
	j, err := trySubmit(t, c, request)
	check(t, err)
	return j
}

func wantState(ctx context.Context, t *testing.T, j *client.Job, want job.State) {
	t.Helper()
	if status, err := j.Wait(ctx, func(client.Progress) {}); err != nil || status.State != want {
		t.Fatalf("the job is %s (%s), %v; want %s", status.State, status.Error, err, want)
	}
}

func wantPrinted(t *testing.T, j *client.Job, want string) {
	t.Helper()
	wantState(t.Context(), t, j, job.Succeeded)
	var printed strings.Builder
	check(t, j.Deliver(t.Context(), &printed))
	if printed.String() != want {
		t.Errorf("printed %q, want %q", printed.String(), want)
	}
}

// wantEmptyScratch waits, because after a success it is a worker that cleans up.
func wantEmptyScratch(t *testing.T, c client.Client) {
	t.Helper()
	testenv.Eventually(t, "scratch is empty", func() bool {
		for _, err := range c.Store.List(t.Context(), c.Scratch) {
			check(t, err)
			return false
		}
		return true
	})
}

func endedBy(cause error) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	cancel(cause)
	return ctx
}

func TestPrepareSubmitWaitAndDeliver(t *testing.T) {
	c := newClient(t)
	startWorker(t, c)
	wantPrinted(t, submit(t, c, count(t, "b a b")), "a\t1\nb\t2\n")
	wantEmptyScratch(t, c)
}

func TestPrepareNeedsNoQueueAndWritesNothing(t *testing.T) {
	c, request, folder := newClient(t), count(t, "a"), testenv.Files{"notes": "mine"}.Write(t)
	c.Queue = nil
	request.Out = job.Location(folder)
	if _, err := c.Prepare(t.Context(), request); !errors.Is(err, destination.ErrRefused) {
		t.Errorf("a folder with a file of the user's gave %v", err)
	}
	request.Out = job.Location(filepath.Join(folder, "new"))
	plan, err := c.Prepare(t.Context(), request)
	check(t, err)
	plan.Close()
	if names, _ := filepath.Glob(filepath.Join(folder, "*")); len(names) != 1 {
		t.Errorf("the folder holds %q", names)
	}
}

func TestAnInterruptCancelsTheJobAndATimeoutFailsIt(t *testing.T) {
	c := newClient(t)
	wantState(endedBy(context.Canceled), t, submit(t, c, count(t, "a")), job.Cancelled)
	wantState(endedBy(lifecycle.ErrTimedOut), t, submit(t, c, count(t, "a")), job.Failed)
	wantEmptyScratch(t, c)
}

func TestAKeyStandsForOneCount(t *testing.T) {
	c, request := newClient(t), count(t, "b a b")
	request.Key = "nightly"
	cancelled, retry := submit(t, c, request), submit(t, c, request)
	if !retry.Attached || retry.Spec.ID != cancelled.Spec.ID {
		t.Fatalf("the retry has job %s, want %s", retry.Spec.ID, cancelled.Spec.ID)
	}
	// Only the submit that attached last can cancel the job.
	wantState(endedBy(context.Canceled), t, cancelled, job.Running)
	wantState(endedBy(context.Canceled), t, retry, job.Cancelled)

	// A job without a result is replaced, and a result is returned again.
	startWorker(t, c)
	for _, attached := range []bool{false, true} {
		j := submit(t, c, request)
		if j.Attached != attached {
			t.Errorf("Attached is %v", j.Attached)
		}
		wantPrinted(t, j, "a\t1\nb\t2\n")
	}

	request.Counting.Lowercase = true
	if _, err := trySubmit(t, c, request); !errors.Is(err, client.ErrKeyInUse) || !strings.Contains(err.Error(), "--lowercase") {
		t.Errorf("another setting gave %v", err)
	}
}
