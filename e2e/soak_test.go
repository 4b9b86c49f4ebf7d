//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestSoakDrillsAtFullPace(t *testing.T) {
	testenv.SoakOnly(t)
	runDrills(t, fullPace, drillsAtOnce, drills)
}

// TestSoakFleetDrills has the machine to itself, because its promised times are short.
func TestSoakFleetDrills(t *testing.T) {
	testenv.SoakOnly(t)
	runDrills(t, fullPace, 1, fleetDrills())
}

func TestSoakRandomFaults(t *testing.T) {
	testenv.SoakOnly(t)
	const maxSites = 8
	seed, jobs := numberFrom(t, "WORDMILL_SOAK_SEED", rand.IntN(1e9)), numberFrom(t, "WORDMILL_SOAK_JOBS", 1000)
	t.Logf("WORDMILL_SOAK_SEED=%d", seed)
	// A site gives each fault to one job, then as many jobs two faults each, and so on by turns.
	round := 2 * len(randomFaults)
	sites := min(maxSites, (jobs+round-1)/round)
	var exact atomic.Int64
	testenv.RunTogether(t, sites, func(yield func(string, func(*testing.T)) bool) {
		for i := range sites {
			yield(fmt.Sprint("site ", i), func(t *testing.T) {
				s := newSoak(t, seed+i, i%3 == 1)
				for n := range (jobs + i) / sites {
					s.runJob(s.pick(n))
					exact.Add(1)
				}
				s.awaitClean(s.outs...)
			})
		}
	})
	t.Logf("%d of %d faulted jobs were exact", exact.Load(), jobs)
}

func numberFrom(t *testing.T, variable string, byDefault int) int {
	number, err := strconv.Atoi(cmp.Or(os.Getenv(variable), strconv.Itoa(byDefault)))
	must(t, err)
	return number
}

// TestSlowRandomFaults gives each fault once, two to a job, which keeps it short.
func TestSlowRandomFaults(t *testing.T) {
	t.Parallel()
	s, half := newSoak(t, 1, false), (len(randomFaults)+1)/2
	for i := range half {
		s.runJob([]int{i, min(i+half, len(randomFaults)-1)})
	}
	s.awaitClean(s.outs...)
}

// soak runs one job after another on the same servers and workers, and injects faults into each.
type soak struct {
	*site
	random *rand.Rand
	nodes  []*testenv.NATS
	// links and proxy stand between the workers and the servers, and behind is the site as they see it.
	links   []*testenv.TCPProxy
	proxy   *testenv.HTTPProxy
	behind  *site
	workers [4]*testenv.Program
	outs    []string

	// submitted is the current job's submit, and resume lets the request go on at which the job is held.
	submitted *testenv.Program
	resume    func()
	orphaned  bool
}

// randomFault is either a faulty worker that joins before the job starts, or an event in its course.
type randomFault struct {
	workerFault
	// begin starts the event. If the event lasts, it returns what ends it.
	begin func(*soak) (end func())
	// long makes the event last longer than a lease.
	long bool
}

func event(name string, begin func(*soak) (end func())) randomFault {
	return randomFault{workerFault: workerFault{name: name}, begin: begin}
}

func (f randomFault) longerThanLease() randomFault {
	f.long = true
	return f
}

