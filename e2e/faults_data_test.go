//go:build unix

package e2e

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/minio/minio-go/v7"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/testenv"
)

func (s *site) wantNoMarker(out string) {
	s.t.Helper()
	s.awaitClean(out)
	if _, marked := s.get(out)[result.SuccessName]; marked {
		s.t.Error("a result that is not whole has _SUCCESS")
	}
}

func (s *site) uploadsTo(key string) []minio.ObjectMultipartInfo {
	s.t.Helper()
	page, err := s.minio.Client.ListMultipartUploads(s.t.Context(), s.bucket, key, "", "", "", 100)
	must(s.t, err)
	if len(page.Uploads) == 0 {
		s.t.Fatalf("nothing is staged for %s", key)
	}
	return page.Uploads
}

// damageStagedFiles leaves every upload as a crash of MinIO may: there, but without the bytes that were sent.
func damageStagedFiles(s *site) {
	for flag, want := range map[string]testenv.Files{"--sort=word": s.tally.Output(siteReducers), "--sort=count": s.tally.RankedOutput()} {
		held := s.hold(publishesFirstPart, 0)
		workers := []*testenv.Program{held.worker(job.MapWorker), held.worker(job.ReduceWorker)}
		submit := s.count("out", flag)
		held.await(1)
		for name := range want {
			for _, upload := range s.uploadsTo("out/" + name) {
				_, err := s.minio.Client.PutObjectPart(s.t.Context(), s.bucket, upload.Key, upload.UploadID, 1, strings.NewReader("x"), 1,
					minio.PutObjectPartOptions{CustomHeader: http.Header{"X-Amz-Checksum-Crc32c": {minio.ChecksumCRC32C.EncodeToString([]byte("x"))}}})
				must(s.t, err)
			}
		}
		held.release()
		submit.Succeed()
		s.get("out").MustBeResult(s.t, want)
		s.awaitClean("out")
		s.remove("out")
		for _, worker := range workers {
			worker.Kill()
		}
	}
}

func abortStagedPart(s *site) {
	const key = "out/part-r-00001"
	held := s.hold(publishesFirstPart, 0)
	held.withWorkers()
	submit := s.count("out")
	held.await(1)
	for _, upload := range s.uploadsTo(key) {
		must(s.t, s.minio.Client.AbortMultipartUpload(s.t.Context(), s.bucket, key, upload.UploadID))
	}
	held.release()
	submit.Fail(1, key, "aborted or expired")
	s.wantNoMarker("out")
}

func deletePublishedPart(s *site) {
	const key = "out/part-r-00000"
	held := s.hold(publishesLastPart, 0)
	held.withWorkers()
	submit := s.count("out")
	held.await(1)
	s.minio.Delete(s.t, s.bucket, key)
	held.release()
	submit.Fail(1, key)
	s.wantNoMarker("out")
}

// spoilData changes or deletes each kind of object after it is written or listed, and before it is read.
func spoilData(s *site) {
	flip := func(key string) {
		data := s.minio.Get(s.t, s.bucket, key)
		data[len(data)/2] ^= 1
		s.minio.Put(s.t, s.bucket, key, data)
	}
	cut := func(key string) { s.minio.Put(s.t, s.bucket, key, s.minio.Get(s.t, s.bucket, key)[:10]) }
	remove := func(key string) { s.minio.Delete(s.t, s.bucket, key) }
	for _, c := range []struct {
		object string
		spoil  func(key string)
		says   string
	}{
		{"/runs/", flip, "damaged or gone"},
		{"/runs/", cut, "damaged or gone"},
		{"/runs/", remove, "damaged or gone"},
		{"/index/", flip, "damaged"},
		{"/plan/", flip, "damaged"},
		{"in/text", flip, "changed after the job was planned"},
		{"in/text", remove, "does not exist"},
	} {
		held := s.hold(callTo(`^GET [^?]*`+c.object), 0)
		workers := []*testenv.Program{held.worker(job.MapWorker), held.worker(job.ReduceWorker)}
		submit := s.count("out")
		held.await(1)
		keys := s.minio.Keys(s.t, s.bucket, "")
		key := keys[slices.IndexFunc(keys, func(key string) bool { return strings.Contains(key, c.object) })]
		c.spoil(key)
		held.release()
		submit.Fail(1, strings.TrimSuffix(key, "/000000"), c.says)
		s.wantHealthy()
		s.wantNothing("out")
		for _, worker := range workers {
			worker.Kill()
		}
	}
}

