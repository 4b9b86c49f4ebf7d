package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/progress"
)

// Run carries out the command line.
func (f *flags) Run(ctx context.Context, streams cli.Streams) error {
	display := cli.NewDisplay(streams.Progress, f.Quiet)
	defer display.Close()
	j := f.job(streams.In)
	j.Callbacks = wordmill.Callbacks{OnProgress: func(p wordmill.Progress) { display.Show(phaseOf(p), p.Holdup) }, OnOutage: display.ShowOutage}
	if f.NATS == "" {
		// A job on a cluster outlives the terminal. This one cannot, so it cleans up.
		cli.StopOnHangup()
		f.LimitProcessMemory()
	}
	var printed resultWriter
	if f.printsResult() {
		j.Writer = &printed
	}
	j.OnStart = func(s wordmill.Summary) {
		if f.printsResult() {
			printed.start(j, s, standardOut{ctx, streams.Out, display})
		}
		if f.NATS != "" && !f.Detach {
			display.Say(describeStart(s))
		}
	}

	run := wordmill.Count
	if f.DryRun {
		run = wordmill.Plan
	} else if f.Detach {
		run = wordmill.Submit
	}
	summary, err := run(ctx, j)
	display.Close()
	if errors.Is(err, wordmill.ErrInvalid) {
		return err
	}
	// A job that found unexpected words has succeeded, and is reported so.
	var unexpected error
	if errors.Is(err, wordmill.ErrUnexpectedWords) {
		unexpected, err = err, nil
	}
	if err == nil {
		err = printed.finish()
	}
	return cmp.Or(errors.Join(err, f.report(streams, j, summary, err)), unexpected)
}

func phaseOf(p wordmill.Progress) progress.Phase {
	return progress.Phase{Name: job.Phase(p.Phase), Percent: p.Percent, Done: p.Bytes, Total: p.TotalBytes, Committed: p.Tasks, Tasks: p.TotalTasks}
}
