package main

import (
	"context"
	"io"

	"github.com/wordmill/wordmill/internal/cli"
	"github.com/wordmill/wordmill/internal/client"
	"github.com/wordmill/wordmill/internal/job"
)

// AfterApply is kong's hook. It refuses, before any work, a result that a terminal could not show.
func (f *flags) AfterApply(streams cli.Streams) error {
	_, terminal := cli.Terminal(streams.Out)
	printed := len(f.Paths) > 1 && f.Paths[len(f.Paths)-1] == standardOutput && !f.Job.DryRun
	if terminal && printed && f.Output.Compress != uncompressed {
		return cli.Usagef("--compress would write binary data to a terminal: redirect standard output, or give OUT a folder")
	}
	return nil
}

// deliver brings a finished job's result to OUT.
func (f *flags) deliver(ctx context.Context, j *client.Job, stdout io.Writer) error {
	columns, terminal := cli.Terminal(stdout)
	switch w := j.Spec.Writing; {
	case !terminal:
		return j.Deliver(ctx, interruptibleWriter{ctx, stdout})
	case w.Top == 0 || w.Format != job.TSVLines:
		return j.Deliver(ctx, interruptibleWriter{ctx, cli.PrintableLines(stdout)})
	}
	table := cli.NewTable(interruptibleWriter{ctx, stdout}, columns, j.Spec.Writing.Top)
	if err := j.Deliver(ctx, table); err != nil {
		return err
	}
	return table.Close()
}

// interruptibleWriter gives up when ctx ends, even on a pager that has stopped reading.
// That write goes on behind it, so the caller must not use its buffer again.
type interruptibleWriter struct {
	ctx context.Context
	out io.Writer
}

func (w interruptibleWriter) Write(p []byte) (int, error) {
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = w.out.Write(p)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-w.ctx.Done():
		return 0, context.Cause(w.ctx)
	}
}
