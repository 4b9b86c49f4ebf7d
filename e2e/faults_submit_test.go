//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// killSubmit kills it before its job is whole, and then the same command once it has printed the ID.
func killSubmit(s *site) {
	held := s.hold(writesPlan, 0)
	first := held.count("out")
	held.await(1)
	first.Kill()

	again := s.count("out")
	id := jobID(again)
	again.Kill()
	s.withWorkers()
	s.wantSucceeded(id)
	s.wantExact("out")
}

// killEmbeddedSubmit leaves uploads and parts that no worker knows of. The next submit that can reach them removes them.
func killEmbeddedSubmit(s *site) {
	s = s.seenBy(s.embedded())
	held := s.hold(writesPart, 2)
	killed := held.count("out", "--concurrency=1")
	held.await(1)
	killed.Kill()
	if len(s.minio.PendingUploads(s.t, s.bucket, "out/part-r-00000", "out/part-r-00001", "out/part-r-00002")) == 0 {
		s.t.Fatal("nothing was staged")
	}
	s.wantHealthy() // a job that does not use the store
	s.count("elsewhere").Succeed()
	s.wantNothing("out")

	held = s.hold(publishesMarker, 0)
	killed = held.count("out")
	held.await(1)
	killed.Kill()
	s.count("out").Succeed()
	s.wantExact("out")

	// A whole result stays, even without its marker, though its job did not live to clean up.
	s.remove("out")
	held = s.hold(abortsUpload, 0)
	killed = held.count("out")
	held.await(1)
	killed.Kill()
	s.minio.Delete(s.t, s.bucket, "out/_SUCCESS")
	s.count("out").Fail(1, "already holds")
	s.put("out", testenv.Files{"_SUCCESS": ""})
	s.wantExact("out")
}

func interruptSubmit(s *site) {
	for _, embedded := range []bool{true, false} {
		held := s.hold(writesPart, 2)
		if embedded {
			held.site = held.seenBy(held.embedded())
		} else {
			held.withWorkers()
		}
		submit := held.count("out")
		held.await(1)
		submit.Signal(syscall.SIGINT)
		submit.Fail(128+int(syscall.SIGINT), "SIGINT")
		s.wantNothing("out")
	}
}

// interruptWhileCommitting comes too late to stop the job, however slow the store is.
func interruptWhileCommitting(s *site) {
	held := s.hold(publishesLastPart, 0)
	alone := held.seenBy(held.embedded()).count("out")
	held.await(1)
	alone.Signal(syscall.SIGTERM)
	time.Sleep(queue.DefaultLease + 3*time.Second) // longer than a submit on a cluster would wait
	held.release()
	alone.Succeed()
	s.wantExact("out")
	s.remove("out")

	held = s.hold(publishesLastPart, 0)
	held.withWorkers()
	submit := s.count("out")
	id := jobID(submit)
	held.await(1)
	submit.Signal(syscall.SIGTERM)
	submit.Fail(128+int(syscall.SIGTERM), id, "goes on")
	held.release()
	s.wantSucceeded(id)
	s.wantExact("out")
}

// raceForOneOut starts two jobs at once, with and without a NATS that keeps them apart.
func raceForOneOut(s *site) {
	texts := []string{testenv.Prose(2, 10<<10), testenv.Prose(3, 10<<10)}
	workers := s.hold(publishesFirstPart, 0)
	workers.withWorkers()
	for _, kinds := range []string{"embedded cluster", "embedded embedded", "cluster cluster"} {
		held := s.hold(publishesFirstPart, 0)
		var rivals []*testenv.Program
		for i, kind := range strings.Fields(kinds) {
			c := held.cluster
			if kind == "embedded" {
				c = c.embedded()
			}
			rivals = append(rivals, c.pipe(texts[i], "--reducers=3", "-", s.s3("out")))
		}
		// Where no claim refuses one of them, both come as far as publishing.
		if held.await(strings.Count(kinds, "embedded")); kinds == "embedded cluster" {
			workers.await(1)
		}
		held.release()
		workers.release()

		winner := rivals[0].Wait()
		if winner != 0 && winner != 1 {
			s.t.Fatalf("%s: exit status %d", kinds, winner)
		}
		rivals[winner].Succeed()
		rivals[1-winner].Fail(1, s.s3("out"))
		s.awaitClean("out")
		s.get("out").MustBeResult(s.t, testenv.CountWords(texts[winner]).Output(3))
		s.remove("out")
	}
}

