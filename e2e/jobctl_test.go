//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/testenv"
)

// shownJob is what jobctl prints of a job with --json.
type shownJob struct {
	summary.JSON
	Holdup string
	Phases []struct {
		Name                      string
		Tasks, Committed, Percent int
	}
	Retries []struct {
		Task, Worker, Cause string
		Attempt             int
	}
	Top []job.WordCount
}

func askJobctl[T any](c *cluster, args ...string) (answer T) {
	c.t.Helper()
	must(c.t, json.Unmarshal([]byte(c.start("jobctl", append(args, "--json")...).Succeed()), &answer))
	return answer
}

func wantShown(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("nothing matches %q in:\n%.3000s", pattern, text)
		}
	}
}

// newGuardedCluster has the users of deploy/access/nats.conf, and no streams yet.
// Its viewer fails the test if it so much as connects to the store.
func newGuardedCluster(t *testing.T) (server *testenv.NATS, admin, viewer *cluster) {
	server = startGuardedNATS(t, "")
	c := newClusterOn(t, server.URL, testenv.SharedMinIO(t))
	store := testenv.StartHTTPProxy(t, c.minio.Endpoint, nil)
	t.Cleanup(func() {
		if store.Connections() > 0 {
			t.Error("the viewer went to the store")
		}
	})
	as := func(user string) string {
		return "WORDMILL_NATS_URL=nats://" + user + ":" + secret + "@" + server.Address
	}
	return server, c.with(as("admin")), c.with(as("viewer")).with(c.minio.EnvVia(store.URL)...)
}

// stuckMapper starts a worker that never finishes its first task, and waits until it has one.
func (c *cluster) stuckMapper(inputPhrase string) *testenv.Program {
	stuck, reads := c.slowReads(inputPhrase, time.Hour)
	// A backup would finish the task for it.
	mapper := stuck.with("WORDMILL_BACKUP_AFTER=1h").start("mapworker", "--concurrency=1")
	testenv.Eventually(c.t, "a map task is under way", func() bool { return reads.Load() > 0 })
	return mapper
}

func TestJobctlShowsAJobFromQueueToEnd(t *testing.T) {
	t.Parallel()
	_, c, viewer := newGuardedCluster(t)
	c = c.with("WORDMILL_LEASE=3s")
	c.start("jobctl", "init").Succeed()
	wantText(t, viewer.start("jobctl", "list", "--json").Succeed(), "[]\n")

	in := c.put("in", testenv.Files{"a": strings.Repeat("to be be be \n", 4)})
	id := strings.TrimSpace(c.submit("--detach", "--key=ci/7", "--split-size=13", "--sort=count", in, c.s3("out")).Succeed())
	wantShown(t, viewer.start("jobctl", "list").Succeed(), `\n`+id+` +running +map 0% +52 B .* ci/7\n$`)
	wantText(t, askJobctl[shownJob](viewer, "status", id).Holdup, "waiting for a map worker: start one with mapworker")
	waiting := viewer.start("jobctl", "wait", "--json", "ci/7")

	doomed := c.stuckMapper("/in/")
	c.start("mapworker")
	testenv.Eventually(t, "the other three tasks are counted", func() bool {
		j := askJobctl[shownJob](viewer, "status", "ci/7")
		return j.Phases[0].Committed == 3 && j.Phases[0].Percent == 75 && j.Words == 12
	})
	doomed.Kill()
	c.start("reduceworker")
	if s := c.summary(waiting); s.ID != id || s.State != job.Succeeded || s.Words != 16 {
		t.Errorf("wait printed %+v", s)
	}

	j := askJobctl[shownJob](viewer, "status", "ci/7")
	if len(j.Retries) == 0 || j.Retries[0].Attempt != 2 || !slices.Equal(j.Top, []job.WordCount{{Word: "be", Count: 12}, {Word: "to", Count: 4}}) {
		t.Errorf("status printed %+v", j)
	}
	dead := regexp.MustCompile(`worker=(\S+)`).FindStringSubmatch(doomed.Stderr.String())[1]
	wantShown(t, viewer.start("jobctl", "status", id).Succeed(), `state +succeeded`, `map +100% +4/4 tasks`, `rank +100% +1/1 task`,
		`words +16\n`, `map-\d +attempt 2 +worker `+dead+` died`, `12  be\n +4  to\n`)

	later := c.summary(c.pipe(`{"t":"a"}`+"\n{}\n{}\n", "--json", "--field=t", "-", c.s3("later")))
	wantShown(t, viewer.start("jobctl", "status", later.ID).Succeed(),
		`input +standard input`, `records +1 counted, 2 without the field, 0 malformed`)
	if jobs := askJobctl[[]shownJob](viewer, "list", "--limit=1"); len(jobs) != 1 || jobs[0].ID != later.ID {
		t.Errorf("the newest job is given as %+v", jobs)
	}
	wantText(t, viewer.start("jobctl", "list", "--state=failed,running").Succeed(), "")
	viewer.start("jobctl", "list", "--state=done").Fail(2, "--state")
	for _, command := range []string{"status", "wait", "cancel"} {
		viewer.start("jobctl", command, "ci.*").Fail(1, "no such job", "ci.*")
	}
}

