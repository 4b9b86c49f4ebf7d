package main

import (
	"cmp"
	"context"
	"io"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/presenting/cli"
)

// AfterApply is kong's hook. It refuses, before any work, a result that a terminal could not show.
func (f *flags) AfterApply(streams cli.Streams) error {
	_, terminal := cli.Terminal(streams.Out)
	const problem = "%s would write binary data to a terminal: redirect standard output, or give a folder as OUT"
	switch {
	case !terminal || !f.printsResult() || f.DryRun:
	case f.Job.Format == wordmill.Parquet:
		return cli.Usagef(problem, "--format parquet")
	case f.Job.Compress != "" && f.Job.Compress != wordmill.Uncompressed:
		return cli.Usagef(problem, "--compress")
	}
	return nil
}

// resultWriter is the writer for an OUT of "-". It can be used once the job has started.
type resultWriter struct {
	io.Writer
	table io.WriteCloser
}

// start chooses how the result is shown.
func (w *resultWriter) start(j wordmill.Job, s wordmill.Summary, stdout standardOut) {
	switch columns, terminal := cli.Terminal(stdout.out); {
	case !terminal:
		w.Writer = stdout
	case s.Audit != "" && cmp.Or(j.Format, wordmill.TSV) == wordmill.TSV:
		w.table = cli.NewGrid(stdout)
		w.Writer = w.table
	case j.Top == 0 || cmp.Or(j.Format, wordmill.TSV) != wordmill.TSV || s.Grouped:
		w.Writer = cli.PrintableLines(stdout)
	default:
		w.table = cli.NewTable(stdout, columns, uint64(j.Top))
		w.Writer = w.table
	}
}

// finish is for when the whole result is written.
func (w *resultWriter) finish() error {
	if w.table == nil {
		return nil
	}
	return w.table.Close()
}

// standardOut writes the result, once the progress bars are off the screen.
type standardOut struct {
	ctx     context.Context
	out     io.Writer
	display *cli.Display
}

// Write gives up when ctx ends, even if a pager has stopped reading. The write
// then goes on in the background, so the caller must not use p again.
func (w standardOut) Write(p []byte) (int, error) {
	w.display.Close()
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
