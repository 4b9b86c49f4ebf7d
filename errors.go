package wordmill

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/reading/planner"
	"github.com/wordmill/wordmill/internal/store"
)

// The kinds of error, for [errors.Is]. An error's own text says what exactly went wrong.
// It may be of several kinds, or of none, as when a Writer fails. If the context
// has ended, it also matches the context's error and its cause.
var (
	// ErrInvalid means that the settings are wrong or contradict each other. Nothing was started.
	ErrInvalid = setup.ErrInvalid
	// ErrNotFound means that a file, folder, bucket or result does not exist, or that an input matches no files.
	ErrNotFound = errors.New("not found")
	// ErrOutRefused means that Out is not empty, cannot be written to, or is in use by another job.
	ErrOutRefused = destination.ErrRefused
	// ErrKeyInUse means that the Key belongs to a job with different settings or input.
	ErrKeyInUse = client.ErrKeyInUse
	// ErrUnavailable means that NATS or S3 could not be reached at the start, or refused
	// access. Once a job runs, it waits for a service that is down. With a Timeout or a deadline, it waits for NATS from the start.
	ErrUnavailable = errors.New("a service is unavailable")

	// ErrFailed means that the job started and then failed, for example on input that is not text.
	ErrFailed = errors.New("the job failed")
	// ErrTimedOut means that the job ran past its Timeout.
	ErrTimedOut = lifecycle.ErrTimedOut
	// ErrCancelled means that the job was cancelled, through the context or by someone else.
	ErrCancelled = errors.New("the job was cancelled")

	// ErrUnexpectedWords means that a job with ExpectNone found something. The job has
	// succeeded, and its result is complete.
	ErrUnexpectedWords = setup.ErrUnexpectedWords

	// ErrNoJob means that no job has the ID or Key. A job is kept for seven days after its end.
	ErrNoJob = queue.ErrNoJob
	// ErrTooLate means that the job cannot be cancelled, since it is publishing its result or has ended.
	ErrTooLate = setup.ErrTooLate
)

// kinds says which errors of the internal packages are of which public kind.
var kinds = []struct{ internal, public error }{
	{store.ErrNotFound, ErrNotFound},
	{planner.ErrNoFiles, ErrNotFound},
	{planner.ErrNoGroups, ErrInvalid},
	{fs.ErrNotExist, ErrNotFound},
	{store.ErrTaken, ErrOutRefused},
	{store.ErrUnreachable, ErrUnavailable},
	{store.ErrBadCredentials, ErrUnavailable},
	{store.ErrDenied, ErrUnavailable},
	{queue.ErrDenied, ErrUnavailable},
}

// classify makes an error, which may be nil, match its public kinds.
func classify(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ErrInvalid) {
		return err
	}
	for _, kind := range kinds {
		if errors.Is(err, kind.internal) {
			err = setup.WithKind(err, kind.public)
		}
	}
	if ctx.Err() == nil {
		return err
	}
	if cause := context.Cause(ctx); !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	return setup.WithKind(err, ctx.Err())
}

// failure is the error of a job that has ended without a result. The cause may
// come from another process, so only the status tells its kind.
func failure(status job.Status) error {
	err := client.Failure(status)
	switch {
	case status.State == job.Cancelled:
		return setup.WithKind(err, ErrCancelled)
	case status.OutTaken:
		return setup.WithKind(err, ErrFailed, ErrOutRefused)
	case status.Error == ErrTimedOut.Error():
		return setup.WithKind(err, ErrFailed, ErrTimedOut)
	}
	return setup.WithKind(err, ErrFailed)
}
