//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestSoakDrillsAtFullPace(t *testing.T) {
	testenv.SoakOnly(t)
	t.Parallel()
	runDrills(t, fullPace)
}

func TestSoakRandomFaults(t *testing.T) {
	testenv.SoakOnly(t)
	t.Parallel()
	const sites, jobsEach = 5, 48
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("WORDMILL_SOAK_SEED"), strconv.Itoa(rand.IntN(1e9))), 10, 64)
	must(t, err)
	t.Logf("WORDMILL_SOAK_SEED=%d", seed)
	var exact atomic.Int64
	testenv.RunTogether(t, sites, func(yield func(string, func(*testing.T)) bool) {
		for i := range uint64(sites) {
			yield(fmt.Sprint("site ", i), func(t *testing.T) { newStorm(t, seed+i).run(jobsEach, &exact) })
		}
	})
	t.Logf("%d of %d faulted jobs were exact", exact.Load(), sites*jobsEach)
}

func TestRandomFaults(t *testing.T) {
	t.Parallel()
	newStorm(t, 1).run(len(blows), new(atomic.Int64))
}

// storm runs one job after another on the same servers and workers, and deals each a blow in mid-course.
type storm struct {
	*site
	random *rand.Rand
	nats   *testenv.NATS
	// link and proxy stand between the workers and the servers.
	link    *testenv.TCPProxy
	proxy   *testenv.HTTPProxy
	workers [4]*testenv.Program

	// submitted is the current job's submit, and resume lets the request go on at which the job is held.
	submitted *testenv.Program
	resume    func()
	orphaned  bool
}

var blows = []struct {
	name string
	deal func(*storm)
}{
	{"kill some workers", func(s *storm) { s.replace(s.someWorkers(), (*testenv.Program).Kill) }},
	{"kill all workers", func(s *storm) { s.replace([]int{0, 1, 2, 3}, (*testenv.Program).Kill) }},
	{"terminate all workers", func(s *storm) {
		s.replace([]int{0, 1, 2, 3}, func(worker *testenv.Program) {
			worker.Await("worker ready")
			worker.Signal(syscall.SIGTERM)
			worker.Succeed()
		})
	}},
	{"freeze some workers", func(s *storm) {
		for _, i := range s.someWorkers() {
			s.workers[i].Signal(syscall.SIGSTOP)
			defer s.workers[i].Signal(syscall.SIGCONT)
		}
		s.outlastLease()
	}},
	{"kill NATS", func(s *storm) { s.soon(); s.nats.Restart(s.t) }},
	{"kill MinIO", func(s *storm) { s.soon(); s.minio.Restart(s.t) }},
	{"cut NATS", func(s *storm) {
		for range 5 {
			s.soon()
			s.link.Cut()
		}
	}},
	{"stall NATS", func(s *storm) { s.link.Stall(); s.outlastLease(); s.link.Resume() }},
	{"answer 503", func(s *storm) { s.spoilRequests(testenv.Fault{Status: http.StatusServiceUnavailable}) }},
	{"cut bodies", func(s *storm) { s.spoilRequests(testenv.Fault{Cut: true, After: s.random.Int64N(100)}) }},
	{"drop replies", func(s *storm) { s.spoilRequests(testenv.Fault{DropReply: true}) }},
	{"kill submit", func(s *storm) { s.submitted.Kill(); s.orphaned = true }},
}

func newStorm(t *testing.T, seed uint64) *storm {
	s := &storm{random: rand.New(rand.NewPCG(seed, 0)), nats: testenv.StartNATSProcess(t, testenv.NATSSyncingAlways())}
	s.site = (&site{pace: briskPace}).on(newClusterOn(t, s.nats.URL, testenv.StartMinIO(t)))
	s.link, s.proxy = testenv.StartTCPProxy(t, s.nats.URL), testenv.StartHTTPProxy(t, s.minio.Endpoint, nil)
	s.replace([]int{0, 1, 2, 3}, func(*testenv.Program) {})
	return s
}

// replace ends some workers and starts others in their places. The even ones are mappers.
func (s *storm) replace(places []int, end func(*testenv.Program)) {
	for _, i := range places {
		end(s.workers[i])
	}
	c := s.with(append(s.minio.EnvVia(s.proxy.URL), "WORDMILL_NATS_URL="+s.link.URL)...)
	for _, i := range places {
		s.workers[i] = c.start([]string{"mapworker", "reduceworker"}[i%2], "--concurrency=2", "--grace=20ms")
	}
}

// someWorkers picks one of each kind.
func (s *storm) someWorkers() []int { return []int{2 * s.random.IntN(2), 2*s.random.IntN(2) + 1} }

// soon lets the job go on for a moment, so that what comes next meets a request under way.
func (s *storm) soon() {
	s.resume()
	time.Sleep(time.Duration(s.random.Int64N(int64(10 * time.Millisecond))))
}

func (s *storm) outlastLease() {
	s.resume()
	time.Sleep(s.lease + time.Duration(s.random.Int64N(int64(s.lease))))
}

// spoilRequests gives a fault to every other one of the next requests to the store.
func (s *storm) spoilRequests(fault testenv.Fault) {
	left := 16
	s.proxy.SetRule(func(*http.Request) testenv.Fault {
		if left--; left >= 0 && left%2 == 1 {
			return fault
		}
		return testenv.Fault{}
	})
}

func (s *storm) run(jobs int, exact *atomic.Int64) {
	var outs []string
	for i := range jobs {
		blow, out := blows[i%len(blows)], fmt.Sprint("out", i)
		s.t.Logf("job %d: %s", i, blow.name)
		s.runJob(out, blow.deal)
		exact.Add(1)
		outs = append(outs, out)
	}
	s.awaitClean()
	s.awaitClean(outs...)
}

func (s *storm) runJob(out string, deal func(*storm)) {
	maps, reducers := 2+s.random.IntN(4), 1+s.random.IntN(3)
	text := testenv.Prose(s.random.Uint64(), maps*4<<10-100)
	args := []string{"--split-size=4KiB", fmt.Sprint("--reducers=", reducers), s.put("in"+out, testenv.Files{"text": text})}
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
	deal(s)
	s.resume()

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
		testenv.ReadFiles(s.t, folder).MustEqual(s.t, want)
	} else {
		s.get(out).MustEqual(s.t, want)
	}
}
