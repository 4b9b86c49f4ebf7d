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
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/reading/planner"
)

// Client submits jobs to one queue and one store, embedded or on a cluster.
type Client struct {
	lifecycle.System
	Scratch  job.Location
	SpillDir string
	// Cores is the number of tasks at once in an embedded system.
	Cores int
	// CleanupTimeout bounds the time spent on ending a job, after which the workers
	// do the rest. Zero means no limit, for a job whose workers end with this process.
	CleanupTimeout time.Duration
}

// Request is a job as a user asks for it.
type Request struct {
	Name      string
	Selection planner.Selection
	// Out is empty for standard output.
	Out job.Location
	// Report is where the caller will write a report, if it does. It must not be read as input.
	Report job.Location

	Reading  job.Reading
	Counting job.Counting
	Writing  job.Writing
	// Attachments are the files that Counting names, by digest.
	Attachments map[string][]byte
	// Reducers, MergeTasks and SplitSize are chosen by the planner when zero.
	Reducers   int
	MergeTasks int
	SplitSize  int64
	// Sketch, if it has a width, makes a job that can prune do so, however small it is.
	Sketch job.Sketching

	// Key, if set, makes a repeat of the request attach to the same job.
	Key       string
	Overwrite bool
	Deadline  time.Time
}
