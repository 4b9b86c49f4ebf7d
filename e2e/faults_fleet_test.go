//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// These drills give a fleet one worker that is worse than the others.

var bothKinds = []job.Kind{job.MapWorker, job.ReduceWorker}

// workerFault is something that is wrong with one worker.
type workerFault struct {
	name string
	// start starts a worker that has the fault, or gives it the fault once it runs.
	start func(*site, job.Kind) *testenv.Program
	// input is set for a fault that only some jobs meet, and only on a map worker. It stores
	// a text below a prefix as the input of such a job, and returns the arguments for submit.
	input func(s *site, prefix, text string) []string
}

var workerFaults = []workerFault{
	{name: "a stale secret", start: func(s *site, kind job.Kind) *testenv.Program {
		return s.unsuspectingWorker(kind, "AWS_SECRET_ACCESS_KEY=stale")
	}},
	{name: "a refused store", start: func(s *site, kind job.Kind) *testenv.Program {
		return s.unsuspectingWorker(kind, s.minio.EnvVia("http://"+testenv.FreeAddress(s.t))...)
	}},
	{name: "a silent store", start: func(s *site, kind job.Kind) *testenv.Program {
		link := testenv.StartTCPProxy(s.t, s.endpoint)
		link.Stall()
		return s.unsuspectingWorker(kind, s.minio.EnvVia(link.URL)...)
	}},
	{name: "a full spill folder", start: (*site).workerWithFullDisk},
	{name: "a missing spill folder", start: func(s *site, kind job.Kind) *testenv.Program {
		folder := s.t.TempDir()
		worker := s.unsuspectingWorker(kind, "WORDMILL_SPILL_DIR="+folder)
		testenv.Eventually(s.t, "the folder is removed", func() bool { return os.Remove(folder) == nil })
		return worker
	}},
	{name: "a read-only spill folder", start: func(s *site, kind job.Kind) *testenv.Program {
		folder := s.t.TempDir()
		worker := s.unsuspectingWorker(kind, "WORDMILL_SPILL_DIR="+folder)
		must(s.t, os.Chmod(folder, 0o500))
		if os.WriteFile(filepath.Join(folder, "probe"), nil, 0o600) == nil {
			// Root may write anywhere, so a file takes the folder's place.
			testenv.Eventually(s.t, "the folder is replaced", func() bool { return os.RemoveAll(folder) == nil })
			must(s.t, os.WriteFile(folder, nil, 0o400))
		}
		return worker
	}},
	{name: "too little memory", input: (*site).putLongRecords, start: func(s *site, kind job.Kind) *testenv.Program {
		return s.unsuspectingWorker(kind, "WORDMILL_MEMORY=112MiB")
	}},
	{name: "no mapper", input: (*site).putForMapper, start: func(s *site, kind job.Kind) *testenv.Program {
		return s.unsuspectingWorker(kind, "WORDMILL_MAPPER_DIR="+s.t.TempDir())
	}},
}

func (f workerFault) kinds() []job.Kind {
	if f.input != nil {
		return []job.Kind{job.MapWorker}
	}
	return bothKinds
}

func fleetDrills() []drill {
	all := []drill{
		{"the only worker has a wrong secret", failWithWrongSecret},
		{"a worker comes back by itself", recoverByItself},
		{"a job's faults leave workers ready", stayReady},
		{"a slow link", joinBehindSlowLink},
		{"a long way to NATS", joinFarFromNATS},
		{"the way to NATS grows long", slowTheLinkToNATS},
		{"late jobs overtake a large one", overtakeALargeJob},
		{"two large jobs share the slots", shareBetweenLargeJobs},
		{"a healthy job", startNoBackups},
		{"backups are bounded and losers stop", boundBackups},
		{"the reasons for a wait", explainWaits},
	}
	for _, fault := range workerFaults {
		for _, kind := range fault.kinds() {
			all = append(all, drill{fmt.Sprintf("one %s worker has %s", kind, fault.name), func(s *site) { s.runBesideFaulty(fault, kind) }})
		}
	}
	return all
}

