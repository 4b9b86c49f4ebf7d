//go:build unix

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// slowReads is the cluster as seen through a store that delays reads of keys
// that hold a phrase. It counts those reads.
func (c *cluster) slowReads(phrase string, delay time.Duration) (*cluster, *atomic.Int64) {
	reads := new(atomic.Int64)
	proxy := testenv.StartHTTPProxy(c.t, c.minio.Endpoint, func(r *http.Request) testenv.Fault {
		if r.Method != http.MethodGet || !strings.Contains(r.URL.Path, phrase) {
			return testenv.Fault{}
		}
		reads.Add(1)
		return testenv.Fault{Delay: delay}
	})
	return c.with(c.minio.EnvVia(proxy.URL)...), reads
}

func fetchPage(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

// readLag asks the monitoring port what KEDA's scaler asks it.
func readLag(t *testing.T, server *testenv.NATS) map[string]int {
	var jsz struct {
		Accounts []struct {
			Streams []struct {
				Name      string
				Consumers []struct {
					Name    string
					Pending int `json:"num_pending"`
					Unacked int `json:"num_ack_pending"`
				} `json:"consumer_detail"`
			} `json:"stream_detail"`
		} `json:"account_details"`
	}
	must(t, json.Unmarshal([]byte(fetchPage(t, server.MonitorURL+"/jsz?acc=$G&consumers=true&config=true")), &jsz))
	lag := map[string]int{}
	for _, stream := range jsz.Accounts[0].Streams {
		for _, consumer := range stream.Consumers {
			if stream.Name == queue.TaskStream {
				lag[consumer.Name] = consumer.Pending + consumer.Unacked
			}
		}
	}
	return lag
}

func TestScalingByLagFromZeroAndBack(t *testing.T) {
	t.Parallel()
	const tasksPerWorker, mostWorkers = 2, 3
	server := testenv.StartNATS(t)
	c, _ := newClusterOn(t, server.URL, testenv.SharedMinIO(t)).slowReads("/in/", 200*time.Millisecond)
	c.start("jobctl", "init").Succeed()
	if lag := readLag(t, server); len(lag) != len(queue.Lanes(job.MapWorker, job.ReduceWorker)) {
		t.Fatalf("before any worker, the consumers are %v", lag)
	}
	text := testenv.Prose(1, 300<<10)
	c.submit("--detach", "--split-size=10KiB", "--reducers=5", c.put("in", testenv.Files{"a": text}), c.s3("out")).Succeed()

	pods, peak := map[job.Kind][]*testenv.Program{}, map[job.Kind]int{}
	var leaving []*testenv.Program
	idleLooks := 0
	// A look at four consumers is not atomic, so it takes two to see that all are idle.
	testenv.Eventually(t, "the lag is zero", func() bool {
		lag := readLag(t, server)
		idleLooks++
		for _, kind := range []job.Kind{job.MapWorker, job.ReduceWorker} {
			want := 0
			for _, lane := range queue.Lanes(kind) {
				want = max(want, min(mostWorkers, (lag[lane.Consumer()]+tasksPerWorker-1)/tasksPerWorker))
			}
			for len(pods[kind]) < want {
				pod := c.start(string(kind)+"worker", "--concurrency", strconv.Itoa(tasksPerWorker), "--grace=50ms", "--long-grace=1m")
				pod.Await("worker ready")
				pods[kind] = append(pods[kind], pod)
			}
			// The oldest goes first, busy or not.
			for ; len(pods[kind]) > want; pods[kind] = pods[kind][1:] {
				pods[kind][0].Signal(syscall.SIGTERM)
				leaving = append(leaving, pods[kind][0])
			}
			if peak[kind] = max(peak[kind], want); want > 0 {
				idleLooks = 0
			}
		}
		return idleLooks == 2
	})

	c.get("out").MustBeResult(t, testenv.CountWords(text).Output(5))
	for _, pod := range leaving {
		pod.Succeed()
	}
	if peak[job.MapWorker] != mostWorkers || peak[job.ReduceWorker] == 0 {
		t.Errorf("scaled up to %v", peak)
	}
	c.awaitClean("out")
}

func TestScaleInRestartsALongReduceOnlyOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.start("mapworker")
	submit := c.pipe("a b a", "-", "-")
	slow, reads := c.slowReads("/runs/", 3*time.Second)
	for pod, outcome := range []string{"task handed-back", "task committed"} {
		worker := slow.start("reduceworker", "--grace=10ms", "--long-grace=1m")
		testenv.Eventually(t, "the reduce is under way", func() bool { return reads.Load() > int64(pod) })
		worker.Signal(syscall.SIGTERM)
		worker.Succeed()
		worker.Await(outcome)
	}
	wantText(t, submit.Succeed(), "a\t2\nb\t1\n")
}

