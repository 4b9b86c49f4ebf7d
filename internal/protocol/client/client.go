// Package client submits jobs, follows them, and fetches their results.
//
// The same steps serve an embedded system and a cluster:
//
//	plan, err := c.Prepare(ctx, request) // list the input; nothing is written yet
//	j, err := plan.Submit(ctx)           // from here on the job needs no client
//	status, err := j.Wait(ctx, show)
//	err = j.Deliver(ctx, stdout)         // unless the workers wrote OUT themselves
package client

import (
	"io"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
)

// Client submits jobs to one queue and one store, embedded or on a cluster.
type Client struct {
	lifecycle.System
	Scratch  job.Location
	SpillDir string
}

// Request is a job as a user asks for it.
type Request struct {
	// Spec has passed settings.CheckNew. It has all of the Inputs, and the user's own Out, which is empty for
	// standard output. The planner chooses Reducers, MergeTasks and Lane if they are unset. A Sketch that has a width
	// makes a job that can prune do so, however small it is.
	job.Spec
	Stdin io.Reader
	// Report is where the caller will write a report, if it does. It must not be read as input.
	Report job.Location
	// Lists are the ones that Counting names.
	Lists words.Lists
	// SplitSize is chosen by the planner if it is zero.
	SplitSize int64
}
