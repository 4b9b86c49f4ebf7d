package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/queue"
)

type listCommand struct {
	output
	timeLimit
	State []job.State `enum:"submitting,running,committing,succeeded,failed,cancelled" placeholder:"STATE" help:"List only the jobs in these states: ${enum}."`
	Limit int         `placeholder:"N" help:"List only the first N jobs."`
}

// longestName keeps a long name from wrapping every row of a list.
const longestName = 60

// listedJob is a job as --json shows it. Scripts depend on these names.
type listedJob struct {
	summary.JSON
	Created   time.Time       `json:"created"`
	Ended     time.Time       `json:"ended,omitzero"`
	Phases    []monitor.Phase `json:"phases,omitempty"`
	Holdup    string          `json:"holdup,omitempty"`
	Unfetched bool            `json:"unfetched,omitempty"`
}

func listed(j monitor.Job) listedJob {
	return listedJob{summary.StatusAsJSON(j.Status), j.Created, j.Ended, j.Phases, j.Holdup, j.Unfetched}
}

func (c *listCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	if c.Limit < 0 {
		return cli.Usagef("--limit must be positive")
	}
	display := cli.NewDisplay(streams.Progress, false)
	var jobs []monitor.Job
	err := f.withQueue(ctx, display, func(q *queue.Queue) error {
		return withMonitor(q, func(m *monitor.Monitor) (err error) {
			jobs, _, err = m.List(ctx, monitor.Query{States: c.State, Limit: c.Limit})
			return err
		})
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return cli.PrintJSON(streams.Out, mapped(jobs, listed))
	case len(jobs) == 0:
		display.Say("No jobs")
		return nil
	}
	_, err = io.WriteString(streams.Out, describeJobs(jobs))
	return err
}

func describeJobs(jobs []monitor.Job) string {
	rows := table{{"ID", "STATE", "PROGRESS", "INPUT", "WORDS", "TOOK", "SUBMITTED", "NAME"}}
	for _, j := range jobs {
		progress, words := "-", "-"
		if phase := j.Current(); phase != nil {
			progress = fmt.Sprintf("%s %d%%", phase.Name, phase.Percent)
		}
		if j.State == job.Succeeded {
			words = printable.Commas(j.Counters.Words)
		}
		if j.Unfetched {
			progress = "not fetched"
		}
		rows.add(string(j.Spec.ID), string(j.State), progress, printable.Size(j.Spec.InputBytes), words,
			cli.Seconds(j.Took()), humanize.Time(j.Created), printable.Shorten(j.Spec.Title(), longestName))
	}
	return rows.render("")
}

// mapped converts each item. It never returns nil, which JSON would show as null.
func mapped[A, B any](items []A, convert func(A) B) []B {
	converted := make([]B, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