// randomFaults are in the order in which two of them begin: workers are replaced while the servers still answer.
var randomFaults = slices.Concat(faultyWorkers(), []randomFault{
	event("kill some workers", func(s *soak) func() { return s.replace(s.someWorkers(), (*testenv.Program).Kill) }),
	event("kill all workers", func(s *soak) func() { return s.replace(allWorkers, (*testenv.Program).Kill) }),
	event("terminate all workers", func(s *soak) func() {
		return s.replace(allWorkers, func(worker *testenv.Program) {
			worker.Await("worker ready")
			worker.Signal(syscall.SIGTERM)
			worker.Succeed()
		})
	}),
	event("freeze some workers", func(s *soak) func() {
		frozen := s.someWorkers()
		signal := func(signal os.Signal) {
			for _, i := range frozen {
				s.workers[i].Signal(signal)
			}
		}
		signal(syscall.SIGSTOP)
		return func() { signal(syscall.SIGCONT) }
	}).longerThanLease(),
	event("kill submit", func(s *soak) func() {
		s.submitted.Kill()
		s.orphaned = true
		return nil
	}),
	event("answer 503", func(s *soak) func() { return s.spoilRequests(testenv.Fault{Status: http.StatusServiceUnavailable}) }),
	event("cut bodies", func(s *soak) func() { return s.spoilRequests(testenv.Fault{Cut: true, After: s.random.Int64N(100)}) }),
	event("drop replies", func(s *soak) func() { return s.spoilRequests(testenv.Fault{DropReply: true}) }),
	event("cut NATS", func(s *soak) func() {
		for range 5 {
			s.soon()
			s.eachLink((*testenv.TCPProxy).Cut)
		}
		return nil
	}),
	event("stall NATS", func(s *soak) func() {
		s.eachLink((*testenv.TCPProxy).Stall)
		return func() { s.eachLink((*testenv.TCPProxy).Resume) }
	}).longerThanLease(),
	event("kill a NATS server", func(s *soak) func() {
		node := s.nodes[s.random.IntN(len(s.nodes))]
		s.soon()
		node.Kill()
		return func() { node.Restart(s.t) }
	}),
	event("kill MinIO", func(s *soak) func() {
		s.soon()
		s.minio.Kill()
		return func() { s.minio.Restart(s.t) }
	}),
})

func faultyWorkers() (faults []randomFault) {
	slowLink := workerFault{name: "a slow link", start: func(s *site, kind job.Kind) *testenv.Program {
		link := testenv.StartTCPProxy(s.t, s.endpoint)
		link.Throttle(4000) // The soak's inputs are tiny.
		return s.unsuspectingWorker(kind, s.minio.EnvVia(link.URL)...)
	}}
	for _, fault := range append(slices.Clip(workerFaults), slowLink) {
		faults = append(faults, randomFault{workerFault: fault})
	}
	return faults
}

func newSoak(t *testing.T, seed int, threeNodes bool) *soak {
	s := &soak{random: rand.New(rand.NewPCG(uint64(seed), 0))}
	if threeNodes {
		s.nodes = testenv.StartNATSCluster(t).Nodes
	} else {
		s.nodes = []*testenv.NATS{testenv.StartNATSProcess(t, testenv.NATSSyncingAlways())}
	}
	var direct, linked []string
	for _, node := range s.nodes {
		link := testenv.StartTCPProxy(t, node.URL)
		s.links, direct, linked = append(s.links, link), append(direct, node.URL), append(linked, link.URL)
	}
	c := newClusterOn(t, strings.Join(direct, ","), testenv.StartMinIO(t))
	s.site = (&site{pace: briskPace}).on(c.with(fmt.Sprint("WORDMILL_REPLICAS=", len(s.nodes)), "WORDMILL_BACKUP_AFTER=500ms")).withMapper()
	s.proxy = testenv.StartHTTPProxy(t, s.minio.Endpoint, nil)
	s.behind = s.seenBy(s.with(append(s.minio.EnvVia(s.proxy.URL), "WORDMILL_NATS_URL="+strings.Join(linked, ","))...))
	s.behind.endpoint = s.proxy.URL
	s.replace(allWorkers, func(*testenv.Program) {})
	for _, worker := range s.workers {
		worker.Await("worker ready")
	}
	return s
}

// pick returns the places in randomFaults of the faults for a site's nth job.
func (s *soak) pick(n int) []int {
	all := len(randomFaults)
	first := n % all
	if n/all%2 == 0 {
		return []int{first}
	}
	second := (first + 1 + s.random.IntN(all-1)) % all
	return []int{min(first, second), max(first, second)}
}

// allWorkers are the places of the healthy workers. The even ones are map workers.
var allWorkers = []int{0, 1, 2, 3}

// someWorkers picks one of each kind.
func (s *soak) someWorkers() []int { return []int{2 * s.random.IntN(2), 2*s.random.IntN(2) + 1} }

