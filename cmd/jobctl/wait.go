package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
)

type waitCommand struct {
	target
	output
	timeLimit
	Quiet bool `short:"q" help:"Show no progress and no summary."`
}

func (c *waitCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	display := cli.NewDisplay(streams.Progress, c.Quiet)
	defer display.Close()
	var status job.Status
	var unfetched map[job.ID]bool
	err := f.withQueue(ctx, display, func(q *queue.Queue) (err error) {
		status, err = client.Await(ctx, q, c.ID, func(p client.Progress) { display.Show(p.Phase, p.Holdup) })
		if err == nil && status.State == job.Succeeded && status.Spec.IsFetched() {
			unfetched, err = q.Unfetched(ctx)
		}
		return err
	})
	display.Close()
	ended := monitor.Job{Status: status, Unfetched: unfetched[status.Spec.ID]}
	switch {
	case err != nil && ctx.Err() != nil:
		return c.giveUp(streams, status, context.Cause(ctx))
	case err != nil:
		return err
	case c.JSON:
		err = cli.PrintJSON(streams.Out, struct {
			summary.JSON
			Unfetched bool `json:"unfetched,omitempty"`
		}{summary.StatusAsJSON(status), ended.Unfetched})
	case status.State == job.Succeeded && !c.Quiet:
		fmt.Fprintf(streams.Err, "%s in %s\n", summary.Outcome(summary.StatusAsJSON(status).Summary, status.Spec.Counting.CountDocuments), cli.Seconds(status.Took()))
		if ended.Unfetched {
			fmt.Fprintln(streams.Err, "Note: "+ended.Advice())
		}
	}
	return cmp.Or(errors.Join(client.Failure(status), err), setup.CheckExpectation(status))
}

// giveUp reports the last that was seen of a job, so that a script can tell it from one that has failed.
func (c *waitCommand) giveUp(streams cli.Streams, last job.Status, cause error) error {
	if last.State == "" {
		return fmt.Errorf("%w: the job is left as it is", cause)
	}
	if c.JSON {
		_ = cli.PrintJSON(streams.Out, summary.StatusAsJSON(last)) // The cause matters more than a failure to print.
	}
	return fmt.Errorf("%w: job %s was still %s, and goes on", cause, last.Spec.ID, last.State)
}
