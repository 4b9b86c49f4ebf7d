package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/summary"
)

// report prints the outcome. The error itself is printed as the command exits.
func (f *flags) report(streams cli.Streams, j wordmill.Job, s wordmill.Summary, failure error) (err error) {
	switch {
	case f.JSON:
		return cli.PrintJSON(streams.Out, summary.AsJSON(s))
	case failure != nil:
	case f.DryRun:
		_, err = io.WriteString(streams.Out, describePlan(s))
	case f.Detach:
		if !f.Quiet {
			_, _ = io.WriteString(streams.Err, describeUnmatchable(s.UnmatchableStopwords))
		}
		_, err = fmt.Fprintln(streams.Out, s.ID)
	case !f.Quiet:
		_, _ = io.WriteString(streams.Err, describeSuccess(j, s))
	}
	return err
}

func usageAsJSON(err error) any {
	return summary.AsJSON(wordmill.Summary{State: wordmill.Failed, Error: err.Error()})
}

func describeStart(s wordmill.Summary) string {
	if s.Attached {
		return "Attached to job " + s.ID
	}
	return "Submitted job " + s.ID
}

func describePlan(s wordmill.Summary) string {
	text := describeInput(s)
	if s.HasPipes {
		text += row("", "and the input from pipes, whose size is not known yet")
	}
	scratch := "about " + printable.Size(s.ScratchEstimate) + ", or less if the text is repetitive"
	return text + describeUnmatchable(s.UnmatchableStopwords) + describeTasks(s) + row("scratch", scratch) + row("output", describeOut(s))
}

func describeSuccess(j wordmill.Job, s wordmill.Summary) string {
	return summary.Outcome(s, j.CountDocuments) + " in " + cli.Seconds(s.Took) + "\n" +
		describeInput(s) + describeUnmatchable(s.UnmatchableStopwords) + describeCounters(s) + describeTasks(s) +
		row("output", describeOut(s)+describeWritten(j, s)) + describeReport(j)
}

func describeReport(j wordmill.Job) string {
	if j.Report == "" {
		return ""
	}
	return row("report", j.Report)
}

func describeOut(s wordmill.Summary) string { return cmp.Or(s.Out, "standard output") }

// describeWritten says what the output holds, unless that is every word in byte order.
func describeWritten(j wordmill.Job, s wordmill.Summary) string {
	ranked := s.RankTasks > 0
	if !ranked && j.MinCount == 0 {
		return ""
	}
	text := ", " + printable.Count(s.Written, s.Noun)
	if ranked {
		text += " by count"
	}
	if ranked && s.Grouped {
		text += " within each group"
	}
	switch {
	case j.MinCount > 1 && j.CountDocuments:
		text += ", each in at least " + printable.Count(j.MinCount, "document")
	case j.MinCount > 1:
		text += ", each seen at least " + printable.Count(j.MinCount, "time")
	}
	return text
}

func describeTasks(s wordmill.Summary) string {
	text := printable.Commas(s.MapTasks) + " map"
	if s.SketchTasks > 0 {
		text = printable.Commas(s.SketchTasks) + " sketch, " + text
	}
	if s.MergeTasks > 0 {
		text += ", " + printable.Commas(s.MergeTasks) + " merge"
	}
	text += ", " + printable.Commas(s.Reducers) + " reduce"
	if s.RankTasks > 0 {
		text += ", " + printable.Commas(s.RankTasks) + " rank"
	}
	return row("tasks", text)
}

func describeCounters(s wordmill.Summary) (text string) {
	label := "counters"
	for _, counter := range s.MapperCounters {
		text, label = text+row(label, cli.DescribeCounter(counter)), ""
	}
	if s.MapperCountersDropped {
		text += row("", cli.MoreCounters)
	}
	return text
}

func row(label, text string) string { return fmt.Sprintf("  %-8s %s\n", label, printable.Text(text)) }
