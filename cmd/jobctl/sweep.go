package main

import (
	"context"
	"fmt"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
)

type sweepCommand struct{ timeLimit }

func (c *sweepCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	if f.Scratch == "" {
		return setup.Invalidf("sweep needs --scratch or WORDMILL_SCRATCH, set as it is for the workers")
	}
	display := cli.NewDisplay(streams.Progress, false)
	files, err := f.OpenStore("", setup.ClientPatience, display.Outage("the store"))
	if err != nil {
		return err
	}
	// With wrong S3 settings, the sweep could take a job's files for deleted, and forget the job.
	for _, err := range files.List(ctx, files.Scratch) {
		if err != nil {
			return fmt.Errorf("nothing was cleaned up, because scratch cannot be listed: %w", err)
		}
		break
	}
	return f.withQueue(ctx, display, func(q *queue.Queue) error {
		return lifecycle.System{Queue: q, Store: files}.NewSweep(files.Scratch).Run(ctx)
	})
}
