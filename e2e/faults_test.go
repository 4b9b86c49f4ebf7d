//go:build unix

package e2e

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// drill puts real programs and servers through one fault, on a site of its own.
type drill struct {
	name string
	run  func(*site)
}

var drills = []drill{
	// The longest come first.
	{"a task that kills its worker", poisonTask},
	{"the sweep", sweepAfterTheDead},
	{"NATS is killed", killNATS},
	{"MinIO is killed", killMinIO},
	{"NATS loses its leader", killNATSLeader},
	{"duplicate attempts pile up", pileUpDuplicates},
	{"connections break", breakConnections},
	{"a mapper is killed", killMidTask(job.MapWorker)},
	{"a reducer is killed", killMidTask(job.ReduceWorker)},
	{"SIGTERM within the grace", finishOnSIGTERM},
	{"SIGTERM again and again", restartOften},
	{"a long task", keepLongTask},
	{"the store is down for a whole fleet", keepProgressInOutage},
	{"a mapper is frozen", freezeAt(job.MapWorker, writesRun)},
	{"a reducer is frozen", freezeAt(job.ReduceWorker, beginsUpload)},
	{"the publisher is frozen at a part", freezeAt(job.ReduceWorker, publishesFirstPart)},
	{"the publisher is frozen at the marker", freezeAt(job.ReduceWorker, publishesMarker)},
	{"submit is killed", killSubmit},
	{"an embedded submit is killed", killEmbeddedSubmit},
	{"submit is interrupted", interruptSubmit},
	{"a signal while committing", interruptWhileCommitting},
	{"a staged part is aborted", abortStagedPart},
	{"staged files are damaged", damageStagedFiles},
	{"a published part is deleted", deletePublishedPart},
	{"two jobs race for one OUT", raceForOneOut},
	{"a refused job leaves its rival alone", refuseBesideRival},
	{"twenty jobs at once", runTwentyJobs},
	{"data is damaged or gone", spoilData},
	{"the store refuses", refuseWrites},
	{"a worker's disk is full", fillWorkersDisk},
	{"NATS is full", fillNATS},
	{"bogus messages", sendBogusMessages},
	{"NATS loses a running job", loseRunningJob},
	{"NATS loses a detached job", loseDetachedJob},
}

// pace is how long a drill takes over things.
type pace struct {
	lease, outage time.Duration
	restarts      int
	// full is set at the programs' own pace, where the promised times are checked and stalls last until they time out.
	full bool
}

var (
	briskPace = pace{lease: 2 * time.Second, outage: 3 * time.Second, restarts: 7}
	fullPace  = pace{lease: queue.DefaultLease, outage: 3 * time.Minute, restarts: 50, full: true}
)

func TestSlowDrills(t *testing.T) {
	t.Parallel()
	runDrills(t, briskPace, drillsAtOnce, slices.Concat(drills, fleetDrills()))
}

// drillsAtOnce can be far more than the cores, because a drill mostly waits.
const drillsAtOnce = 12

func runDrills(t *testing.T, p pace, atOnce int, drills []drill) {
	testenv.RunTogether(t, atOnce, func(yield func(string, func(*testing.T)) bool) {
		for _, drill := range drills {
			yield(drill.name, func(t *testing.T) { drill.run(newSite(t, p)) })
		}
	})
}

// site is a cluster, with an input in its bucket that makes a job of a few tasks.
type site struct {
	*cluster
	pace
	input string
	tally testenv.Tally
	// endpoint is the store's, or that of a proxy before it.
	endpoint string
}

const siteMaps, siteReducers = 4, 3

func newSite(t *testing.T, p pace) *site {
	s := (&site{pace: p}).on(newCluster(t))
	s.openQueue().Close() // so that there are streams to look at, even if no program uses them
	return s
}

// on is a site of the same pace on other servers.
func (s *site) on(c *cluster) *site {
	if !s.full {
		c = c.with("WORDMILL_LEASE=" + s.lease.String())
	}
	text := testenv.Prose(1, 39<<10)
	return &site{c, s.pace, c.put("in", testenv.Files{"text": text}), testenv.CountWords(text), c.minio.Endpoint}
}

// seenBy is the same site for programs with other settings.
func (s *site) seenBy(c *cluster) *site {
	other := *s
	other.cluster = c
	return &other
}

// count starts the site's job.
func (s *site) count(out string, flags ...string) *testenv.Program {
	s.t.Helper()
	return s.submit(append(flags, "--split-size=10KiB", "--reducers=3", s.input, s.s3(out))...)
}

// detach starts the site's job with nobody waiting for it, and returns its ID.
func (s *site) detach(out string) string {
	s.t.Helper()
	return strings.TrimSpace(s.count(out, "--detach").Succeed())
}

