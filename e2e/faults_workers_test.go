//go:build unix

package e2e

import (
	"errors"
	"reflect"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// killMidTask kills all workers when one has committed two tasks and is in its third.
func killMidTask(kind job.Kind) func(*site) {
	return func(s *site) {
		const promised = 15 * time.Second
		held := s.hold(map[job.Kind]storeCall{job.MapWorker: writesRun, job.ReduceWorker: writesPart}[kind], 2)
		victim, other := held.worker(kind), s.worker(otherKind(kind))
		submit := s.count("out")
		id := jobID(submit)
		held.await(1)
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
	held := s.hold(readsInput, 0)
	address := testenv.FreeAddress(s.t)
	mapper := held.worker(job.MapWorker, "--grace=1h", "--listen", address)
	submit := s.count("out")
	held.await(1)
	mapper.Signal(syscall.SIGTERM)
	testenv.Eventually(s.t, "the worker is draining", func() bool { return fetchPage(s.t, "http://"+address+"/readyz") == "draining\n" })
	held.release()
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
	held := s.hold(readsInput, 0)
	submit := s.submit("--reducers=3", s.input, s.s3("out"))
	for restart := range s.restarts {
		mapper := held.worker(job.MapWorker, "--grace=10ms")
		held.await(restart + 1)
		mapper.Signal(syscall.SIGTERM)
		mapper.Succeed()
		mapper.Await("task handed-back")
	}
	s.withWorkers()
	submit.Succeed()
	s.wantExact("out")
}

// keepLongTask has the test ask for tasks as a second worker would, while the only one is busy.
func keepLongTask(s *site) {
	const leases = 4
	held := s.hold(readsInput, 0)
	held.worker(job.MapWorker)
	submit := s.submit("--reducers=3", s.input, s.s3("out"))
	held.await(1)
	consumer, err := s.jetStream().Consumer(s.t.Context(), queue.TaskStream, queue.Lane{Kind: job.MapWorker}.Consumer())
	must(s.t, err)
	if _, err := consumer.Next(jetstream.FetchMaxWait(leases * s.lease)); !errors.Is(err, nats.ErrTimeout) {
		s.t.Fatalf("the task was offered to another worker (%v)", err)
	}
	held.release()
	s.worker(job.ReduceWorker)
	submit.Succeed()
	if starts := s.events(jobID(submit), job.Started); len(starts) != 1+siteReducers {
		s.t.Errorf("%d tasks were started %d times", 1+siteReducers, len(starts))
	}
	s.wantExact("out")
}

// freezeAt stops a worker with a request under way, and lets both go on when OUT is another job's.
func freezeAt(kind job.Kind, call storeCall) func(*site) {
	return func(s *site) {
		held := s.hold(call, 0)
		frozen := held.worker(kind, "--grace=1h")
		s.worker(otherKind(kind))
		submit := s.count("out")
		held.await(1)
		frozen.Signal(syscall.SIGSTOP)
		s.worker(kind)
		submit.Succeed()
		s.wantExact("out")
		before := s.awaitEnd(jobID(submit))

		// With one part only, the new result leaves room for the old parts to come back.
		s.remove("out")
		s.pipe("another job", "-", s.s3("out")).Succeed()
		held.release()
		frozen.Signal(syscall.SIGCONT)
		frozen.Signal(syscall.SIGTERM)
		frozen.Succeed()
		s.awaitClean("out")
		s.get("out").MustBeResult(s.t, testenv.CountWords("another job").Output(1))
		if after := s.awaitEnd(jobID(submit)); !reflect.DeepEqual(after, before) {
			s.t.Errorf("the status went from %+v to %+v", before, after)
		}
	}
}

// poisonTask kills each worker that reads one input, while that worker has another job's task too.
func poisonTask(s *site) {
	const deaths, deathsTogether = 5, 2
	s.worker(job.ReduceWorker)
	poison := s.hold(callTo(`^GET .*/poison/`), 0)
	both := poison.hold(readsInput, 0)
	poisoned := s.submit(s.put("poison", testenv.Files{"pill": "pill"}), s.s3("bad"))
	harmless := s.submit("--reducers=3", s.input, s.s3("out"))
	for death := 1; death <= deaths; death++ {
		mapper := both.start("mapworker", "--concurrency=2")
		if death <= deathsTogether {
			both.await(death)
		} else {
			both.release()
			mapper.Await("task runs alone")
		}
		poison.await(death)
		mapper.Kill()
	}
	both.start("mapworker", "--concurrency=2")
	poisoned.Fail(1, "lost its worker 5 times", "--memory", "--split-size", "poison/pill")
	harmless.Succeed()
	s.wantNothing("bad")
	s.wantExact("out")
}

// pileUpDuplicates cuts one worker after another off from NATS, until a task has as many
// living attempts as it may have crashes. A backup would take an attempt off that count.
func pileUpDuplicates(s *site) {
	s = s.seenBy(s.with("WORDMILL_BACKUP_AFTER=1h"))
	const duplicates = 5
	held := s.hold(readsInput, 0)
	submit := s.submit("--reducers=3", s.input, s.s3("out"))
	var links []*testenv.TCPProxy
	for duplicate := range duplicates {
		link := testenv.StartTCPProxy(s.t, s.natsURL)
		held.seenBy(held.with("WORDMILL_NATS_URL="+link.URL)).worker(job.MapWorker, "--log-level=debug").Await("task started")
		if links = append(links, link); duplicate < duplicates-1 {
			link.Stall()
		}
	}
	for _, link := range links {
		link.Resume()
	}

	// The attempts renew the lease, so only a redelivered copy of the task makes a new worker count its crashes.
	ctx, js := s.t.Context(), s.jetStream()
	tasks, err := js.Stream(ctx, queue.TaskStream)
	must(s.t, err)
	_, err = js.PublishMsg(ctx, s.copyTask(tasks, 1))
	must(s.t, err)
	consumer, err := tasks.Consumer(ctx, queue.Lane{Kind: job.MapWorker}.Consumer())
	must(s.t, err)
	delivered, err := consumer.Next()
	must(s.t, err)
	must(s.t, delivered.Nak())

	s.worker(job.MapWorker).Await("other workers are still running the task")
	held.release()
	s.worker(job.ReduceWorker)
	submit.Succeed()
	s.wantExact("out")
}
