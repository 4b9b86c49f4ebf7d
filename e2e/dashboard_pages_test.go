//go:build unix

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestSlowDashboardInABrowser(t *testing.T) {
	t.Parallel()
	inOneTab(t, map[string]func(*testing.T, *tab){
		"follows a job live":     followAJobLive,
		"keeps text as text":     keepTextAsText,
		"sits out an outage":     sitOutAnOutage,
		"draws 10,000 tasks too": drawTenThousandTasks,
	})
}

func followAJobLive(t *testing.T, b *tab) {
	_, c, viewer := newGuardedCluster(t)
	c = c.with("WORDMILL_LEASE=3s")
	c.start("jobctl", "init").Succeed()
	url, _ := viewer.serveDashboard()
	b.do(chromedp.Navigate(url))
	b.await("#jobs", "No jobs yet")
	b.await("#workers", "No workers")
	b.inspect("empty")

	in := c.put("in", testenv.Files{"a": strings.Repeat("to be be be \n", 8)})
	c.submit("--detach", "--name=Hamlet", "--split-size=13", "--sort=count", in, c.s3("out")).Succeed()
	b.await("#backlog-map", `Queued\s+8.*no mapworker`)
	doomed := c.stuckMapper("/in/")
	c.start("mapworker")
	b.await("#workers", `1 of 1\s+map-\d`)
	b.await("#jobs", `Hamlet.*running.*map 87%`)
	b.inspect("overview")

	b.do(chromedp.Click(chromedp.CSS("#jobs td.name a")))
	b.await("#phase-map", `87%.*7 of 8 tasks`)
	b.await(".bar.straggler.running", `map-\d`)
	b.inspect("running")
	evaluate[bool](b, `getSelection().selectAllChildren(document.querySelector("h1")), true`)
	doomed.Kill()
	c.start("reduceworker")
	b.await(".headline", "succeeded")
	wantText(t, evaluate[string](b, `getSelection().toString()`), "Hamlet")
	b.await(".bar.lost", `map-\d`)
	b.await(".bar.retry", `map-\d, attempt 2`)
	wantShown(t, b.text("#notes"), `retry\s+map-\d\s+Attempt 2, .* died`)
	wantShown(t, b.text("#phase-rank"), `100%\s+1 of 1 task\s+\d.*B/s`)
	if lanes, areas := b.count(".lane.worker"), b.count("#throughput polygon"); lanes != 3 || areas != 3 {
		t.Errorf("%d workers and %d phases are drawn, want 3 of each", lanes, areas)
	}
	wantShown(t, b.text("#words tbody"), `^1\s+be\s+24\s+750,000\s+2\s+to\s+8\s+250,000\s*$`)
	wantText(t, evaluate[string](b, `{
		const [be, to] = [...document.querySelectorAll("#words rect")].map(bar => bar.getBoundingClientRect().width);
		(be / to).toFixed(1)
	}`), "3.0")
	b.inspect("succeeded")
}

func keepTextAsText(t *testing.T, b *tab) {
	c := newCluster(t).withWorkers()
	id := c.submitHostile()
	c.submit("--key=bad", "--name", strings.Repeat("long", 50), testenv.Files{"<img>\u202e": "\xff"}.Write(t), "-").Fail(1, "UTF-8")
	url, _ := c.serveDashboard()
	shown := regexp.QuoteMeta(hostileShown)
	for _, page := range []struct{ name, path, selector, pattern string }{
		{"text-list", "/", "#jobs", shown},
		{"text-search", "/?q=%22%3E%3Cimg%3E", "#jobs", `No job matches "><img>`},
		{"text-job", "/jobs/" + id, "main", `(?s)^` + shown + `.*Per million\s+1\s+` + shown + `.*Key\s+` + shown},
		{"failed", "/jobs/bad", "#cause", `<img>\\u202e.*UTF-8`},
		{"unknown", "/no/such/page", "main", `No such page(?s:.*)See all jobs`},
		{"missing", "/jobs/%3Cimg%3E", "main", `ID or key <img>`},
	} {
		b.do(chromedp.Navigate(url + page.path))
		b.await("#pulse", "Live")
		b.await(page.selector, ".")
		wantShown(t, b.text(page.selector), page.pattern)
		wantOnlyText(t, evaluate[string](b, `document.documentElement.outerHTML`))
		if b.count("main img") > 0 {
			t.Errorf("text has become markup at %s", page.path)
		}
		b.inspect(page.name)
	}
}