// logLine is a line of a worker's log in JSON.
type logLine struct{ Msg, Job, Task, Worker string }

// commits lists the jobs of the tasks that a worker has committed, in order.
func commits(t *testing.T, worker *testenv.Program) (jobs []string) {
	log := worker.Stderr.String()
	for text := range strings.Lines(log[:strings.LastIndexByte(log, '\n')+1]) {
		var line logLine
		must(t, json.Unmarshal([]byte(text), &line))
		if strings.HasPrefix(line.Msg, "task ") && (line.Job == "" || line.Task == "" || line.Worker == "") {
			t.Errorf("this line does not say whose it is: %s", text)
		}
		if line.Msg == "task committed" {
			jobs = append(jobs, line.Job)
		}
	}
	return jobs
}

func TestSmallJobsGoFirstWithoutStarvingABulkJob(t *testing.T) {
	t.Parallel()
	const smallInARow, waiting = 4, 5
	c := newCluster(t)
	bulk := jobID(c.submit("--split-size=5", c.put("bulk", testenv.Files{"a": strings.Repeat("word ", 200)}), "-"))
	for i := range waiting {
		c.pipe("a", "--detach", "-", c.s3("out"+strconv.Itoa(i))).Succeed()
	}
	slow, _ := c.slowReads("/bulk/", 500*time.Millisecond)
	mapper := slow.start("mapworker", "--concurrency=1", "--log-format=json")
	c.start("reduceworker")

	wantBulk := []bool{smallInARow: true, waiting + 1: true}
	testenv.Eventually(t, "both lanes have had their turns", func() bool { return len(commits(t, mapper)) >= len(wantBulk) })
	order := commits(t, mapper)[:len(wantBulk)]
	if !slices.EqualFunc(order, wantBulk, func(id string, isBulk bool) bool { return (id == bulk) == isBulk }) {
		t.Fatalf("bulk job %s and the small jobs ran in the order %q", bulk, order)
	}

	late := c.pipe("a", "-", "-")
	id, before := jobID(late), len(commits(t, mapper))
	wantText(t, late.Succeed(), "a\t1\n")
	if ahead := slices.Index(commits(t, mapper), id) - before; ahead > 2 {
		t.Errorf("a one-file job waited for %d of the bulk job's tasks", ahead)
	}
}

func TestWorkersServeHealthAndMetrics(t *testing.T) {
	t.Parallel()
	c, address := newCluster(t), testenv.FreeAddress(t)
	slow, reads := c.slowReads("/slow/", time.Hour)
	mapper := slow.start("mapworker", "--listen", address, "--grace=1h")
	c.start("reduceworker")
	c.pipe("one two", "-", "-").Succeed()
	c.submit(c.put("slow", testenv.Files{"a": "a"}), "-")
	testenv.Eventually(t, "a task is under way", func() bool { return reads.Load() > 0 })

	wantText(t, fetchPage(t, "http://"+address+"/readyz"), "ok\n")
	metrics := fetchPage(t, "http://"+address+"/metrics")
	for _, sample := range []string{
		`wordmill_tasks_total{outcome="committed",phase="map"} 1`, `wordmill_task_input_bytes_total{phase="map"} 7`,
		`wordmill_tasks_total{outcome="failed",phase="map"} 0`, `wordmill_tasks_running 1`, `wordmill_outage{service="store"} 0`,
	} {
		if !strings.Contains(metrics, sample+"\n") {
			t.Errorf("the metrics lack %s", sample)
		}
	}
	mapper.Signal(syscall.SIGTERM)
	testenv.Eventually(t, "the worker is draining", func() bool { return fetchPage(t, "http://"+address+"/readyz") == "draining\n" })
	wantText(t, fetchPage(t, "http://"+address+"/healthz"), "ok\n")
}

func TestAWorkerRefusesWrongSettingsButNotEmptyOnes(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.start("mapworker", "--listen=8080").Fail(2, "HOST:PORT")
	c.start("mapworker", "--replicas=3").Fail(1, "single server")
	c.start("mapworker", "--grace=-1s").Fail(2, "--grace")
	c.with("WORDMILL_REPLICAS=", "WORDMILL_CONCURRENCY=", "WORDMILL_GRACE=", "WORDMILL_LOG_FORMAT=").start("mapworker").Await("worker ready")
}
