//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// These drills give a fleet more than one job, or workers that are far from NATS.

// withNappers starts two map workers with two slots each, whose mapper "nap" takes a second, and a reduce worker.
func (s *site) withNappers() {
	folder := s.t.TempDir()
	must(s.t, os.WriteFile(filepath.Join(folder, "nap"), []byte("#!/bin/sh\nsleep 1; exec cat\n"), 0o700))
	for range 2 {
		s.runningWorker(job.MapWorker, "--concurrency=2", "--mapper-dir", folder)
	}
	s.runningWorker(job.ReduceWorker)
}

// nap starts a job of so many one-second tasks.
func (s *site) nap(tasks int) *testenv.Program {
	return s.pipe(strings.Repeat("word\n", tasks), "--mapper=nap", "--split-size=5", "-", "-")
}

func overtakeALargeJob(s *site) {
	text := testenv.Prose(1, 1<<20)
	if s.full {
		text = strings.Repeat(text, 100)
	}
	prose := s.put("prose", testenv.Files{"text": text})
	s.withNappers()
	large := jobID(s.nap(2000))
	testenv.Eventually(s.t, "the large job has every slot", func() bool { return len(s.events(large, job.Started)) > 4 })
	for _, late := range []func() *testenv.Program{
		func() *testenv.Program { return s.nap(2) },
		func() *testenv.Program { return s.pipe(strings.Repeat("word\n", 17), "--split-size=5", "-", "-") },
		func() *testenv.Program { return s.submit("--tokenizer=unicode", "--top=1", prose, "-") },
	} {
		started := time.Now()
		late().Succeed()
		s.wantWithin(time.Since(started), 8*time.Second)
	}
	s.start("jobctl", "cancel", large).Succeed()
	s.awaitClean()
}

func shareBetweenLargeJobs(s *site) {
	const tasks = 24
	s.withNappers()
	first := jobID(s.nap(2000))
	testenv.Eventually(s.t, "the first job has every slot", func() bool { return len(s.events(first, job.Started)) > 4 })
	second := s.nap(tasks)
	wantText(s.t, second.Succeed(), fmt.Sprintf("word\t%d\n", tasks))

	// The first job's tasks are counted once the slots have changed hands, until the second has none waiting.
	starts := s.events(jobID(second), job.Started)
	from, to, beside := starts[2].Revision, starts[tasks-1].Revision, 0
	for _, start := range s.events(first, job.Started) {
		if from < start.Revision && start.Revision < to {
			beside++
		}
	}
	if beside < tasks/2 || beside > tasks*3/2 {
		s.t.Errorf("the first job started %d tasks while the second started %d", beside, tasks-3)
	}
	s.start("jobctl", "cancel", first).Succeed()
	s.awaitClean()
}

// joinFarFromNATS adds a worker of each kind that has half a second to NATS, and as much back.
func joinFarFromNATS(s *site) {
	s = (&site{pace: pace{lease: fullPace.lease, full: s.full}}).on(newCluster(s.t)) // A short lease would not outlast the round trips.
	args := []string{"--split-size=10KiB", s.input}
	var near []*testenv.Program
	for _, kind := range bothKinds {
		near = append(near, s.runningWorker(kind))
	}
	_, healthy := s.timeJob(s.tally, args...)

	link := testenv.StartTCPProxy(s.t, s.natsURL)
	link.Delay(500 * time.Millisecond)
	var far []*testenv.Program
	for _, kind := range bothKinds {
		far = append(far, s.seenBy(s.with("WORDMILL_NATS_URL="+link.URL)).worker(kind))
	}
	for _, worker := range far {
		worker.Await("nearer to NATS")
	}
	for range 5 {
		_, took := s.timeJob(s.tally, args...)
		s.wantWithin(took, 2*healthy+5*time.Second)
	}

	// A backlog draws them in, and they still leave the next job to the others.
	if s.full {
		slow, _ := s.slowReads("/backlog/", time.Second)
		near[0].Signal(syscall.SIGTERM)
		near[0] = s.seenBy(slow).runningWorker(job.MapWorker)
		backlog := jobID(s.submit("--split-size=5", s.put("backlog", testenv.Files{"text": strings.Repeat("word\n", 200)}), "-"))
		far[0].Await("takes tasks again")
		s.start("jobctl", "cancel", backlog).Succeed()
		_, took := s.timeJob(s.tally, args...)
		s.wantWithin(took, 2*healthy+5*time.Second)
	}

	// With nobody nearer, they do the work.
	link.Delay(100 * time.Millisecond)
	for _, worker := range near {
		worker.Signal(syscall.SIGTERM)
	}
	s.wantHealthy()
	s.awaitClean("out")
}

// slowTheLinkToNATS does so to a reduce worker in the middle of its task, which would then need half a minute to publish.
func slowTheLinkToNATS(s *site) {
	s = (&site{pace: pace{lease: fullPace.lease, full: s.full}}).on(newCluster(s.t))
	link, held := testenv.StartTCPProxy(s.t, s.natsURL), s.hold(readsRun, 0)
	s.runningWorker(job.MapWorker)
	far := s.seenBy(held.with("WORDMILL_NATS_URL=" + link.URL)).runningWorker(job.ReduceWorker)
	submit := s.submit(s.input, s.s3("out"))
	held.await(1)
	link.Delay(time.Second)
	held.release()
	started := time.Now()
	s.runningWorker(job.ReduceWorker)
	submit.Succeed()
	s.wantWithin(time.Since(started), 15*time.Second)
	far.Await("waiting for NATS, which other workers")
	s.get("out").MustBeResult(s.t, s.tally.Output(1))
}
