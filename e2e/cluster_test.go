//go:build unix

// Package e2e tests the programs as separate processes, on a real nats-server and a real MinIO.
package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// cluster is a NATS server and a bucket of a test's own.
type cluster struct {
	t       *testing.T
	natsURL string
	minio   *testenv.MinIO
	bucket  string
	// spillDir is every program's folder for temporary files.
	spillDir string
	// env is every program's environment. A later setting overrides an earlier one.
	env []string
}

// newCluster has no workers yet.
func newCluster(t *testing.T) *cluster {
	t.Helper()
	minio := testenv.SharedMinIO(t)
	return newClusterOn(t, testenv.StartNATS(t).URL, minio)
}

func newClusterOn(t *testing.T, natsURL string, minio *testenv.MinIO) *cluster {
	t.Helper()
	c := &cluster{t: t, natsURL: natsURL, minio: minio, bucket: minio.Bucket(t), spillDir: t.TempDir()}
	c.env = append(minio.Env(), "WORDMILL_NATS_URL="+natsURL, "WORDMILL_SCRATCH="+c.s3("scratch"), "WORDMILL_SPILL_DIR="+c.spillDir)
	return c
}

// with is the same cluster as seen by programs with more settings.
func (c *cluster) with(env ...string) *cluster {
	other := *c
	other.env = slices.Concat(c.env, env)
	return &other
}

// in is the same cluster for a subtest.
func (c *cluster) in(t *testing.T) *cluster {
	t.Helper()
	other := *c
	other.t = t
	return &other
}

// embedded makes submit work by itself, with the same store.
func (c *cluster) embedded() *cluster { return c.with("WORDMILL_NATS_URL=") }

// withWorkers starts one worker of each kind.
func (c *cluster) withWorkers() *cluster {
	c.start("mapworker")
	c.start("reduceworker")
	return c
}

func (c *cluster) start(name string, args ...string) *testenv.Program {
	c.t.Helper()
	return testenv.Start(c.t, testenv.Command(c.t, c.env, name, args...))
}

func (c *cluster) submit(args ...string) *testenv.Program {
	c.t.Helper()
	return c.start("submit", args...)
}

// pipe runs submit with text on its standard input.
func (c *cluster) pipe(text string, args ...string) *testenv.Program {
	c.t.Helper()
	command := testenv.Command(c.t, c.env, "submit", args...)
	command.Stdin = strings.NewReader(text)
	return testenv.Start(c.t, command)
}

var jobLine = regexp.MustCompile(`(?:Submitted|Attached to) job (\S+)\n`)

// jobID waits until submit has printed its job's ID.
func jobID(submit *testenv.Program) string {
	submit.Await(" job 2")
	return jobLine.FindStringSubmatch(submit.Stderr.String())[1]
}

// summary waits for a submit with --json to succeed.
func (c *cluster) summary(submit *testenv.Program) (s summary.JSON) {
	c.t.Helper()
	must(c.t, json.Unmarshal([]byte(submit.Succeed()), &s))
	return s
}

func (c *cluster) s3(key string) string { return "s3://" + c.bucket + "/" + key }

// put stores files below a prefix, and returns its location.
func (c *cluster) put(prefix string, files testenv.Files) string {
	c.t.Helper()
	for name, content := range files {
		c.minio.Put(c.t, c.bucket, prefix+"/"+name, []byte(content))
	}
	return c.s3(prefix)
}

// get reads the objects below a prefix.
func (c *cluster) get(prefix string) testenv.Files {
	c.t.Helper()
	files := testenv.Files{}
	for _, key := range c.minio.Keys(c.t, c.bucket, prefix+"/") {
		files[strings.TrimPrefix(key, prefix+"/")] = string(c.minio.Get(c.t, c.bucket, key))
	}
	return files
}

// remove deletes the objects below a prefix.
func (c *cluster) remove(prefix string) {
	c.t.Helper()
	for _, key := range c.minio.Keys(c.t, c.bucket, prefix+"/") {
		c.minio.Delete(c.t, c.bucket, key)
	}
}

// jetStream is a way to look at NATS from outside.
func (c *cluster) jetStream() jetstream.JetStream {
	c.t.Helper()
	conn, err := nats.Connect(c.natsURL, nats.MaxReconnects(-1))
	must(c.t, err)
	c.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(c.t, err)
	return js
}

// awaitClean waits until the ended jobs have left nothing: in NATS, in scratch,
// on disk, or as uploads pending below the prefixes that they wrote to.
func (c *cluster) awaitClean(outs ...string) {
	c.t.Helper()
	js := c.jetStream()
	var left []string
	defer func() {
		if len(left) > 0 {
			c.t.Logf("left behind: %q", left)
		}
	}()
	testenv.Eventually(c.t, "nothing is left behind", func() bool {
		left = slices.Concat(leftInNATS(c.t.Context(), js), c.leftInStore(outs))
		return len(left) == 0
	})
}

func leftInNATS(ctx context.Context, js jetstream.JetStream) (left []string) {
	for name, filters := range map[string][]string{
		queue.TaskStream:  {">"},
		queue.StateStream: {"wordmill.state.claim.>", "wordmill.state.strikes.>"},
	} {
		for _, filter := range filters {
			stream, err := js.Stream(ctx, name)
			if err != nil {
				return []string{err.Error()}
			}
			info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
			if err != nil {
				return []string{err.Error()}
			}
			left = slices.AppendSeq(left, maps.Keys(info.State.Subjects))
		}
	}
	for name := range js.StreamNames(ctx).Name() {
		if strings.HasPrefix(name, queue.LedgerStream("")) {
			left = append(left, name)
		}
	}
	return left
}

func (c *cluster) leftInStore(outs []string) []string {
	const partsToCheck = 8
	left := c.minio.Keys(c.t, c.bucket, "scratch/")
	for _, out := range outs {
		keys := []string{out + "/_SUCCESS", out + "/" + testenv.ManifestName}
		for part := range partsToCheck {
			keys = append(keys, fmt.Sprintf("%s/part-r-%05d", out, part))
		}
		left = append(left, c.minio.PendingUploads(c.t, c.bucket, keys...)...)
	}
	entries, err := os.ReadDir(c.spillDir)
	must(c.t, err)
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	return left
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %.500q, want %.500q", got, want)
	}
}
