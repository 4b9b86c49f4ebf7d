//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestTheDashboardHidesNothing(t *testing.T) {
	t.Parallel()
	inOneTab(t, map[string]func(*testing.T, *tab){
		"keeps the focus with its job":    keepTheFocusWithItsJob,
		"lists every retry":               listEveryRetry,
		"says on a phone why a job waits": explainAStallOnAPhone,
		"tells jobs apart":                tellJobsApart,
		"shows what is not done":          showWhatIsNotDone,
		"describes ended jobs":            describeEndedJobs,
	})
}

func keepTheFocusWithItsJob(t *testing.T, b *tab) {
	c := newCluster(t)
	detach := func(name string) string {
		return strings.TrimSpace(c.pipe("a", "--detach", "--name", name, "-", c.s3(name)).Succeed())
	}
	detach("first")
	second := detach("second")
	url, _ := c.serveDashboard()
	b.do(chromedp.Navigate(url))
	b.await("#jobs", "second.*first")
	evaluate[bool](b, `{
		const [second, first] = document.querySelectorAll("#jobs td.name a");
		second.focus(), getSelection().selectAllChildren(first), true
	}`)

	// A new job pushes both rows down, and then the two change places.
	detach("third")
	b.await("#jobs", "third.*second.*first")
	c.start("jobctl", "cancel", second).Succeed()
	b.await("#jobs", "third.*first.*second")
	wantText(t, evaluate[string](b, `getSelection().toString()`), "first")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await("h1", "^second$")
}

// listEveryRetry makes up the history of a worker that died with more tasks than one page of the list holds.
func listEveryRetry(t *testing.T, b *tab) {
	const tasks = 28
	c := newCluster(t)
	q, spec := c.makeUpEndedJob(tasks)
	begun := time.Now()
	for try, worker := range []string{"doomed", "heir"} {
		for number := range tasks {
			event := job.Event{Task: job.Task{Job: spec.ID, Phase: job.Map, Number: number}, Attempt: job.Attempt(try*tasks + number + 1), Worker: worker, Outcome: job.Started}
			if q.Record(event); worker == "doomed" {
				continue
			}
			// NATS stamps the times. The last attempt lasts so much longer than the others that a link to one of those must zoom in.
			if number == tasks-1 {
				testenv.Eventually(t, "the other events are stored", func() bool {
					stored, err := q.GatherHistory(t.Context(), spec.ID, 0)
					return err == nil && len(stored) == 3*tasks-1
				})
				time.Sleep(2*time.Since(begun) + 50*time.Millisecond)
			}
			event.Outcome, event.Took, event.Bytes = job.Committed, time.Second, 1000
			q.Record(event)
		}
	}
	url, _ := c.serveDashboard()
	b.do(chromedp.Navigate(url + "/jobs/" + string(spec.ID)))
	b.await("#attempts summary", fmt.Sprint(2*tasks, " attempts"))
	listed := b.text("#notes")
	b.press("#notes .pager a:last-child")
	b.await("#notes .pager", "21 to 28 of 28")
	listed += b.text("#notes")
	b.press("#notes li a")
	b.await("#zoom a:last-child:not([aria-disabled])", "All")
	wantShown(t, b.text("#notes .pager"), "21 to 28 of 28")
	b.press("#zoom a:last-child")
	b.await("#zoom a:last-child[aria-disabled]", "All")
	for number := range tasks {
		wantShown(t, listed, fmt.Sprintf(`map-%d\s+Attempt 2, on heir, because worker doomed died`, number))
	}

	b.press("#attempts summary")
	b.await("#attempts li", `lost\s+map-0\s+Attempt 1, on doomed, .* its worker died`)
	b.press("#attempts .pager a:last-child")
	b.await("#attempts li", `retry\s+map-0\s+Attempt 2, on heir, .* committed after 1.0 s, 1.0 kB`)
	b.inspect("retries")
}

