//go:build unix

package e2e

import (
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// faultEachPhase calls inject when the job is mapping, reducing and publishing.
// The request that the job was at goes on when inject calls release.
func (s *site) faultEachPhase(inject func(submit *testenv.Program, phase int, release func())) (id string) {
	s.t.Helper()
	mapping := s.hold(writesRun, 1)
	reducing := mapping.hold(writesPart, 1)
	publishing := reducing.hold(publishesLastPart, 0)
	publishing.worker(job.MapWorker)
	publishing.worker(job.ReduceWorker)
	submit := s.count("out")
	jobID(submit)
	for phase, held := range []*heldStore{mapping, reducing, publishing} {
		held.await(1)
		inject(submit, phase, held.release)
	}
	submit.Succeed()
	s.wantExact("out")
	return jobID(submit)
}

// stayDown leaves a server down for the pace's outage, in the reduce phase only.
func (s *site) stayDown(phase int, submit *testenv.Program, says string) {
	s.t.Helper()
	if phase == 1 {
		time.Sleep(s.outage)
		submit.Await(says)
	}
}

func killNATS(s *site) {
	server := testenv.StartNATSProcess(s.t, testenv.NATSSyncingAlways())
	s = s.on(newClusterOn(s.t, server.URL, s.minio))
	s.faultEachPhase(func(submit *testenv.Program, phase int, release func()) {
		server.Kill()
		release()
		s.stayDown(phase, submit, "waiting for NATS")
		server.Restart(s.t)
	})
}

func killMinIO(s *site) {
	s = s.on(newClusterOn(s.t, s.natsURL, testenv.StartMinIO(s.t)))
	id := s.faultEachPhase(func(submit *testenv.Program, phase int, release func()) {
		s.minio.Kill()
		release()
		s.stayDown(phase, submit, "waiting for the store")
		s.minio.Restart(s.t)
	})
	if failed := s.events(id, job.Faulted, job.HandedBack, job.Lagging); len(failed) > 0 {
		s.t.Errorf("attempts gave up their tasks: %+v", failed)
	}
}

// killNATSLeader kills in turn the node that leads the tasks, the job's ledger and the statuses.
func killNATSLeader(s *site) {
	servers := testenv.StartNATSCluster(s.t)
	s = s.on(newClusterOn(s.t, servers.URL, s.minio).with("WORDMILL_REPLICAS=3"))
	js := s.jetStream()
	var down *testenv.NATS
	s.faultEachPhase(func(submit *testenv.Program, phase int, release func()) {
		if down != nil {
			down.Restart(s.t)
		}
		name := []string{queue.TaskStream, queue.LedgerStream(job.ID(jobID(submit))), queue.StateStream}[phase]
		testenv.Eventually(s.t, name+" has a leader", func() bool {
			stream, err := js.Stream(s.t.Context(), name)
			if err != nil || stream.CachedInfo().Cluster.Leader == "" {
				return false
			}
			down = servers.Node(s.t, stream.CachedInfo().Cluster.Leader)
			return true
		})
		down.Kill()
		release()
	})
	s.wantHealthy() // with a node still down
}

// breakConnections puts every kind of request to the store through each fault once, and cuts and stalls NATS.
func breakConnections(s *site) {
	faults := []testenv.Fault{{Status: http.StatusServiceUnavailable}, {Cut: true, After: 20}, {DropReply: true}}
	link, random := testenv.StartTCPProxy(s.t, s.natsURL), rand.New(rand.NewPCG(1, 1))
	tries, stalls := map[string]int{}, map[storeCall]bool{readsInput: s.full, readsRun: s.full, writesRun: s.full, writesPart: s.full}
	broken := s.via(func(r *http.Request) testenv.Fault {
		for call, due := range stalls {
			if due && call.is(r) {
				stalls[call] = false
				return testenv.Fault{Stall: true, After: 20}
			}
		}
		if random.IntN(16) == 0 {
			link.Cut()
		}
		kind := r.Method + " " + strings.Map(withoutIDs, r.URL.Path+" "+strings.Split(r.URL.RawQuery, "=")[0])
		if tries[kind]++; tries[kind] <= len(faults) {
			return faults[tries[kind]-1]
		}
		return testenv.Fault{}
	})
	broken = broken.seenBy(broken.with("WORDMILL_NATS_URL=" + link.URL))
	held := broken.hold(readsRun, 0)
	held.withWorkers()
	submit := s.count("out")
	held.await(1)
	link.Stall()
	held.release()
	time.Sleep(s.lease * 3 / 2)
	link.Resume()
	submit.Outlast(12 * s.lease).Succeed()
	s.wantExact("out")
}

// withoutIDs drops the characters that the names of jobs, attempts and upload records are made of.
func withoutIDs(r rune) rune {
	if r < 'g' && r != '/' {
		return -1
	}
	return r
}

// fillNATS runs out of room once while a job is queued, and once while it runs.
func fillNATS(s *site) {
	server := testenv.StartNATS(s.t, testenv.NATSWithStorage(200<<10))
	s = s.on(newClusterOn(s.t, server.URL, s.minio))
	// As Wordmill makes it, this stream would set aside more than the server has.
	_, err := s.jetStream().CreateStream(s.t.Context(), jetstream.StreamConfig{Name: queue.HistoryStream, Subjects: []string{"wordmill.history.>"}})
	must(s.t, err)
	s.submit("--split-size=16", s.input, s.s3("out")).Fail(1, "NATS is out of storage")
	s.wantNothing("out")

	// Each commit lists a section for every reducer.
	s.withWorkers()
	s.submit("--split-size=2KiB", "--reducers=1024", s.input, filepath.Join(s.t.TempDir(), "out")).Fail(1, "out of storage")
	s.wantNothing("out")
	s.wantHealthy()
}

const lostJob = "NATS has lost all records of the job"

// loseRunningJob wipes NATS while one job is staging its parts with nobody waiting
// for it, and another, which has uploaded its input, waits for a worker.
func loseRunningJob(s *site) {
	server := testenv.StartNATS(s.t)
	s = s.on(newClusterOn(s.t, server.URL, s.minio))
	held := s.hold(readsRun, siteMaps)
	mapper := s.worker(job.MapWorker)
	held.worker(job.ReduceWorker)
	wait := s.start("jobctl", "wait", s.detach("out"))
	held.await(1)
	mapper.Kill()
	attached := s.pipe("an upload", "-", s.s3("other"))
	jobID(attached)
	wait.Await("reduce")

	server.Wipe(s.t)
	attached.Fail(1, lostJob)
	wait.Fail(1, lostJob)
	s.worker(job.MapWorker)
	s.wantNothing("out")
	s.wantNothing("other")
	held.release()
	s.wantHealthy()
}

// loseDetachedJob leaves the sweep files that only their names say anything about.
func loseDetachedJob(s *site) {
	const old, known = "20200101-000000-aaaaaaaaaa", "20200101-000000-bbbbbbbbbb"
	young := string(job.NewID())
	must(s.t, s.openQueue().CreateStatus(s.t.Context(), job.Status{Spec: job.Spec{ID: known, Scratch: job.Location(s.s3("elsewhere")), Out: job.Location(s.s3("out"))}, State: job.Succeeded}))
	kept := testenv.Files{
		"jobs/" + known + "/plan/000000": "x", "results/" + known + "/_SUCCESS": "", "jobs/" + young + "/uploads/000000": "x",
		"jobs/1 note/a": "x", "jobs/20190101-000000-cccccccccc": "x", old + "/a": "x",
	}
	for _, sweep := range []func(){func() { s.start("jobctl", "sweep").Succeed() }, func() { s.worker(job.MapWorker) }} {
		s.put("scratch", kept)
		s.put("scratch", testenv.Files{"jobs/" + old + "/uploads/000000": "x", "results/" + old + "/part-r-00000": "x"})
		sweep()
		testenv.Eventually(s.t, "the old job is gone", func() bool { return len(s.minio.Keys(s.t, s.bucket, "scratch/")) <= len(kept) })
		s.get("scratch").MustEqual(s.t, kept)
	}
}
