package main

import (
	"context"
	"fmt"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/queue"
)

type fetchCommand struct {
	target
	Folder string `arg:"" help:"The local folder to write. It must be new or empty."`
	timeLimit
	Overwrite bool `help:"Replace an earlier result in the folder."`
}

func (c *fetchCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	display := cli.NewDisplay(streams.Progress, false)
	return f.withQueue(ctx, display, func(q *queue.Queue) error {
		status, err := f.FetchJob(ctx, q, c.ID, c.Folder, c.Overwrite, display.Outage("the store"))
		if err == nil {
			_, err = fmt.Fprintf(streams.Out, "Fetched the result of job %s\n", status.Spec.ID)
		}
		return err
	})
}