func explainAStallOnAPhone(t *testing.T, b *tab) {
	c := newCluster(t)
	c.pipe("a", "--detach", "-", c.s3("out")).Succeed()
	stopped := testenv.StartHTTPProxy(t, c.minio.Endpoint, func(*http.Request) testenv.Fault { return testenv.Fault{Status: http.StatusServiceUnavailable} })
	c.with(c.minio.EnvVia(stopped.URL)...).start("mapworker")
	url, _ := c.serveDashboard()
	b.do(chromedp.Navigate(url))
	b.dress(narrowScreen, "light")
	b.await("#jobs td.name .reason", regexp.QuoteMeta(strings.TrimPrefix(stopped.URL, "http://")))
	b.wantWhole("#jobs td.name .reason")
	b.await("#workers .reason", "does not answer")
	if width := evaluate[float64](b, `document.querySelector("#workers .reason").parentElement.clientWidth`); width < narrowScreen*3/4 {
		t.Errorf("the reason why a worker is not ready has %v pixels", width)
	}
	b.inspect("stalled")
}

func tellJobsApart(t *testing.T, b *tab) {
	const jobs = 45
	c := newCluster(t)
	q, _ := c.makeUpEndedJob(1)
	for i := range jobs {
		spec := job.Spec{ID: job.NewID(), Inputs: []string{fmt.Sprint("s3://corpus/", strings.Repeat("folder/", 20), "day-", i)}}
		must(t, q.CreateStatus(t.Context(), job.Status{Spec: spec, State: job.Cancelled, Created: time.Now(), Ended: time.Now()}))
	}
	url, _ := c.serveDashboard()
	b.do(chromedp.Navigate(url))
	for _, width := range []int64{narrowScreen, wideScreen} {
		b.dress(width, "light")
		b.await("#jobs td.name a", `^s3://corpus/.*/day-44$`)
		b.wantWhole("#jobs td.name a")
	}
	wantShown(t, c.start("jobctl", "list").Succeed(), `/day-44\n.*/day-43\n`)

	b.press("#jobs .pager a:last-child")
	b.await("#jobs .pager", "26 to 46")
	testenv.Eventually(t, "the page's first job is in view", func() bool {
		return evaluate[bool](b, `document.querySelector("#jobs tbody tr").getBoundingClientRect().top >= 0`)
	})
	b.wantFocusOn("#jobs .pager a:last-child")
	b.inspect("long-paths")
}

func showWhatIsNotDone(t *testing.T, b *tab) {
	c := newCluster(t).with("WORDMILL_LEASE=3s")
	slow, reads := c.slowReads("/in/", time.Hour)
	mapper := slow.start("mapworker", "--concurrency=2")
	out := filepath.Join(t.TempDir(), "counts")
	submit := c.submit("--split-size=4", c.put("in", testenv.Files{"a": "a b a b"}), out)
	id := jobID(submit)
	url, _ := c.serveDashboard()
	b.do(chromedp.Navigate(url))
	testenv.Eventually(t, "both tasks run", func() bool { return reads.Load() == 2 })
	b.await("#backlog-map", `Queued\s+0\s+Running\s+2\s+Workers\s+1`)
	mapper.Kill()
	b.await("#backlog-map", `Queued\s+2\s+Running\s+0\s+Workers\s+0`)

	submit.Kill()
	c.start("jobctl", "fetch", id, out).Fail(1, "still running")
	c.withWorkers()
	b.await("#jobs td", "not fetched")
	b.do(chromedp.Navigate(url + "/jobs/" + id))
	b.await("#progress", "has not been fetched.*jobctl fetch "+id)
	b.inspect("unfetched")
	c.start("jobctl", "wait", id).Await("jobctl fetch " + id)
	wantShown(t, c.start("jobctl", "wait", "--json", id).Succeed(), `"unfetched": ?true`)
	wantShown(t, c.start("jobctl", "status", id).Succeed(), "jobctl fetch "+id)
	c.start("jobctl", "fetch", id, testenv.Files{"notes": ""}.Write(t)).Fail(1, "already holds")
	out += "-by-hand"
	c.start("jobctl", "fetch", id, out).Succeed()
	wantShown(t, c.start("jobctl", "status", id).Succeed(), "-by-hand")
	testenv.ReadFiles(t, out).MustBeResult(t, testenv.CountWords("a b a b").Output(1))
	testenv.Eventually(t, "the note is gone", func() bool { return !strings.Contains(b.text("main"), "fetched") })
	c.start("jobctl", "fetch", id, t.TempDir()).Fail(1, "no longer in")
	c.awaitClean()
}

