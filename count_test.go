package wordmill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/worker"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestMain(m *testing.M) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "WORDMILL_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
	testenv.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var allKinds = []error{
	ErrInvalid, ErrNotFound, ErrOutRefused, ErrKeyInUse, ErrUnavailable, ErrFailed, ErrTimedOut, ErrCancelled, ErrNoJob, ErrTooLate,
	ErrUnexpectedWords, context.Canceled,
}

// wantKinds checks that err is of these kinds and of no other.
func wantKinds(t *testing.T, err error, kinds ...error) {
	t.Helper()
	for _, kind := range allKinds {
		if got, want := errors.Is(err, kind), slices.Contains(kinds, kind); got != want {
			t.Errorf("errors.Is(%q, %q) is %t", err, kind, got)
		}
	}
}

// text collects a sequence as lines of TSV.
func text(sequence iter.Seq2[WordCount, error]) (string, error) {
	var lines strings.Builder
	for word, err := range sequence {
		if err != nil {
			return lines.String(), err
		}
		fmt.Fprintf(&lines, "%s\t%d\n", word.Word, word.Count)
	}
	return lines.String(), nil
}

// leavesNothing checks at the end of a test that no goroutine is left, and no file in the folder that it returns.
func leavesNothing(t *testing.T) (spillDir string) {
	before, spillDir := goleak.IgnoreCurrent(), t.TempDir()
	t.Cleanup(func() {
		if t.Failed() {
			return
		}
		var leak error
		defer func() { must(t, leak) }()
		testenv.Eventually(t, "the goroutines have ended", func() bool {
			leak = goleak.Find(before)
			return leak == nil
		})
		testenv.ReadFiles(t, spillDir).MustEqual(t, testenv.Files{})
	})
	return spillDir
}

func TestJobsRunSideBySideAndLeaveNothing(t *testing.T) {
	spillDir := leavesNothing(t)
	const jobs = 3
	var running, allStarted sync.WaitGroup
	allStarted.Add(jobs)
	for i := range jobs {
		file, piped := testenv.Prose(uint64(i), 50_000), testenv.Prose(uint64(jobs+i), 50_000)
		j := Job{
			Inputs: []string{testenv.Files{"a.txt": file}.Write(t)}, Reader: strings.NewReader(piped), Out: t.TempDir(),
			Reducers: i + 1, SpillDir: spillDir,
		}
		j.OnStart = func(Summary) { allStarted.Done(); allStarted.Wait() }
		running.Go(func() {
			summary, err := Count(t.Context(), j)
			want := testenv.CountWords(file, piped)
			if err != nil || summary.State != Succeeded || summary.Files != 2 || summary.Parts != i+1 || summary.Distinct != uint64(len(want)) {
				t.Errorf("got %+v (%v)", summary, err)
			}
			testenv.ReadFiles(t, j.Out).MustBeResult(t, want.Output(i+1))
		})
	}
	running.Wait()
}

func TestPlanWritesNothing(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	summary, err := Plan(t.Context(), Job{Inputs: []string{testenv.Files{"a": "one two"}.Write(t)}, Out: out, SplitSize: 4, Top: 1})
	must(t, err)
	if _, err := os.Stat(out); err == nil || summary.State != Planned || summary.MapTasks != 2 || summary.RankTasks != 1 || summary.Out != out {
		t.Errorf("got %+v, and %v for Out", summary, err)
	}
}

func TestWrongSettingsAreRefused(t *testing.T) {
	for says, change := range map[string]func(*Job){
		"nothing to count":  func(j *Job) { j.Reader = nil },
		"Job.Reader, which": func(j *Job) { j.Reader, j.Inputs = nil, []string{"-"} },
		"OUT is missing":    func(j *Job) { j.Writer = nil },
		"one place":         func(j *Job) { j.Out = t.TempDir() },
		"os.Stdout":         func(j *Job) { j.Writer, j.Out = nil, "-" },
		"given twice":       func(j *Job) { j.Fields = []string{"a", "a"} },
		"--field is empty":  func(j *Job) { j.Fields = []string{""} },
		"--input-format":    func(j *Job) { j.InputFormat = "xml" },
		"--on-invalid":      func(j *Job) { j.OnInvalid = "ignore" },
		"--tokenizer":       func(j *Job) { j.Tokenizer = "words" },
		"--ngram":           func(j *Job) { j.NGram = -1 },
		"--sort":            func(j *Job) { j.Sort = "length" },
		"--top":             func(j *Job) { j.Top = -1 },
		"--format":          func(j *Job) { j.Format = "xml" },
		"--compress":        func(j *Job) { j.Compress = "rar" },
		"--reducers":        func(j *Job) { j.Reducers = -2 },
		"--split-size":      func(j *Job) { j.SplitSize = -1 },
		"--concurrency":     func(j *Job) { j.Concurrency = -1 },
		"--memory":          func(j *Job) { j.Memory = 1 },
	} {
		j := Job{Reader: strings.NewReader("a"), Writer: io.Discard}
		change(&j)
		summary, err := Count(t.Context(), j)
		if wantKinds(t, err, ErrInvalid); !strings.Contains(summary.Error, says) || summary.State != Failed {
			t.Errorf("%s: got %+v", says, summary)
		}
	}
	_, err := Submit(t.Context(), Job{Reader: strings.NewReader("a"), Out: "s3://bucket/out"})
	wantKinds(t, err, ErrInvalid)
}

