package main

import (
	"context"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/report"
	"github.com/wordmill/wordmill/internal/queue"
)

type reportCommand struct {
	target
	File string `arg:"" help:"The local file to write, such as report.html. An earlier report is replaced."`
	timeLimit
	Overwrite bool `help:"Replace the file even if it is not a report."`
}

func (c *reportCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	file, err := report.NewFile(c.File, c.Overwrite)
	if err != nil {
		return cli.Usagef("%w", err)
	}
	ctx, cancel := c.limit(ctx)
	defer cancel()
	return f.withQueue(ctx, cli.NewDisplay(streams.Progress, false), func(q *queue.Queue) error {
		status, profile, err := q.FindResult(ctx, c.ID)
		if err != nil {
			return err
		}
		return file.Write(status, profile)
	})
}