// refuseBesideRival has a job claim OUT and find there the parts of one that its NATS knows nothing of.
func refuseBesideRival(s *site) {
	looksAtOut := callTo(`^GET .*prefix=out%2F`)
	late, rival := s.hold(looksAtOut, 1), s.hold(publishesMarker, 0)
	refused := late.count("out")
	late.await(1)
	embedded := rival.seenBy(rival.embedded()).count("out")
	rival.await(1)
	late.release()
	refused.Fail(1, "already holds")
	rival.release()
	embedded.Succeed()
	s.wantExact("out")
}

func runTwentyJobs(s *site) {
	const jobs = 20
	s.withWorkers().withWorkers()
	var submits []*testenv.Program
	text := func(i int) string { return testenv.Prose(uint64(i), 5<<10) }
	for i := range jobs {
		submits = append(submits, s.pipe(text(i), "--split-size=2KiB", "--reducers=2", "-", s.s3(fmt.Sprint("out", i))))
	}
	for i, submit := range submits {
		submit.Succeed()
		s.get(fmt.Sprint("out", i)).MustBeResult(s.t, testenv.CountWords(text(i)).Output(2))
	}
	s.awaitClean()
}

// sweepAfterTheDead leaves all that only the sweep can find, beside objects that are not Wordmill's.
func sweepAfterTheDead(s *site) {
	strangers := testenv.Files{"notes": "mine", "jobs/" + string(job.NewID()) + "/plan": "not of this NATS"}
	s.put("scratch", strangers)

	// A submit that dies with its input uploaded.
	planning := s.hold(writesPlan, 0)
	abandoned := planning.pipe("never queued", "-", s.s3("abandoned"))
	planning.await(1)
	abandoned.Kill()

	// A job whose tasks NATS loses.
	stranded := s.count("stranded")
	lost := jobID(stranded)
	tasks, err := s.jetStream().Stream(s.t.Context(), queue.TaskStream)
	must(s.t, err)
	must(s.t, tasks.Purge(s.t.Context(), jetstream.WithPurgeSubject("wordmill.task.*."+lost)))

	// An upload beside a finished result may be that of an embedded job with --overwrite, so it must stay.
	workers := []*testenv.Program{s.worker(job.MapWorker), s.worker(job.ReduceWorker)}
	s.count("late").Succeed()
	for _, worker := range workers {
		worker.Kill()
	}
	const othersKey = "late/part-r-00001"
	othersUpload, err := s.minio.Client.NewMultipartUpload(s.t.Context(), s.bucket, othersKey, minio.PutObjectOptions{})
	must(s.t, err)

	// A job that fails with parts staged, while the store will not abort them.
	var refusing atomic.Bool
	refusing.Store(true)
	stubborn := s.via(func(r *http.Request) testenv.Fault {
		if publishesFirstPart.is(r) || abortsUpload.is(r) && refusing.Load() {
			return testenv.Fault{Status: http.StatusForbidden}
		}
		return testenv.Fault{}
	})
	stubborn.worker(job.MapWorker)
	reducer := stubborn.worker(job.ReduceWorker)
	stubborn.count("out").Fail(1, "access denied")
	reducer.Await("clean-up incomplete")
	refusing.Store(false)

	sweeps := 3 * 6 * s.lease
	stranded.Outlast(sweeps).Fail(1, "no longer holds the job's tasks")
	testenv.EventuallyWithin(s.t, sweeps+testenv.WaitTimeout, "scratch is swept", func() bool {
		return len(s.minio.Keys(s.t, s.bucket, "scratch/")) <= len(strangers)
	})
	s.get("scratch").MustEqual(s.t, strangers)
	s.remove("scratch")
	s.wantNothing("out")
	if pending := s.minio.PendingUploads(s.t, s.bucket, othersKey); len(pending) != 1 {
		s.t.Errorf("the sweep took another job's upload, and left %q", pending)
	}
	must(s.t, s.minio.Client.AbortMultipartUpload(s.t.Context(), s.bucket, othersKey, othersUpload))
	s.wantExact("late")
}