// refuseWrites has the store deny a job its input, and then run out of room for its part.
func refuseWrites(s *site) {
	s.via(func(r *http.Request) testenv.Fault {
		switch {
		case callTo(`^GET .*/secret/`).is(r):
			return testenv.Fault{Status: http.StatusForbidden}
		case writesPart.is(r):
			return testenv.Fault{Status: http.StatusInsufficientStorage}
		}
		return testenv.Fault{}
	}).withWorkers()
	denied, full, fine := s.submit(s.put("secret", testenv.Files{"a": "a"}), s.s3("denied")), s.count("out"), s.count("fine")
	denied.Fail(1, "secret/a", "access denied", "on worker")
	full.Fail(1, "out/part-r-0000", "Insufficient Storage")
	fine.Succeed()
	s.wantNothing("denied")
	s.wantNothing("out")
	s.wantExact("fine")
}

// fillWorkersDisk gives the only map worker a disk on which it cannot sort a large index.
func fillWorkersDisk(s *site) {
	s.workerWithFullDisk(job.MapWorker)
	s.worker(job.ReduceWorker)
	s.submit("--reducers=100", s.input, s.s3("out")).Fail(1, s.spillDir, "file too large")
	s.wantHealthy()
	s.wantNothing("out")
}

// copyTask makes a message that NATS does not take for a duplicate.
func (s *site) copyTask(tasks jetstream.Stream, sequence uint64) *nats.Msg {
	s.t.Helper()
	message, err := tasks.GetMsg(s.t.Context(), sequence)
	must(s.t, err)
	message.Header.Del(nats.MsgIdHdr)
	return &nats.Msg{Subject: message.Subject, Header: message.Header, Data: message.Data}
}

// sendBogusMessages puts them in the queue ahead of a job's own tasks.
func sendBogusMessages(s *site) {
	ctx, q, js := s.t.Context(), s.openQueue(), s.jetStream()
	held := s.hold(writesRun, 0)
	submit := s.count("out")
	id := jobID(submit)
	record, err := q.Status(ctx, job.ID(id))
	must(s.t, err)
	tasks, err := js.Stream(ctx, queue.TaskStream)
	must(s.t, err)
	subject := "wordmill.task.map-small." + id
	var genuine []*nats.Msg
	for sequence := range uint64(siteMaps) {
		genuine = append(genuine, s.copyTask(tasks, sequence+1))
	}
	must(s.t, tasks.Purge(ctx))

	// One task's number on another's input would count a split twice.
	task, err := job.Decode[job.Task](genuine[0].Data)
	must(s.t, err)
	task.Number = (task.Number + 1) % siteMaps
	newer := bytes.Replace(genuine[0].Data, []byte(`"v":1`), []byte(`"v":99`), 1)
	messages := []*nats.Msg{
		{Subject: subject, Header: genuine[0].Header, Data: job.Encode(task)},
		{Subject: "wordmill.task.reduce-small." + id, Header: genuine[0].Header, Data: genuine[0].Data},
		{Subject: subject, Data: newer},
		{Subject: "wordmill.task.map-bulk.nobody", Data: newer},
	}
	for _, text := range []string{"", "\xff\x00", "null", `{"v":1}`, `{"v":1,"data":{"job":"*.>","number":-1}}`, `{"v":1,"data":7}`} {
		messages = append(messages, &nats.Msg{Subject: "wordmill.task.map-small.nobody", Data: []byte(text)})
	}
	for _, message := range messages {
		_, err := js.PublishMsg(ctx, message)
		must(s.t, err)
	}
	// These are sound in form: a phase that the job lacks, one that has not begun, and a job that never was.
	spec, inputs := record.Value.Spec, []job.Extent{{Length: 1}}
	must(s.t, q.PublishTasks(ctx, spec, job.Rank, inputs))
	must(s.t, q.PublishTasks(ctx, spec, job.Reduce, []job.Extent{{Length: siteMaps * indexEntrySize}}))
	spec.ID = job.NewID()
	must(s.t, q.PublishTasks(ctx, spec, job.Map, inputs))
	for _, message := range genuine {
		_, err := js.PublishMsg(ctx, message)
		must(s.t, err)
	}

	mapper, reducer := held.worker(job.MapWorker), s.worker(job.ReduceWorker)
	reducer.Await("phase has not begun")
	held.release()
	submit.Succeed()
	s.wantExact("out")
	mapper.Await("newer release")
	for _, worker := range []*testenv.Program{mapper, reducer} {
		worker.Signal(syscall.SIGTERM)
		worker.Succeed()
	}
}

const indexEntrySize = 36
