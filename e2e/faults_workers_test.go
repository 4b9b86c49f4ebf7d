//go:build unix

package e2e

import (
	"reflect"
	"syscall"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// killMidTask kills all workers when one has committed two tasks and is in its third.
func killMidTask(kind job.Kind) func(*site) {
	return func(s *site) {
		const promised = 15 * time.Second
		snare := s.snare(map[job.Kind]storeCall{job.MapWorker: writesRun, job.ReduceWorker: writesPart}[kind], 2)
		victim, other := snare.worker(kind), s.worker(otherKind(kind))
		submit := s.count("out")
		id := jobID(submit)
		snare.await(1)
		victim.Kill()
		other.Kill()
		killed := time.Now()
		s.withWorkers()
		submit.Succeed()
		s.wantExact("out")

		committed, starts, restarted := map[job.Task]bool{}, map[job.Task]int{}, time.Duration(0)
		for _, event := range s.events(id, job.Started, job.Committed) {
			switch task := event.Value.Task; {
			case event.Value.Outcome == job.Committed:
				committed[task] = event.Written.Before(killed)
			case committed[task]:
				s.t.Errorf("%s was committed, and was run again", task.Name())
			default:
				if starts[task]++; starts[task] == 2 {
					restarted = max(restarted, event.Written.Sub(killed))
				}
			}
		}
		if s.t.Logf("restarted after %v", restarted); restarted == 0 || s.full && restarted > promised {
			s.t.Errorf("want a restart within %v", promised)
		}
	}
}

func finishOnSIGTERM(s *site) {
	snare := s.snare(readsInput, 0)
	address := testenv.FreeAddress(s.t)
	mapper := snare.worker(job.MapWorker, "--grace=1h", "--listen", address)
	submit := s.count("out")
	snare.await(1)
	mapper.Signal(syscall.SIGTERM)
	testenv.Eventually(s.t, "the worker is draining", func() bool { return fetchPage(s.t, "http://"+address+"/readyz") == "draining\n" })
	snare.release()
	mapper.Succeed()
	if events := s.events(jobID(submit), job.Started, job.Committed); len(events) != 2 {
		s.t.Errorf("want one task started and committed, got %+v", events)
	}
	s.withWorkers()
	submit.Succeed()
	s.wantExact("out")
}

// restartOften has one task handed back more often than a task may kill workers.
func restartOften(s *site) {
	snare := s.snare(readsInput, 0)
	submit := s.submit("--reducers=3", s.input, s.s3("out"))
	for restart := range s.restarts {
		mapper := snare.worker(job.MapWorker, "--grace=10ms")
		snare.await(restart + 1)
		mapper.Signal(syscall.SIGTERM)
		mapper.Succeed()
		mapper.Await("task handed-back")
	}
	s.withWorkers()
	submit.Succeed()
	s.wantExact("out")
}

func keepLongTask(s *site) {
	const leases = 4
	snare := s.snare(readsInput, 0)
	snare.worker(job.MapWorker)
	submit := s.count("out")
	snare.await(1)
	s.withWorkers()
	time.Sleep(leases * s.lease) // the point is that nothing happens
	snare.release()
	submit.Succeed()
	if starts := s.events(jobID(submit), job.Started); len(starts) != siteMaps+siteReducers {
		s.t.Errorf("%d tasks were started %d times", siteMaps+siteReducers, len(starts))
	}
	s.wantExact("out")
}

// freezeAt stops a worker with a request under way, and lets both go on when OUT is another job's.
func freezeAt(kind job.Kind, call storeCall) func(*site) {
	return func(s *site) {
		snare := s.snare(call, 0)
		frozen := snare.worker(kind, "--grace=1h")
		s.worker(otherKind(kind))
		submit := s.count("out")
		snare.await(1)
		frozen.Signal(syscall.SIGSTOP)
		s.worker(kind)
		submit.Succeed()
		s.wantExact("out")
		before := s.awaitEnd(jobID(submit))

		// With one part only, the new result leaves room for the old parts to come back.
		s.remove("out")
		s.pipe("another job", "-", s.s3("out")).Succeed()
		snare.release()
		frozen.Signal(syscall.SIGCONT)
		frozen.Signal(syscall.SIGTERM)
		frozen.Succeed()
		s.awaitClean("out")
		s.get("out").MustEqual(s.t, testenv.CountWords("another job").Output(1))
		if after := s.awaitEnd(jobID(submit)); !reflect.DeepEqual(after, before) {
			s.t.Errorf("the status went from %+v to %+v", before, after)
		}
	}
}

// poisonTask kills each worker that reads one input, while that worker has another job's task too.
func poisonTask(s *site) {
	const deaths, deathsTogether = 5, 2
	s.worker(job.ReduceWorker)
	poison := s.snare(callTo(`^GET .*/poison/`), 0)
	bystander := poison.snare(readsInput, 0)
	guilty := s.submit(s.put("poison", testenv.Files{"pill": "pill"}), s.s3("bad"))
	innocent := s.submit("--reducers=3", s.input, s.s3("out"))
	for death := 1; death <= deaths; death++ {
		mapper := bystander.start("mapworker", "--concurrency=2")
		if death <= deathsTogether {
			bystander.await(death)
		} else {
			bystander.release()
			mapper.Await("task runs alone")
		}
		poison.await(death)
		mapper.Kill()
	}
	bystander.start("mapworker", "--concurrency=2")
	guilty.Fail(1, "killed its worker", "poison/pill")
	innocent.Succeed()
	s.wantNothing("bad")
	s.wantExact("out")
}

// pileUpTwins cuts one worker after another off from NATS, until more are running a task than it may kill.
func pileUpTwins(s *site) {
	const twins = 5
	snare := s.snare(readsInput, 0)
	submit := s.submit("--reducers=3", s.input, s.s3("out"))
	var links []*testenv.TCPProxy
	for twin := range twins {
		link := testenv.StartTCPProxy(s.t, s.natsURL)
		snare.seenBy(snare.with("WORDMILL_NATS_URL="+link.URL)).worker(job.MapWorker, "--log-level=debug").Await("task started")
		if links = append(links, link); twin < twins-1 {
			link.Stall()
		}
	}
	for _, link := range links {
		link.Resume()
	}

	// The twins renew the lease, so it takes a copy of the task that has been lent before to call in a judge.
	ctx, js := s.t.Context(), s.jetStream()
	tasks, err := js.Stream(ctx, queue.TaskStream)
	must(s.t, err)
	_, err = js.PublishMsg(ctx, s.copyTask(tasks, 1))
	must(s.t, err)
	consumer, err := tasks.Consumer(ctx, queue.Lane{Kind: job.MapWorker}.Consumer())
	must(s.t, err)
	lent, err := consumer.Next()
	must(s.t, err)
	must(s.t, lent.Nak())

	judge := s.worker(job.MapWorker)
	judge.Await("other workers are still running it")
	snare.release()
	s.worker(job.ReduceWorker)
	submit.Succeed()
	s.wantExact("out")
}
