package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/queue"
)

// rowsShown is how many items of a list are printed as text. JSON has all of them.
const rowsShown = 10

type statusCommand struct {
	target
	output
	timeLimit
}

// detailedJob is a job as status --json shows it. Scripts depend on these names.
type detailedJob struct {
	listedJob
	Retries    []attempt       `json:"retries"`
	Backups    []attempt       `json:"backups"`
	Unready    []unreadyWorker `json:"unready_workers"`
	Stragglers []attempt       `json:"stragglers"`
	Top        []job.WordCount `json:"top,omitempty"`
	Partial    bool            `json:"partial_history,omitempty"`
}

type unreadyWorker struct {
	Worker string     `json:"worker"`
	Kinds  []job.Kind `json:"kinds"`
	Reason string     `json:"reason"`
}

type attempt struct {
	Task    string      `json:"task"`
	Try     int         `json:"attempt"`
	Worker  string      `json:"worker"`
	Started time.Time   `json:"started"`
	Seconds float64     `json:"seconds"`
	Outcome job.Outcome `json:"outcome"`
	Cause   string      `json:"cause,omitempty"`
}

func asJSON(a monitor.Attempt) attempt {
	return attempt{a.Task.Name(), a.Try, a.Worker, a.Start.UTC(), float64(a.Took.Milliseconds()) / 1000, a.Outcome, a.RetryCause}
}

func (c *statusCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	var d monitor.Detail
	err := f.withQueue(ctx, cli.NewDisplay(streams.Progress, false), func(q *queue.Queue) error {
		return withMonitor(q, func(m *monitor.Monitor) (err error) {
			d, err = m.Detail(ctx, c.ID)
			return err
		})
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return cli.PrintJSON(streams.Out, detailedJob{
			listedJob: listed(d.Job), Top: d.Top, Partial: d.Partial,
			Retries: mapped(d.Retries(), asJSON), Backups: mapped(d.Backups(), asJSON), Stragglers: mapped(d.Stragglers(), asJSON),
			Unready: mapped(d.Unready, func(w job.Presence) unreadyWorker { return unreadyWorker{w.Name, w.Kinds, w.Unready} }),
		})
	}
	_, err = io.WriteString(streams.Out, describeJob(d.Job)+describePhases(d)+describeCounters(d)+describeUnready(d)+describeAttempts(d)+describeTop(d))
	return err
}

func describeJob(j monitor.Job) string {
	var rows table
	note := func(label, text string) {
		if text != "" {
			rows.add(label, text)
		}
	}
	note("name", j.Spec.Name)
	note("key", j.Spec.Key)
	note("state", string(j.State))
	note("cause", j.Error)
	note("holdup", j.Holdup)
	note("note", j.Advice())
	note("submitted", j.Created.Local().Format(time.DateTime+" MST"))
	if !j.Spec.Deadline.IsZero() {
		note("deadline", j.Spec.Deadline.Local().Format(time.DateTime+" MST"))
	}
	note("took", cli.Seconds(j.Took()))
	label := "input"
	for _, input := range j.Spec.Sources() {
		note(label, input)
		label = ""
	}
	note("output", j.Spec.Destination())
	return "Job " + printable.Text(string(j.Spec.ID)) + "\n" + rows.render("  ")
}

func describePhases(d monitor.Detail) string {
	var rows table
	for _, phase := range d.Phases {
		cells := []string{string(phase.Name), fmt.Sprintf("%3d%%", phase.Percent), printable.Commas(phase.Committed) + "/" + printable.Count(phase.Tasks, "task")}
		if phase.Rate > 0 {
			cells = append(cells, printable.Size(phase.Rate)+"/s")
		}
		rows.add(cells...)
	}
	return rows.section("Progress")
}

func describeCounters(d monitor.Detail) string {
	rows, heading := table{{"input", printable.Size(d.Spec.InputBytes) + " in " + printable.Count(d.Spec.Files, "file")}}, "Counters"
	if d.State.Stoppable() {
		heading = "Counters so far"
	}
	note := func(label, text string, known bool) {
		if known || d.State == job.Succeeded {
			rows.add(label, text)
		}
	}
	c := d.Counters
	if records := d.Records(); records != "" {
		rows.add("records", records)
	}
	note("words", printable.Commas(c.Words), c.Words > 0)
	note("distinct", printable.Commas(c.Distinct), c.Distinct > 0)
	note("shuffled", printable.Size(c.ShuffleBytes), c.ShuffleBytes > 0)
	note("written", printable.Count(c.Written, d.Noun())+", "+printable.Size(c.OutputBytes), c.OutputBytes > 0)
	return rows.section(heading) + describeMapperCounters(c.MapperCounters)
}

func describeMapperCounters(mapper job.MapperCounters) string {
	var rows table
	for _, counter := range mapper.Reported {
		rows.add(cli.DescribeCounter(counter))
	}
	if mapper.TooManyReported {
		rows.add(cli.MoreCounters)
	}
	return rows.section("Counters of the mapper")
}

func describeUnready(d monitor.Detail) string {
	return listSection("Workers that are not ready", d.Unready, func(w job.Presence) []string { return []string{w.Name, w.Unready} })
}

func describeAttempts(d monitor.Detail) string {
	text := listSection("Retries", d.Retries(), func(a monitor.Attempt) []string {
		return []string{a.Task.Name(), fmt.Sprintf("attempt %d", a.Try), a.RetryCause}
	}) + listSection("Backups", d.Backups(), func(a monitor.Attempt) []string {
		return []string{a.Task.Name(), "on worker " + a.Worker, string(a.Outcome), "because " + a.RetryCause}
	}) + listSection("Stragglers", d.Stragglers(), func(a monitor.Attempt) []string {
		return []string{a.Task.Name(), cli.Seconds(a.Took), fmt.Sprintf("%.1f times the median, on worker %s", a.Slowness, a.Worker)}
	})
	if d.Partial {
		text += "\nThe history of some tasks is gone, so retries may be missing.\n"
	}
	return text
}

func listSection[T any](heading string, items []T, row func(T) []string) string {
	if len(items) > rowsShown {
		heading = fmt.Sprintf("%s (%d of %s; --json has all)", heading, rowsShown, printable.Commas(len(items)))
	}
	return table(mapped(items[:min(len(items), rowsShown)], row)).section(heading)
}

func describeTop(d monitor.Detail) string {
	var rows table
	for _, top := range d.Top[:min(len(d.Top), rowsShown)] {
		word := cmp.Or(top.Word, "(the empty word)")
		if top.Group != "" {
			word += "  (in " + top.Group + ")"
		}
		rows.add(fmt.Sprintf("%*s", len(printable.Commas(d.Top[0].Count)), printable.Commas(top.Count)), word)
	}
	return rows.section("Top words")
}
