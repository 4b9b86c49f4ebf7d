// Package destination owns a job's OUT: what it may hold, who may write there,
// how files become visible, and what a crash leaves behind.
//
// There are three kinds of destination, and a job's spec says which it has:
//
//	prefix    an S3 prefix, which the workers write to
//	folder    a local folder, which the workers inside submit write to
//	fetched   a folder in scratch, which submit then copies to a local OUT or prints
//
// Submit calls Check, Reserve, Probe and Deliver. Workers call Stage and Publish. Whoever
// sees the job end calls Recover. Any call may be cut short, repeated, or made
// long after the job has ended, and must then do no harm.
package destination

import (
	"context"
	"io"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// Destination is where one job's result goes.
type Destination interface {
	// Check refuses an OUT that the job may not use, with ErrRefused. It changes
	// nothing and needs no queue, so its answer can be out of date at once.
	Check(ctx context.Context) error

	// Reserve keeps other jobs out, and then checks OUT for certain. The job's
	// status must exist. If another job has OUT, the error is a HeldError.
	Reserve(ctx context.Context) (Reservation, error)

	// Probe finds out how the result can be published, and returns the job's spec with
	// that. The job must have its reservation. Its tasks may be running meanwhile.
	Probe(ctx context.Context) (job.Spec, error)

	// Stage writes one output file, which stays invisible until it is published.
	Stage(ctx context.Context, name string, write func(io.Writer) error) (job.Handle, error)

	// MakeRoom removes what Publish would not replace of an earlier result. The job
	// must be committing. Publish does this too, but a worker may lack the right to
	// delete, so a submit that is waiting for the job calls it as well.
	MakeRoom(ctx context.Context) error

	// Publish makes the staged files visible, and then _SUCCESS. The handles are in the
	// order of result.FileNames. If another job got there first, the error is store.ErrTaken.
	Publish(ctx context.Context, staged []job.Handle, rewrite Rewrite) error

	// Deliver brings a published result to where the user asked for it, if the
	// workers could not write there themselves.
	Deliver(ctx context.Context, stdout io.Writer) error

	// Recover removes all that an ended job left in the store, except a published result.
	Recover(ctx context.Context, status job.Status) error
}

// Reservation is a job's hold on its destination.
type Reservation struct {
	// Spec is the job's spec, with what Reserve has learned about OUT.
	Spec job.Spec
	// Release frees what this process holds. It is never nil, even after an error.
	Release func()
}

// Stager stages one particular file with the bytes that write gives it.
type Stager func(ctx context.Context, write func(io.Writer) error) (job.Handle, error)

// Rewrite writes one of result.FileNames once more, because the store has lost its upload.
type Rewrite func(ctx context.Context, file int, stage Stager) (job.Handle, error)

// Choose gives a new job the destination that suits its Out, which is still the user's
// and is empty for standard output. The spec must have its ID and its scratch.
func Choose(spec job.Spec) job.Spec {
	// A local result that replaces another goes through scratch too, so that OUT
	// is touched only once the job has succeeded.
	if out := spec.Out; !out.IsS3() && (out == "" || spec.Overwrite || !spec.Embedded) {
		spec.Out, spec.FetchTo = spec.Results(), out
	}
	return spec
}

// Of returns a job's destination.
func Of(spec job.Spec, q *queue.Queue, files store.Store) Destination {
	switch b := (base{spec, q, files}); {
	case spec.IsFetched():
		return fetched{b}
	case spec.Out.IsS3():
		return prefix{b}
	default:
		return folder{b}
	}
}

// base is what the kinds of destination share.
type base struct {
	spec  job.Spec
	queue *queue.Queue
	files store.Store
}

func (b base) unchanged() Reservation { return Reservation{Spec: b.spec, Release: func() {}} }

// Probe has nothing to find out, except in a prefix.
func (b base) Probe(context.Context) (job.Spec, error) { return b.spec, nil }

// MakeRoom has nothing to do, except in a prefix.
func (base) MakeRoom(context.Context) error { return nil }

// Deliver has nothing to do, except for a fetched result.
func (base) Deliver(context.Context, io.Writer) error { return nil }