func sitOutAnOutage(t *testing.T, b *tab) {
	server, c, viewer := newGuardedCluster(t)
	c.pipe("a", "--detach", "--name=before", "-", c.s3("before")).Succeed()
	url, serve := viewer.serveDashboard()
	b.do(chromedp.Navigate(url))
	b.await("#jobs", "before")

	server.Kill()
	b.await("#notice", "Waiting for NATS.*"+server.Address)
	b.await("#jobs", "before")
	if page := b.text("body"); strings.Contains(page, secret) {
		t.Errorf("a secret is shown in %s", page)
	}
	b.inspect("outage")

	server.Restart(t)
	c.pipe("a", "--detach", "--name=after", "-", c.s3("after")).Succeed()
	b.await("#jobs", "after.*before")
	b.await("#pulse", "^Live")

	// A paused server keeps its connections open. The page must notice that before its request for a page times out.
	serve.Signal(syscall.SIGSTOP)
	paused := time.Now()
	testenv.EventuallyWithin(t, 50*time.Second, "the page is stale", func() bool { return b.text("#pulse") == "Not live" })
	t.Log("the page was stale after", time.Since(paused))
	serve.Signal(syscall.SIGCONT)
	b.await("#pulse", "^Live")
	serve.Kill()
	b.await("#notice", "The dashboard does not answer")
}

// drawTenThousandTasks makes the history up, since running that many would take minutes.
func drawTenThousandTasks(t *testing.T, b *tab) {
	const tasks, workers, slow, retried = 10_000, 8, 4321, 7777
	c := newCluster(t)
	q, spec := c.makeUpEndedJob(tasks)
	for number := range tasks {
		event := job.Event{Task: job.Task{Job: spec.ID, Phase: job.Map, Number: number}, Worker: fmt.Sprint("worker-", number%workers), Outcome: job.Started}
		if number == retried {
			q.Record(event)
		}
		event.Attempt = job.Attempt(number + 1)
		q.Record(event)
		event.Outcome, event.Took, event.Bytes = job.Committed, time.Second, 1000
		if number == slow {
			event.Took = time.Minute
		}
		q.Record(event)
	}

	url, _ := c.serveDashboard()
	b.do(chromedp.Navigate(url + "/jobs/" + string(spec.ID)))
	b.await("#phase-map", "10,000 of 10,000 tasks")
	b.await(".bar.straggler", fmt.Sprint("map-", slow))
	b.await(".bar.retry", fmt.Sprint("map-", retried))
	if bars, lanes := b.count(".bar"), b.count(".lane.worker"); bars > 2000 || lanes != workers {
		t.Errorf("%d bars are drawn in %d lanes", bars, lanes)
	}
	b.inspect("ten-thousand")

	b.do(chromedp.Click(chromedp.CSS("#notes .notes a")))
	b.await(`#zoom a:not([aria-disabled])`, "All")
	b.await(".bar.retry", fmt.Sprint("map-", retried))
	b.inspect("zoomed")

	// The button keeps the focus, even when it has nothing more to do.
	const showAll = `#zoom a[title="All of the job"]`
	b.press(showAll)
	b.await(showAll+"[aria-disabled]", "All")
	b.wantFocusOn(showAll)
	b.press(`#zoom a[title="Zoom in"]`)
	b.await(showAll+":not([aria-disabled])", "All")
	b.wantFocusOn(`#zoom a[title="Zoom in"]`)
}

// makeUpEndedJob stores a job that has no history yet.
func (c *cluster) makeUpEndedJob(mapTasks int) (*queue.Queue, job.Spec) {
	q, err := queue.Open(c.t.Context(), queue.Config{Access: queue.Access{URL: c.natsURL}})
	must(c.t, err)
	c.t.Cleanup(q.Close)
	spec := job.Spec{ID: job.NewID(), MapTasks: mapTasks, Reducers: 1}
	must(c.t, q.CreateStatus(c.t.Context(), job.Status{Spec: spec, State: job.Cancelled, Created: time.Now(), Ended: time.Now()}))
	return q, spec
}
