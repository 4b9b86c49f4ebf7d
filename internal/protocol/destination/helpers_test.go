package destination

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/queue/embedded"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// kind is a way to run a job, which decides its destination.
type kind struct {
	outOnS3, embedded bool
	// store, unless nil, changes how MinIO answers.
	store func(*testenv.MinIO, *http.Request) testenv.Fault
}

var kinds = map[string]kind{
	"prefix":                        {outOnS3: true},
	"prefix, embedded":              {outOnS3: true, embedded: true},
	"prefix, the condition ignored": {outOnS3: true, store: (*testenv.MinIO).IgnoreConditions},
	"prefix, the condition unsupported": {outOnS3: true, embedded: true, store: func(_ *testenv.MinIO, r *http.Request) testenv.Fault {
		return testenv.RefuseConditions(http.StatusBadRequest)(r)
	}},
	"folder":  {embedded: true},
	"fetched": {},
}

// place is a user's OUT, with a store and a scratch for the jobs that write there.
type place struct {
	t            *testing.T
	minio        *testenv.MinIO
	bucket       string
	files        store.Store
	out, scratch job.Location
}

func forEachKind(t *testing.T, test func(*testing.T, *place)) {
	t.Parallel()
	for name, k := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newPlace(t, k))
		})
	}
}

func newPlace(t *testing.T, k kind) *place {
	minio := testenv.SharedMinIO(t)
	endpoint := minio.Endpoint
	if k.store != nil {
		endpoint = testenv.StartHTTPProxy(t, endpoint, func(r *http.Request) testenv.Fault { return k.store(minio, r) }).URL
	}
	s3, err := store.NewS3(store.S3Config{Endpoint: endpoint, Region: "us-east-1", AccessKey: minio.AccessKey, SecretKey: minio.SecretKey})
	check(t, err)
	t.Cleanup(s3.Close)
	p := &place{t: t, minio: minio, bucket: minio.Bucket(t), files: store.Router{Local: store.Folders{}, S3: s3}}
	p.out, p.scratch = job.Location(filepath.Join(t.TempDir(), "out")), job.S3Location(p.bucket, "scratch")
	if k.outOnS3 {
		p.out = job.S3Location(p.bucket, "out")
	}
	if k.embedded {
		p.scratch = job.Location(t.TempDir())
	}
	return p
}

func (p *place) put(files testenv.Files) {
	p.t.Helper()
	for name, content := range files {
		check(p.t, p.files.Put(p.t.Context(), p.out.Join(name), []byte(content)))
	}
}

func (p *place) empty() {
	p.t.Helper()
	check(p.t, p.files.DeleteFolder(p.t.Context(), p.out))
}

// visible reads what a reader of OUT would find.
func (p *place) visible() testenv.Files {
	p.t.Helper()
	files := testenv.Files{}
	for object, err := range p.files.List(p.t.Context(), p.out) {
		check(p.t, err)
		var content strings.Builder
		check(p.t, store.Copy(p.t.Context(), &content, p.files, object.Location))
		name, _ := object.Location.Below(p.out)
		files[name] = content.String()
	}
	return files
}

// wantOnly checks that OUT holds these files, and that nothing is staged there or left of any job's work.
func (p *place) wantOnly(want testenv.Files) {
	p.t.Helper()
	p.visible().MustEqual(p.t, want)
	left := p.minio.PendingUploads(p.t, p.bucket, "out/part-r-00000", "out/part-r-00001", "out/_SUCCESS")
	if _, err := os.Stat(string(p.out)); err == nil {
		testenv.ReadFiles(p.t, string(p.out)).MustEqual(p.t, want)
	}
	for object, err := range p.files.List(p.t.Context(), p.scratch.Join("jobs")) {
		check(p.t, err)
		left = append(left, string(object.Location))
	}
	if len(left) > 0 {
		p.t.Errorf("left behind: %q", left)
	}
}

// testJob plays the roles of both submit and the workers.
type testJob struct {
	*place
	queue *queue.Queue
	spec  job.Spec
	// result has the same sizes in every job, so that only its bytes tell whose it is.
	result  testenv.Files
	staged  []job.Handle
	release func()
}

// newJob gives each job a NATS of its own, so that only the destination keeps jobs apart.
func (p *place) newJob(overwrite bool) *testJob {
	server, err := embedded.Start(p.t.TempDir())
	check(p.t, err)
	p.t.Cleanup(server.Stop)
	q, err := queue.Open(p.t.Context(), queue.Config{InProcess: server, Lease: time.Second})
	check(p.t, err)
	p.t.Cleanup(q.Close)
	id := job.NewID()
	j := &testJob{
		place: p, queue: q, release: func() {},
		spec:   Choose(job.Spec{ID: id, Scratch: p.scratch, MapTasks: 1, Reducers: 2, Out: p.out, Overwrite: overwrite, Embedded: !p.scratch.IsS3()}),
		result: testenv.Files{"part-r-00000": "first of " + string(id), "part-r-00001": "second of " + string(id), result.SuccessName: ""},
	}
	check(p.t, q.CreateStatus(p.t.Context(), job.Status{Spec: j.spec, State: job.Running}))
	return j
}

func (j *testJob) destination() Destination { return Of(j.spec, j.queue, j.files) }

func (j *testJob) moveTo(state job.State) job.Status {
	status, err := j.queue.UpdateStatus(j.t.Context(), j.spec.ID, func(record *queue.Record[job.Status]) bool {
		record.Value.State = state
		return true
	})
	if err != nil {
		j.t.Error(err)
	}
	return status
}

func (j *testJob) reserve() error {
	r, err := j.destination().Reserve(j.t.Context())
	j.spec, j.release = r.Spec, sync.OnceFunc(r.Release)
	if err == nil {
		j.spec, err = j.destination().Probe(j.t.Context())
	}
	return err
}

func (j *testJob) content(name string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, j.result[name])
		return err
	}
}

func (j *testJob) stage() error {
	for _, name := range result.FileNames(j.spec) {
		handle, err := j.destination().Stage(j.t.Context(), name, j.content(name))
		if err != nil {
			return err
		}
		j.staged = append(j.staged, handle)
	}
	return nil
}

func (j *testJob) publish() error {
	j.moveTo(job.Committing)
	return j.destination().Publish(j.t.Context(), j.staged, func(ctx context.Context, part int, stage Stager) (job.Handle, error) {
		return stage(ctx, j.content(result.PartName(j.spec.Writing, part)))
	})
}

// end takes the steps that follow a success, or a failure if there was one. It returns the first error.
func (j *testJob) end(failure error) error {
	defer j.release()
	if failure != nil {
		status := j.moveTo(job.Failed)
		status.OutTaken = errors.Is(failure, store.ErrTaken)
		return errors.Join(failure, j.destination().Recover(j.t.Context(), status))
	}
	return cmp.Or(j.destination().Recover(j.t.Context(), j.moveTo(job.Succeeded)), j.destination().Deliver(j.t.Context(), io.Discard))
}

// prepared reserves OUT and stages the result.
func (j *testJob) prepared() *testJob {
	j.t.Helper()
	check(j.t, j.reserve())
	check(j.t, j.stage())
	return j
}

func completes(r *http.Request, name string) bool {
	return r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && strings.HasSuffix(r.URL.Path, "/"+name)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}
