package wordmill

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/protocol/worker"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/queue/embedded"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// embeddedGrace lets the tasks of a job that has just ended clean up after themselves.
const embeddedGrace = 2 * time.Second

var errWorkerStopped = errors.New("the worker in this process has stopped")

// system is a client, and whatever had to be started for it.
type system struct {
	client.Client
	stopWorker func()
	closers    []func()
}

func (s *system) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// openSystem connects to the job's cluster, or else starts one in this process. If the
// worker of that one stops, nothing would ever end the job, so abort is called with the cause.
func (r *run) openSystem(ctx context.Context, abort context.CancelCauseFunc) (*system, error) {
	s := &system{stopWorker: func() {}}
	s.SpillDir = r.job.SpillDir
	err := s.openStores(r.job.Cluster.services(), r.request, r.notifier.outage("the store"))
	switch {
	case err != nil:
	case r.request.Embedded:
		err = s.embed(ctx, r.job.resources(), func(ctx context.Context, w *worker.Worker) {
			if err := r.work(w, ctx); ctx.Err() == nil {
				abort(fmt.Errorf("%w: %w", errWorkerStopped, err))
			}
		})
	case !r.dryRun:
		if s.Queue, err = r.job.Cluster.connect(ctx, r.notifier); err == nil {
			s.closers = append(s.closers, s.Queue.Close)
		}
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *system) openStores(services setup.Services, request client.Request, outage *setup.Outage) (err error) {
	// A job that stays on this machine must not depend on the AWS settings being valid.
	var files store.Router
	if !request.Embedded || request.Out.IsS3() || namesS3(request.Counting.Overlap) || slices.ContainsFunc(request.Inputs, namesS3) {
		if files, err = services.OpenStore(s.SpillDir, setup.ClientPatience, outage); err != nil {
			return err
		}
		s.closers = append(s.closers, func() { setup.CloseStore(files) })
	}
	files.Local = store.Folders{}
	s.Store, s.Scratch = files, files.Scratch
	return nil
}

func namesS3(typed string) bool {
	location, _ := job.ParseLocation(typed)
	return location.IsS3()
}

func (j Job) resources() setup.Resources {
	resources := setup.Resources{Memory: setup.Size(j.Memory), SpillDir: j.SpillDir}
	if j.Concurrency != 0 {
		resources.Concurrency = &j.Concurrency
	}
	return resources
}

// embed starts a queue and one worker for all phases, with a temporary folder as scratch.
func (s *system) embed(ctx context.Context, resources setup.Resources, work func(context.Context, *worker.Worker)) error {
	config, err := resources.Allot()
	if err != nil {
		return err
	}
	workspace, err := spill.NewWorkspace(s.SpillDir, func(path string) error {
		return destination.RecoverScratch(store.WithoutWaiting(context.WithoutCancel(ctx)), s.Store, path)
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = workspace.Remove() })
	s.Scratch = job.Location(workspace.Path)
	s.Embedded = &lifecycle.Embedded{Cores: config.Concurrency, Pipes: input.NewSharedPipes(config.Concurrency, config.TaskMemory)}

	server, err := embedded.Start(workspace.Path)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, server.Stop)
	if s.Queue, err = queue.Open(ctx, queue.Config{InProcess: server}); err != nil {
		return err
	}

	config.Name, config.Kinds = "", []job.Kind{job.MapWorker, job.ReduceWorker}
	config.Grace, config.Log = embeddedGrace, slog.New(slog.DiscardHandler)
	// The worker outlives ctx. It learns from the queue that the job is cancelled, as any worker does.
	workCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var working sync.WaitGroup
	working.Go(func() { work(workCtx, worker.New(s.System, config)) })
	s.stopWorker = func() {
		stop()
		working.Wait()
	}
	s.closers = append(s.closers, s.Queue.Close, s.stopWorker)
	return nil
}
