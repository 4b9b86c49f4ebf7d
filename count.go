package wordmill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/report"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/protocol/worker"
)

// Count runs a job to its end, and writes the result to its Out or Writer. The
// summary holds what is known of the job even if there is an error.
//
// If ctx ends, Count cancels the job and cleans up before it returns. A job on a
// cluster goes on only if it has begun to publish its result, or if another caller
// has attached to it by its Key; the error then says so.
func Count(ctx context.Context, j Job) (Summary, error) {
	return newRun(j).do(ctx, (*run).count)
}

// Submit starts a job on its Cluster, and returns as soon as the workers can
// finish it alone. Out must be on S3. Give the summary's ID to [Cluster.Wait] or
// [Cluster.Cancel].
//
// To run a job in this process without waiting, call [Count] in a goroutine.
func Submit(ctx context.Context, j Job) (Summary, error) {
	if j.Report != "" {
		return Summary{}, setup.Invalidf("a job that is submitted without waiting (--detach) cannot write a --report: " +
			"run jobctl report once it has succeeded")
	}
	if j.Cluster.NATS == "" || !namesS3(j.Out) {
		return Summary{}, setup.Invalidf("a job that is submitted without waiting (--detach) needs --nats and an s3:// OUT, " +
			"since it must finish without this process")
	}
	return newRun(j).do(ctx, func(r *run, ctx context.Context, plan *client.Plan) error {
		_, err := r.submit(ctx, plan)
		return err
	})
}

// Plan checks a job and lists its input, as --dry-run does. It counts nothing,
// leaves Out as it is, and does not connect to NATS.
func Plan(ctx context.Context, j Job) (Summary, error) {
	r := newRun(j)
	r.dryRun = true
	return r.do(ctx, (*run).outline)
}

// run is one call of Count, Submit or Plan.
type run struct {
	job    Job
	dryRun bool
	// work runs the worker of an embedded system. A test replaces it with one that fails.
	work func(*worker.Worker, context.Context) error

	notifier *notifier
	request  client.Request
	report   report.File
	system   *system
	// status is the latest that is known of the job, and known holds what a status does not.
	status job.Status
	known  Summary
}

func newRun(j Job) *run {
	return &run{job: j, work: (*worker.Worker).Run, notifier: &notifier{callbacks: j.Callbacks}}
}

// step is what a run does once its input is listed.
type step func(*run, context.Context, *client.Plan) error

func (r *run) do(ctx context.Context, then step) (Summary, error) {
	defer r.notifier.close()
	started := time.Now()
	var err error
	if r.request, err = r.job.request(ctx); err == nil {
		err = r.checkReport()
	}
	if err == nil {
		err = r.prepare(ctx, then)
	}
	if err != nil && ctx.Err() != nil && r.status.State == "" {
		// The caller gave up before the job was queued, as during an upload.
		err, r.status.State = setup.WithKind(err, ErrCancelled), job.Cancelled
	}
	err = classify(ctx, err)
	s := r.summary()
	s.Took = time.Since(started)
	if err != nil && !errors.Is(err, ErrUnexpectedWords) {
		// A job can succeed and its result still not reach Out.
		if s.Error = err.Error(); s.State == "" || s.State == Succeeded {
			s.State = Failed
		}
	}
	return s, err
}

// prepare opens the system, lists the input, and keeps both for the length of a step.
func (r *run) prepare(ctx context.Context, then step) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	limited, cancel := r.untilDeadline(ctx)
	defer cancel()

	sys, err := r.openSystem(limited, abort)
	if err != nil {
		return err
	}
	defer sys.close()
	r.system = sys
	if err := r.job.readBenchmark(limited, sys.Store, &r.request); err != nil {
		return err
	}
	plan, err := sys.Prepare(limited, r.request)
	if err == nil {
		defer plan.Close()
		// This comes before the plan closes, so that no task is still writing in Out.
		defer sys.stopWorker()
		if r.known, err = summarizePlan(r.request, plan); err == nil {
			err = then(r, ctx, plan)
		}
	}
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, errWorkerStopped) {
		// The job was cancelled only as a way to end it.
		r.status.State = job.Failed
		return setup.WithKind(cause, ErrFailed)
	}
	return err
}

// untilDeadline applies Job.Timeout, which limits all but the delivery of a finished result.
func (r *run) untilDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.request.Deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, r.request.Deadline, ErrTimedOut)
}

func (r *run) outline(_ context.Context, plan *client.Plan) (err error) {
	if r.status.Spec, err = plan.Outline(); err == nil {
		r.status.State, r.known.ScratchEstimate = Planned, r.status.Spec.ScratchEstimate
	}
	return err
}

func (r *run) submit(ctx context.Context, plan *client.Plan) (*client.Job, error) {
	ctx, cancel := r.untilDeadline(ctx)
	defer cancel()
	plan.OnUpload = r.notifier.upload(plan.LocalBytes)
	submitted, err := plan.Submit(ctx)
	if err != nil {
		return nil, err
	}
	r.status, r.known.Attached = job.Status{Spec: submitted.Spec, State: job.Running}, submitted.Attached
	if submitted.Attached {
		r.status = submitted.Found
	}
	r.notifier.start(r.summary())
	return submitted, nil
}

func (r *run) count(ctx context.Context, plan *client.Plan) error {
	submitted, err := r.submit(ctx, plan)
	if err != nil {
		return err
	}
	limited, cancel := r.untilDeadline(ctx)
	defer cancel()
	// Wait never gives up on a job that is publishing, but without a worker that job would not end.
	defer context.AfterFunc(ctx, func() {
		if cause := context.Cause(ctx); errors.Is(cause, errWorkerStopped) {
			_, _ = r.system.FailCommitting(context.WithoutCancel(ctx), submitted.Spec.ID, cause)
		}
	})()
	status, err := submitted.Wait(limited, r.notifier.progress)
	if err != nil {
		return err
	}
	switch r.status = status; {
	case status.State == job.Committing:
		return fmt.Errorf("%w; job %s goes on, since it has begun to publish its result", context.Cause(limited), status.Spec.ID)
	case !status.State.Ended():
		return fmt.Errorf("%w; job %s goes on, since another submit has attached to it", context.Cause(limited), status.Spec.ID)
	case status.State == job.Cancelled && ctx.Err() != nil:
		return setup.WithKind(fmt.Errorf("%w: the job is cancelled", context.Cause(ctx)), ErrCancelled)
	case status.State != job.Succeeded:
		return failure(status)
	}
	// The report comes first, since a reader that stops early, such as head, ends the delivery.
	reportErr := r.writeReport(ctx)
	return cmp.Or(submitted.Deliver(ctx, r.job.Writer), reportErr, setup.CheckExpectation(status))
}

func (r *run) summary() Summary {
	s := r.known
	summary.Fill(&s, r.status)
	s.Out = string(r.request.Out)
	return s
}