// runningWorker starts a worker, and waits until it has reached NATS.
func (s *site) runningWorker(kind job.Kind, flags ...string) *testenv.Program {
	s.t.Helper()
	worker := s.worker(kind, append(flags, "--log-level=debug")...)
	worker.Await("worker ready")
	return worker
}

// unsuspectingWorker has no --scratch to check at its start, so only a task can show it a fault of its store.
func (s *site) unsuspectingWorker(kind job.Kind, env ...string) *testenv.Program {
	s.t.Helper()
	return s.seenBy(s.with(append(env, "WORDMILL_SCRATCH=")...)).runningWorker(kind)
}

// workerWithFullDisk can write only very small files.
func (s *site) workerWithFullDisk(kind job.Kind) *testenv.Program {
	command := testenv.Command(s.t, s.env, string(kind)+"worker")
	command.Path, command.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 1 && exec "$0"`, command.Path}
	worker := testenv.Start(s.t, command)
	worker.Await("worker ready")
	return worker
}

// withMapper is the site as seen by workers that have a mapper which counts words.
func (s *site) withMapper() *site {
	folder := s.t.TempDir()
	must(s.t, os.WriteFile(filepath.Join(folder, "words"), []byte("#!/bin/sh\nexec awk '{ for (i = 1; i <= NF; i++) print $i \"\\t1\" }'\n"), 0o700))
	return s.seenBy(s.with("WORDMILL_MAPPER_DIR=" + folder))
}

func (s *site) putForMapper(prefix, text string) []string {
	return []string{"--mapper=words", "--split-size=4KiB", s.put(prefix, testenv.Files{"text": text})}
}

// putLongRecords makes several files of one record each, which is too long for the least --memory.
func (s *site) putLongRecords(prefix, text string) []string {
	files, words := testenv.Files{}, strings.Fields(text)
	for part := range slices.Chunk(words, len(words)/3+1) {
		var packed bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		must(s.t, json.NewEncoder(packer).Encode(map[string]string{"text": strings.Join(part, " ") + strings.Repeat(" ", 17<<20)}))
		must(s.t, packer.Close())
		files[fmt.Sprint(len(files), ".jsonl.gz")] = packed.String()
	}
	return []string{"--field=text", "--split-size=4KiB", s.put(prefix, files)}
}

// timeJob runs a job of three reducers to its end, checks its result and removes it.
func (s *site) timeJob(tally testenv.Tally, args ...string) (id string, took time.Duration) {
	s.t.Helper()
	started := time.Now()
	submit := s.submit(append(args, "--reducers=3", s.s3("out"))...)
	submit.Succeed()
	took = time.Since(started)
	s.get("out").MustBeResult(s.t, tally.Output(siteReducers))
	s.remove("out")
	return jobID(submit), took
}

// wantWithin checks a promised time, at the full pace only.
func (s *site) wantWithin(took, promised time.Duration) {
	s.t.Helper()
	if s.t.Logf("took %v of the promised %v", took, promised); s.full && took > promised {
		s.t.Error("that is too long")
	}
}

// runBesideFaulty runs jobs until a faulty worker beside healthy ones has had a task or found its fault, and then one more.
func (s *site) runBesideFaulty(fault workerFault, kind job.Kind) {
	args := []string{"--split-size=10KiB", s.input}
	if s = s.withMapper(); fault.input != nil {
		args = fault.input(s, "special", s.get("in")["text"])
	}
	s.runningWorker(job.MapWorker)
	s.runningWorker(job.ReduceWorker)
	_, healthy := s.timeJob(s.tally, args...)
	faulty, slowest := fault.start(s, kind), time.Duration(0)
	run := func() {
		_, took := s.timeJob(s.tally, args...)
		slowest = max(slowest, took)
	}
	testenv.Eventually(s.t, "the fault has shown", func() bool {
		run()
		return slices.ContainsFunc([]string{"handed to another worker", "gets a backup", "is not ready"}, func(sign string) bool {
			return strings.Contains(faulty.Stderr.String(), sign)
		})
	})
	run()
	s.wantWithin(slowest, 2*healthy+5*time.Second)
	s.awaitClean("out")
}

func failWithWrongSecret(s *site) {
	s.seenBy(s.with("AWS_SECRET_ACCESS_KEY=stale")).runningWorker(job.MapWorker).Await("is not ready")
	started := time.Now()
	s.count("out").Fail(1, "AWS_SECRET_ACCESS_KEY", "on worker")
	s.wantWithin(time.Since(started), 30*time.Second)
	s.wantNothing("out")
}

// shownFleet is what jobctl status --json says about the workers.
type shownFleet struct {
	Holdup  string
	Backups []struct{ Task, Cause, Outcome string }
	Unready []struct{ Worker, Reason string } `json:"unready_workers"`
}

// recoverByItself gives a worker each fault that it checks itself for, and takes it away again.
func recoverByItself(s *site) {
	var staleSecret atomic.Bool
	seen := s.via(func(r *http.Request) testenv.Fault {
		if staleSecret.Load() {
			r.Header.Set("Authorization", strings.Replace(r.Header.Get("Authorization"), "Signature=", "Signature=0", 1))
		}
		return testenv.Fault{}
	})
	link, folder, address := testenv.StartTCPProxy(s.t, seen.endpoint), s.t.TempDir(), testenv.FreeAddress(s.t)
	faulty := s.seenBy(s.with(s.minio.EnvVia(link.URL)...)).runningWorker(job.MapWorker, "--listen", address, "--spill-dir", folder)
	s.runningWorker(job.MapWorker)
	dashboard, _ := s.serveDashboard()
	for _, c := range []struct {
		check, reason string
		begin, end    func()
	}{
		{"credentials", "AWS_SECRET_ACCESS_KEY", func() { staleSecret.Store(true) }, func() { staleSecret.Store(false) }},
		{"store", "does not answer", link.Stall, link.Resume},
		{"spill", folder, func() { must(s.t, os.Rename(folder, folder+"x")) }, func() { must(s.t, os.Rename(folder+"x", folder)) }},
	} {
		// No reduce worker runs yet, so the jobs stay open for jobctl.
		c.begin()
		id := s.detach(c.check)
		awaitPage(s.t, "http://"+address+"/readyz", c.reason)
		awaitPage(s.t, "http://"+address+"/metrics", `wordmill_unready{reason="`+c.check+`"} 1`)
		wantShown(s.t, awaitPage(s.t, dashboard, c.reason), "not ready")
		testenv.Eventually(s.t, "jobctl shows the worker", func() bool {
			unready := askJobctl[shownFleet](s.cluster, "status", id).Unready
			return len(unready) == 1 && strings.Contains(unready[0].Reason, c.reason)
		})
		testenv.Eventually(s.t, "the map phase is over", func() bool { return len(s.events(id, job.Committed)) == siteMaps })
		c.end()
		awaitPage(s.t, "http://"+address+"/metrics", "wordmill_ready 1")
	}
	s.worker(job.ReduceWorker)
	before := strings.Count(faulty.Stderr.String(), "task committed")
	testenv.Eventually(s.t, "the worker commits a task again", func() bool {
		s.timeJob(s.tally, "--split-size=10KiB", s.input)
		return strings.Count(faulty.Stderr.String(), "task committed") > before
	})
	s.wantExact("credentials")
	s.wantExact("store")
	s.wantExact("spill")
}

// stayReady runs jobs that fail on every worker. One file among many is enough for that.
func stayReady(s *site) {
	seen := s.via(func(r *http.Request) testenv.Fault {
		if callTo(`^GET .*/secret`).is(r) {
			return testenv.Fault{Status: http.StatusForbidden}
		}
		return testenv.Fault{}
	})
	workers := []*testenv.Program{seen.runningWorker(job.MapWorker), seen.runningWorker(job.MapWorker), seen.runningWorker(job.ReduceWorker)}
	denied := s.count("denied", s.put("some", testenv.Files{"secret": "a"}))
	malformed := s.submit("--on-invalid=fail", s.put("bad", testenv.Files{"a": "some words and then \xff"}), s.s3("malformed"))
	unmapped := s.count("unmapped", "--mapper=none")
	denied.Fail(1, "some/secret", "access denied")
	malformed.Fail(1, "bad/a")
	unmapped.Fail(1, "--mapper-dir")
	if failures := s.events(jobID(malformed), job.Started); len(failures) != 1 {
		s.t.Errorf("malformed input was tried %d times", len(failures))
	}
	s.wantHealthy()
	for _, worker := range workers {
		if log := worker.Stderr.String(); strings.Contains(log, "not ready") && !strings.Contains(log, "does not answer") {
			s.t.Error("a job made a worker unready")
		}
	}
	s.awaitClean("denied", "malformed", "unmapped")
}

// joinBehindSlowLink adds a worker of each kind that would need 10 s or more for one task.
func joinBehindSlowLink(s *site) {
	text := testenv.Prose(2, 1<<20)
	if s.full {
		text = testenv.Prose(2, 10<<20)
	}
	files, texts := testenv.Files{}, slices.Repeat([]string{text}, 6)
	for i, text := range texts {
		files[fmt.Sprint(i)] = text
	}
	tally, args := testenv.CountWords(texts...), []string{fmt.Sprint("--split-size=", len(text)), s.put("large", files)}
	for _, kind := range slices.Concat(bothKinds, bothKinds) {
		s.runningWorker(kind)
	}
	_, healthy := s.timeJob(tally, args...)
	s.t.Logf("the healthy workers took %v", healthy)
	link := testenv.StartTCPProxy(s.t, s.endpoint)
	link.Throttle(100_000)
	slow := s.seenBy(s.with(s.minio.EnvVia(link.URL)...))
	slow.runningWorker(job.MapWorker)
	slow.runningWorker(job.ReduceWorker)
	testenv.Eventually(s.t, "a backup has outrun a slow worker", func() bool {
		id, took := s.timeJob(tally, args...)
		s.wantWithin(took, 10*time.Second)
		return len(s.events(id, job.Lagging)) > 0 && len(s.events(id, job.Outrun, job.Stopped)) > 0
	})
	s.awaitClean("out")
}

// startNoBackups has idle workers beside tasks that each take longer than a backup waits.
func startNoBackups(s *site) {
	folder := s.t.TempDir()
	must(s.t, os.WriteFile(filepath.Join(folder, "slow"), []byte("#!/bin/sh\ncat >/dev/null; sleep 3\n"), 0o700))
	s.runningWorker(job.ReduceWorker)
	for range 3 {
		s.runningWorker(job.MapWorker, "--concurrency=8", "--mapper-dir", folder)
	}
	id, _ := s.timeJob(testenv.CountWords(), "--mapper=slow", "--split-size=2KiB", s.input)
	// On an overloaded machine, even a healthy store keeps tasks waiting.
	if backups := s.events(id, job.Lagging); len(backups) > 0 && (s.full || !strings.Contains(backups[0].Value.Cause, "store")) {
		s.t.Errorf("%d tasks got a backup, the first because %s", len(backups), backups[0].Value.Cause)
	}
}

// boundBackups stalls ten tasks on one worker, whose backups then wait in a mapper on another.
func boundBackups(s *site) {
	const tasks, bound = 10, 4
	folder := s.t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\ncat >/dev/null; until [ -e %q/go ]; do sleep 0.2; done\n", folder)
	must(s.t, os.WriteFile(filepath.Join(folder, "wait"), []byte(script), 0o700))
	flags := []string{"--concurrency=10", "--mapper-dir", folder}
	held := s.hold(readsInput, 0)
	held.runningWorker(job.MapWorker, flags...)
	submit := s.submit("--mapper=wait", "--split-size=4KiB", s.input, s.s3("out"))
	id := jobID(submit)
	held.await(tasks)
	s.runningWorker(job.MapWorker, flags...)
	testenv.Eventually(s.t, "backups run", func() bool { return len(askJobctl[shownFleet](s.cluster, "status", id).Backups) >= bound })
	time.Sleep(2 * time.Second) // No more may start.
	shown := askJobctl[shownFleet](s.cluster, "status", id)
	if len(shown.Backups) != bound || !strings.Contains(shown.Backups[0].Cause, "waiting for the store") {
		s.t.Errorf("want %d backups, got %+v", bound, shown)
	}
	wantShown(s.t, s.start("jobctl", "status", id).Succeed(), `Backups\n +map-\d+ +on worker \S+ +started +because on worker`)
	dashboard, _ := s.serveDashboard()
	awaitPage(s.t, dashboard+"/jobs/"+id, "it is waiting for the store")

	// The stalled requests are never answered, and the job cannot end without a
	// reduce worker. So only a backup's commit can stop a stalled attempt.
	must(s.t, os.WriteFile(filepath.Join(folder, "go"), nil, 0o600))
	testenv.Eventually(s.t, "every loser has stopped", func() bool { return len(s.events(id, job.Outrun)) >= tasks })
	committed, latest := map[job.Task]time.Time{}, time.Duration(0)
	for _, event := range s.events(id, job.Committed) {
		committed[event.Value.Task] = event.Written
	}
	for _, event := range s.events(id, job.Outrun) {
		latest = max(latest, event.Written.Sub(committed[event.Value.Task]))
	}
	s.wantWithin(latest, time.Second)
	s.worker(job.ReduceWorker)
	submit.Succeed()
	s.awaitClean("out")
}

// keepProgressInOutage takes the store from three workers when two of them have counted their input.
func keepProgressInOutage(s *site) {
	const tasks = 2
	link := testenv.StartTCPProxy(s.t, s.endpoint)
	behind := *s
	behind.endpoint = link.URL
	held := behind.hold(writesRun, 0)
	var workers []*testenv.Program
	for range tasks {
		workers = append(workers, held.runningWorker(job.MapWorker))
	}
	submit := s.submit("--split-size=20KiB", "--reducers=3", s.input, s.s3("out"))
	held.await(tasks)
	link.Stall()
	held.release()
	held.runningWorker(job.MapWorker).Await("is not ready")
	for _, worker := range workers {
		worker.Await("is not ready")
	}
	time.Sleep(s.outage)
	link.Resume()
	s.worker(job.ReduceWorker)
	submit.Succeed()
	s.wantExact("out")
	// The third worker may have got a backup before it knew of the outage, but no attempt was given up.
	id := jobID(submit)
	if starts, given := s.events(id, job.Started), s.events(id, job.Faulted, job.HandedBack); len(starts) > 2*tasks+siteReducers || len(given) > 0 {
		s.t.Errorf("%d attempts were started, and these were given up: %+v", len(starts), given)
	}
}

// explainWaits takes a job from one reason for waiting to the next, for submit and jobctl alike.
func explainWaits(s *site) {
	s = (&site{pace: fullPace}).on(newCluster(s.t)) // A lost task's lease must last long enough to be seen.
	held := s.hold(readsInput, 0)
	first := s.submit("--reducers=3", s.input, s.s3("out"))
	want := func(submit *testenv.Program, reason string) {
		s.t.Helper()
		testenv.Eventually(s.t, "jobctl says "+reason, func() bool {
			return strings.Contains(askJobctl[shownFleet](s.cluster, "status", jobID(submit)).Holdup, reason)
		})
		submit.Await(reason)
	}
	want(first, "start one with mapworker")
	stuck := held.worker(job.MapWorker)
	held.await(1)
	second := s.pipe("a", "-", "-")
	want(second, "all of them are busy")
	stuck.Kill()
	s.withWorkers()
	want(first, "when its lease runs out")
	first.Succeed()
	second.Succeed()
	s.wantExact("out")
}