func describeEndedJobs(t *testing.T, b *tab) {
	c, mappers := newCluster(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(mappers, "broken"), []byte("#!/bin/sh\nprintf 'Traceback:\\n  line 7\\nValueError\\n' >&2; exit 1\n"), 0o700))
	c.start("mapworker", "--mapper-dir", mappers)
	c.start("reduceworker")
	url, _ := c.serveDashboard()

	const persian = "می\u200cخواهم"
	long := "https://example.org/" + strings.Repeat("path/", 18)
	args, out := []string{"--json", "--name= ", "--min-count=8"}, filepath.Join(t.TempDir(), "counts")
	for i := range 8 {
		args = append(args, testenv.Files{"a": fmt.Sprint(persian, " ", long, " ", long, " rare", i)}.Write(t))
	}
	id := c.summary(c.submit(append(args, out)...)).ID
	c.pipe("a", "--name=broken", "--mapper=broken", "-", "-").Fail(1, "ValueError")

	b.do(chromedp.Navigate(url))
	b.await("#jobs td.name a", "^"+id+"$")
	b.await("#jobs td.name a", "^broken$")
	b.do(chromedp.SendKeys(chromedp.CSS("#jobs input"), "valueerror"), chromedp.Click(chromedp.CSS(`.filters [value=succeeded]`)))
	b.await("#jobs .empty", "No succeeded job matches valueerror")
	b.do(chromedp.Click(chromedp.CSS(`.filters [value=failed]`)))
	b.await(".filters [aria-current]", "Failed")
	b.do(chromedp.SendKeys(chromedp.CSS("#jobs input"), "x"+kb.Enter))
	b.await("#jobs .empty", "No failed job matches valueerrorx")
	b.do(chromedp.Navigate(url + "?q=" + args[len(args)-1]))
	b.await("#jobs td.name a", "^"+id+"$")
	b.do(chromedp.Navigate(url + "?q=standard+input"))
	b.await("#jobs td.name a", "^broken$")
	if rows := b.count("#jobs tbody tr"); rows != 1 {
		t.Errorf("%d jobs are listed as failed", rows)
	}
	b.inspect("filtered")
	b.press("#jobs td.name a")
	b.await("#cause p", `Traceback:\n +line 7\n +ValueError`)
	b.inspect("traceback")

	b.do(chromedp.Navigate(url + "/jobs/" + id))
	wantShown(t, b.text("#facts"), `and 3 more\s+Output\s+`+regexp.QuoteMeta(out))
	wantShown(t, b.text("#words tbody"), `^1\s+`+long+`\s+16\s+\S+\s+2\s+`+persian+`\s+8\s+\S+\s*$`)
	if status := c.start("jobctl", "status", id).Succeed(); !strings.Contains(status, persian) || strings.Contains(status, "rare") {
		t.Errorf("jobctl shows %s", status)
	}
	b.dress(narrowScreen, "light")
	b.wantWhole("#words tbody td:nth-child(2)")
	b.inspect("long-words")

	// An update leaves the reader's search alone.
	b.do(chromedp.SendKeys(chromedp.CSS(".finder input"), "path"))
	b.press(`#zoom a[title="Zoom in"]`)
	b.await("#zoom a:last-child:not([aria-disabled])", "All")
	wantShown(t, b.text("#words tbody"), `^1\s+`+long+`\s+16\s+\S+\s*$`)
}
