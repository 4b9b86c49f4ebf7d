package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
)

type cancelCommand struct {
	target
	output
	timeLimit
	Reason string `default:"stopped with jobctl cancel" placeholder:"TEXT" help:"The reason that is shown to anyone who waits for the job."`
}

func (c *cancelCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	return f.withQueue(ctx, cli.NewDisplay(streams.Progress, false), func(q *queue.Queue) error {
		status, err := f.CancelJob(ctx, q, c.ID, c.Reason)
		switch {
		case c.JSON && (err == nil || errors.Is(err, setup.ErrTooLate)):
			return errors.Join(err, cli.PrintJSON(streams.Out, summary.StatusAsJSON(status)))
		case err == nil:
			_, err = fmt.Fprintf(streams.Out, "Cancelled job %s\n", status.Spec.ID)
		}
		return err
	})
}