func TestJobctlWaitExitsAsSubmitWould(t *testing.T) {
	t.Parallel()
	_, c, viewer := newGuardedCluster(t)
	c.pipe("\xff", "--detach", "--key=bad", "-", c.s3("bad")).Succeed()
	c.pipe("a", "--detach", "--key=late", "--timeout=5s", "-", c.s3("late")).Succeed()
	overdue := viewer.start("jobctl", "wait", "late")

	interrupted := c.start("jobctl", "wait", "bad")
	interrupted.Await("waiting for a map worker")
	interrupted.Signal(syscall.SIGINT)
	interrupted.Fail(130, "SIGINT")
	wantText(t, string(askJobctl[shownJob](viewer, "status", "bad").State), "running")
	overdue.Fail(1, "--timeout")
	wantShown(t, askJobctl[shownJob](viewer, "status", "late").Holdup, "past its --timeout")

	c.withWorkers()
	failed := viewer.start("jobctl", "wait", "--json", "bad")
	failed.Fail(1, "UTF-8")
	wantShown(t, failed.Stdout.String(), `"state":"failed","error":".*UTF-8`)
	wantShown(t, viewer.start("jobctl", "status", "bad").Succeed(), `cause .*UTF-8`, `map +0% +0/1 task`)
	c.start("jobctl", "cancel", "bad").Fail(1, "too late", "failed")
}

func TestJobctlWaitNoticesADeadSubmitWithoutAnyWorker(t *testing.T) {
	t.Parallel()
	_, c, viewer := newGuardedCluster(t)
	c, viewer = c.with("WORDMILL_LEASE=2s"), viewer.with("WORDMILL_LEASE=2s")
	endless, writer, err := os.Pipe()
	must(t, err)
	defer endless.Close()
	defer writer.Close()
	command := testenv.Command(t, c.env, "submit", "-", c.s3("out"))
	command.Stdin = endless
	submit := testenv.Start(t, command)
	var jobs []shownJob
	testenv.Eventually(t, "submit is uploading", func() bool {
		jobs = askJobctl[[]shownJob](c, "list", "--state=submitting")
		return len(jobs) > 0
	})
	submit.Kill()
	for _, user := range []*cluster{viewer, c} {
		user.start("jobctl", "wait", jobs[0].ID).Fail(1, "submit stopped before it had queued")
	}
}

func TestJobctlCancelStopsTheWorkers(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	in := c.put("in", testenv.Files{"a": "a b c d"})
	c.submit("--detach", "--key=queued", in, c.s3("out")).Succeed()
	wantText(t, string(askJobctl[shownJob](c, "cancel", "queued").State), "cancelled")
	c.awaitClean("out") // with no worker to do it

	submit := c.submit("--split-size=2", in, c.s3("out"))
	id, mapper := jobID(submit), c.stuckMapper("/in/")
	waiting := c.start("jobctl", "wait", id)
	for range 2 {
		wantText(t, c.with("WORDMILL_SCRATCH=").start("jobctl", "cancel", "--reason=wrong corpus", id).Succeed(), "Cancelled job "+id+"\n")
	}
	mapper.Await("task stopped")
	submit.Fail(1, "cancelled: wrong corpus")
	waiting.Fail(1, "cancelled: wrong corpus")
	c.awaitClean("out")
	c.get("out").MustEqual(t, nil)
}

// hostile would be markup on a page, and on a terminal would colour, reverse and break the line.
const (
	hostile      = "<img/src=x/onerror=alert(1)>\"'&amp;\x1b[31m\u202e\u009b\u2028"
	hostileShown = `<img/src=x/onerror=alert(1)>"'&amp;\x1b[31m\u202e\u009b\u2028`
)

func wantOnlyText(t *testing.T, text string) {
	t.Helper()
	if at := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); at >= 0 {
		t.Errorf("this is not text: %.40q", text[at:])
	}
}

// submitHostile runs a job with hostile in its name, key, input and words.
func (c *cluster) submitHostile() (id string) {
	in := testenv.Files{hostile + "/a": hostile}.Write(c.t) + "/" + strings.Split(hostile, "/")[0]
	return c.summary(c.submit("--json", "--name", hostile+"\t\n", "--key", hostile, in, c.s3("\u202eout"))).ID
}

func TestUsersTextStaysTextInTables(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	c.submitHostile()
	list, status := c.start("jobctl", "list").Succeed(), c.start("jobctl", "status", hostile).Succeed()
	wantOnlyText(t, list+status)
	shown := regexp.QuoteMeta(hostileShown)
	wantShown(t, list, `^ID .*\n.* `+shown+`\\t\\n\n$`)
	wantShown(t, status, `key +`+shown+`\n`, `1  `+shown+`\n`, `/\\u202eout\n`)
	wantText(t, askJobctl[shownJob](c, "status", hostile).Name, hostile+"\t\n")
}