// replace ends some workers and starts others in their places.
func (s *soak) replace(places []int, end func(*testenv.Program)) (nothingToEnd func()) {
	for _, i := range places {
		end(s.workers[i])
	}
	for _, i := range places {
		s.workers[i] = s.behind.worker(bothKinds[i%2], "--concurrency=2", "--grace=20ms")
	}
	return nil
}

func (s *soak) eachLink(do func(*testenv.TCPProxy)) {
	for _, link := range s.links {
		do(link)
	}
}

// soon lets the job go on for a moment, so that what comes next meets a request under way.
func (s *soak) soon() {
	s.resume()
	time.Sleep(time.Duration(s.random.Int64N(int64(10 * time.Millisecond))))
}

// spoilRequests gives a fault to every other one of the next requests to the store.
func (s *soak) spoilRequests(fault testenv.Fault) (nothingToEnd func()) {
	left := 16
	s.proxy.SetRule(func(*http.Request) testenv.Fault {
		if left--; left >= 0 && left%2 == 1 {
			return fault
		}
		return testenv.Fault{}
	})
	return nil
}

// inject begins the events among some faults, and ends them when all have begun.
func (s *soak) inject(faults []randomFault) {
	long := false
	for _, fault := range faults {
		if fault.begin == nil {
			continue
		}
		if end := fault.begin(s); end != nil {
			defer end()
		}
		long = long || fault.long
	}
	if s.resume(); long {
		time.Sleep(s.lease + time.Duration(s.random.Int64N(int64(s.lease))))
	}
}

func (s *soak) runJob(picked []int) {
	out := fmt.Sprint("out", len(s.outs))
	s.outs = append(s.outs, out)
	maps, reducers := 2+s.random.IntN(4), 1+s.random.IntN(3)
	text := testenv.Prose(s.random.Uint64(), maps*4<<10-100)
	args := []string{"--split-size=4KiB", s.put("in"+out, testenv.Files{"text": text})}
	var faults []randomFault
	for _, i := range picked {
		fault := randomFaults[i]
		s.t.Logf("%s: %s", out, fault.name)
		if faults = append(faults, fault); fault.input != nil {
			args, maps = fault.input(s.site, fmt.Sprint("in", i, out), text), 1 // It has at least that many.
		}
		if fault.start != nil {
			kinds := fault.kinds()
			defer fault.start(s.behind, kinds[s.random.IntN(len(kinds))]).Kill()
		}
	}
	args = append(args, fmt.Sprint("--reducers=", reducers))
	want := testenv.CountWords(text).Output(reducers)
	if s.random.IntN(4) == 0 {
		args, want = append(args, "--sort=count"), testenv.CountWords(text).RankedOutput()
	}
	folder := ""
	if s.random.IntN(4) == 0 {
		folder = filepath.Join(s.t.TempDir(), out)
	}

	// The workers make at least so many requests for the job before it succeeds: for each map task they
	// read the plan and the input and write a run; then come the index, the merges and the output files.
	left, hold := s.random.IntN(3*maps+1+reducers*(1+maps)+4*len(want)), make(chan struct{})
	var held atomic.Bool
	s.proxy.SetRule(func(r *http.Request) testenv.Fault {
		if r.Method == http.MethodDelete || r.Method == http.MethodHead || r.URL.Query().Has("prefix") || r.URL.Query().Has("delete") {
			return testenv.Fault{} // it may be the last job's clean-up
		}
		if left--; left >= 0 {
			return testenv.Fault{}
		}
		held.Store(true)
		return testenv.Fault{Hold: hold}
	})
	s.submitted, s.orphaned = s.submit(append(args, cmp.Or(folder, s.s3(out)))...), false
	s.resume = sync.OnceFunc(func() { close(hold) })
	id := jobID(s.submitted)
	testenv.Eventually(s.t, "the job is held", held.Load)
	s.inject(faults)

	switch {
	case !s.orphaned:
		s.submitted.Succeed()
	case folder != "":
		// The result waits in scratch until it expires.
		s.wantSucceeded(id)
		out, folder = "scratch/results/"+id, ""
		defer s.remove(out)
	default:
		s.wantSucceeded(id)
	}
	if folder != "" {
		testenv.ReadFiles(s.t, folder).MustBeResult(s.t, want)
	} else {
		s.get(out).MustBeResult(s.t, want)
	}
}