// wantExact checks the result of the site's job, and that nothing else is left of it.
func (s *site) wantExact(out string) {
	s.t.Helper()
	s.get(out).MustBeResult(s.t, s.tally.Output(siteReducers))
	s.awaitClean(out)
}

// wantNothing checks that a job has left no trace.
func (s *site) wantNothing(out string) {
	s.t.Helper()
	s.awaitClean(out)
	s.get(out).MustEqual(s.t, nil)
}

// wantHealthy checks that the workers still count.
func (s *site) wantHealthy() {
	s.t.Helper()
	wantText(s.t, s.pipe("b a b", "-", "-").Succeed(), "a\t1\nb\t2\n")
}

// worker starts a worker that takes one task at a time, unless a flag says otherwise.
func (s *site) worker(kind job.Kind, flags ...string) *testenv.Program {
	s.t.Helper()
	return s.with("WORDMILL_CONCURRENCY=1").start(string(kind)+"worker", flags...)
}

func otherKind(kind job.Kind) job.Kind {
	if kind == job.MapWorker {
		return job.ReduceWorker
	}
	return job.MapWorker
}

// via is the site as seen through a proxy before the store.
func (s *site) via(rule testenv.Rule) *site {
	proxy := testenv.StartHTTPProxy(s.t, s.endpoint, rule)
	other := s.seenBy(s.with(s.minio.EnvVia(proxy.URL)...))
	other.endpoint = proxy.URL
	return other
}

// storeCall is a kind of request to the store.
type storeCall struct{ *regexp.Regexp }

func (c storeCall) is(r *http.Request) bool {
	return c.MatchString(r.Method + " " + r.URL.RequestURI())
}

func callTo(pattern string) storeCall { return storeCall{regexp.MustCompile(pattern)} }

var (
	readsInput         = callTo(`^GET .*/in/text`)
	writesPlan         = callTo(`^PUT .*/plan/`)
	writesRun          = callTo(`^PUT .*/runs/`)
	readsRun           = callTo(`^GET .*/runs/`)
	beginsUpload       = callTo(`^POST .*/out/.*\?uploads`)
	writesPart         = callTo(`^PUT .*/out/part-r-.*uploadId`)
	publishesFirstPart = callTo(`^POST .*/out/part-r-00000\?uploadId`)
	publishesLastPart  = callTo(`^POST .*/out/part-r-00002\?uploadId`)
	publishesMarker    = callTo(`^POST .*/out/_SUCCESS\?uploadId`)
	abortsUpload       = callTo(`^DELETE .*/(part-r-\d+|_SUCCESS)\?uploadId`)
)

// heldStore holds requests to the store, which stops a program at a known step.
type heldStore struct {
	*site
	caught  atomic.Int64
	release func()
}

// hold is the site as seen through a store that passes some calls of a kind, and holds the rest.
func (s *site) hold(call storeCall, pass int) *heldStore {
	hold := make(chan struct{})
	h := &heldStore{release: sync.OnceFunc(func() { close(hold) })}
	h.site = s.via(func(r *http.Request) testenv.Fault {
		if !call.is(r) {
			return testenv.Fault{}
		}
		if pass--; pass >= 0 {
			return testenv.Fault{}
		}
		h.caught.Add(1)
		return testenv.Fault{Hold: hold}
	})
	return h
}

func (h *heldStore) await(requests int) {
	h.t.Helper()
	testenv.Eventually(h.t, "a request is caught", func() bool { return h.caught.Load() >= int64(requests) })
}

// openQueue is the test's own way into the queue.
func (s *site) openQueue() *queue.Queue {
	s.t.Helper()
	q, err := queue.Open(s.t.Context(), queue.Config{Access: queue.Access{URL: s.natsURL}, Lease: s.lease})
	must(s.t, err)
	s.t.Cleanup(q.Close)
	return q
}

// awaitEnd waits for a job's final status.
func (s *site) awaitEnd(id string) (status job.Status) {
	s.t.Helper()
	q := s.openQueue()
	defer q.Close()
	testenv.Eventually(s.t, "the job ends", func() bool {
		record, err := q.Status(s.t.Context(), job.ID(id))
		must(s.t, err)
		status = record.Value
		return status.State.Ended()
	})
	return status
}

func (s *site) wantSucceeded(id string) {
	s.t.Helper()
	if status := s.awaitEnd(id); status.State != job.Succeeded {
		s.t.Fatalf("the job %s: %s", status.State, cmp.Or(status.Error, "no cause"))
	}
}

// events lists the events of a job that have some outcome, oldest first.
func (s *site) events(id string, outcomes ...job.Outcome) []queue.Record[job.Event] {
	s.t.Helper()
	q := s.openQueue()
	defer q.Close()
	events, err := q.GatherHistory(s.t.Context(), job.ID(id), 0)
	must(s.t, err)
	return slices.DeleteFunc(events, func(e queue.Record[job.Event]) bool { return !slices.Contains(outcomes, e.Value.Outcome) })
}