func TestErrorsCanBeToldApart(t *testing.T) {
	in := []string{testenv.Files{"a": "a"}.Write(t)}
	spillDir := leavesNothing(t)
	for name, c := range map[string]struct {
		job  Job
		kind error
	}{
		"missing input":      {Job{Inputs: []string{filepath.Join(in[0], "b")}}, ErrNotFound},
		"glob with no match": {Job{Inputs: []string{filepath.Join(in[0], "*.md")}}, ErrNotFound},
		"missing stop words": {Job{Inputs: in, Stopwords: []string{filepath.Join(in[0], "b")}}, ErrNotFound},
		"OUT in use":         {Job{Inputs: in, Out: testenv.Files{"mine": ""}.Write(t)}, ErrOutRefused},
		"not text":           {Job{Reader: strings.NewReader("\xff")}, ErrFailed},
		"timeout":            {Job{Inputs: in, Timeout: time.Nanosecond}, ErrTimedOut},
	} {
		t.Run(name, func(t *testing.T) {
			c.job.Out, c.job.SpillDir = cmp.Or(c.job.Out, t.TempDir()), spillDir
			_, err := Count(t.Context(), c.job)
			wantKinds(t, err, c.kind)
		})
	}
}

// idle is a worker that takes no task, so that a job waits until something else ends it.
func idle(_ *worker.Worker, ctx context.Context) error { //nolint:revive // it has the signature of a method
	<-ctx.Done()
	return nil
}

func TestTheContextCancelsAJob(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("the user has left")
	j := Job{Reader: strings.NewReader("a"), Out: t.TempDir(), SpillDir: leavesNothing(t)}
	j.OnProgress = func(p Progress) {
		if p.Phase == Map && p.TotalTasks == 1 {
			cancel(cause)
		}
	}
	r := newRun(j)
	r.work = idle
	summary, err := r.do(ctx, (*run).count)
	if wantKinds(t, err, ErrCancelled, context.Canceled); !errors.Is(err, cause) || summary.State != Cancelled {
		t.Errorf("got %+v", summary)
	}
	testenv.ReadFiles(t, j.Out).MustEqual(t, testenv.Files{})
}

func TestTheContextEndsAWaitForTheReader(t *testing.T) {
	spillDir := leavesNothing(t)
	ctx, cancel := context.WithCancel(t.Context())
	input, feed := io.Pipe()
	defer feed.Close()
	go func() {
		_, _ = io.WriteString(feed, "the start")
		cancel()
	}()
	summary, err := Count(ctx, Job{Reader: input, Writer: io.Discard, SpillDir: spillDir})
	if wantKinds(t, err, ErrCancelled, context.Canceled); summary.State != Cancelled {
		t.Errorf("the state is %q", summary.State)
	}
}

func TestAWorkerThatStopsEndsTheJobWithItsError(t *testing.T) {
	broken := errors.New("the worker is broken")
	for _, afterStart := range []bool{false, true} {
		started := make(chan struct{})
		j := Job{Reader: strings.NewReader("a"), Out: t.TempDir(), SpillDir: leavesNothing(t)}
		j.OnStart = func(Summary) { close(started) }
		r := newRun(j)
		r.work = func(*worker.Worker, context.Context) error {
			if afterStart {
				<-started
			}
			return broken
		}
		summary, err := r.do(t.Context(), (*run).count)
		if wantKinds(t, err, ErrFailed); !errors.Is(err, broken) || summary.State != Failed {
			t.Errorf("got %+v", summary)
		}
		testenv.ReadFiles(t, j.Out).MustEqual(t, testenv.Files{})
	}
}

func TestAJobThatIsPublishingEndsWithItsWorker(t *testing.T) {
	r := newRun(Job{Reader: strings.NewReader("a"), Out: t.TempDir(), SpillDir: leavesNothing(t)})
	started, broken := make(chan job.ID), errors.New("the worker is broken")
	r.notifier.callbacks.OnStart = func(s Summary) { started <- job.ID(s.ID) }
	r.work = func(_ *worker.Worker, ctx context.Context) error {
		id := <-started
		_, err := r.system.Queue.UpdateStatus(ctx, id, func(record *queue.Record[job.Status]) bool {
			record.Value.State = job.Committing
			return true
		})
		return cmp.Or(err, broken)
	}
	if _, err := r.do(t.Context(), (*run).count); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
