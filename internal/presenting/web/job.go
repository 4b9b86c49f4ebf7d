package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/presenting/report"
)

// notesPerPage is the length of each list below the timeline.
const notesPerPage = 20

// notesParameter is the part of an address that says how many of the retries, backups and stragglers to skip.
const notesParameter = "notes"

// hasFinalHeader is how a page's script names a part that it has already, and that never changes.
const hasFinalHeader = "Wordmill-Has-Final"

type jobView struct {
	monitor.Detail
	Window     window
	Timeline   []lane
	Legend     []string
	Throughput throughput
	// Notes explains the retries, backups and stragglers. InView says in words what each bar of the timeline shows.
	Notes, InView noteList
	// Result is nil unless the job has succeeded and the browser lacks the element that ResultID names.
	Result   *report.Result
	ResultID string
}

// noteList is one page of a list of attempts.
type noteList struct {
	Rows  []note
	Pager pager
}

type note struct {
	// Key stays the same when the list changes around the note.
	Key                    string
	Kind, Task, Text, Zoom string
}

func jobPage(ctx context.Context, m *monitor.Monitor, r *http.Request) (page, error) {
	d, err := m.Detail(ctx, r.PathValue("id"))
	if err != nil {
		return page{}, err
	}
	v := newJobView(d, r.URL.Query())
	if d.State == job.Succeeded && r.Header.Get(hasFinalHeader) != v.ResultID {
		profile, err := m.Profile(ctx, d.Spec.ID)
		if err != nil {
			return page{}, err
		}
		v.Result = new(report.NewResult(d.Status, profile))
	}
	// Workers record the end of their last attempts a little after the job has ended.
	settled := d.State.Ended() && time.Since(d.Ended) > time.Minute
	return page{template: "job.html", Title: d.Spec.Title(), Settled: settled, Body: v}, nil
}

func newJobView(d monitor.Detail, query url.Values) jobView {
	v := jobView{Detail: d, ResultID: "result-" + string(d.Spec.ID)}
	if len(d.Attempts) == 0 {
		return v
	}
	v.Window = newWindow(d.Attempts, query.Get("from"), query.Get("to"))
	v.Window.notes = query.Get(notesParameter)
	v.Timeline, v.Legend, v.Throughput = timeline(d.Attempts, v.Window), legend(d.Attempts), newThroughput(d, v.Window)

	// A retry or a backup that lags is listed once, with both facts.
	stragglers := slices.DeleteFunc(d.Stragglers(), func(a monitor.Attempt) bool { return a.Try > 1 })
	v.Notes = v.list(slices.Concat(d.Retries(), d.Backups(), stragglers), newPager(query, notesParameter, "notes", notesPerPage), explainCause)
	inView := slices.DeleteFunc(slices.Clone(d.Attempts), func(a monitor.Attempt) bool { return !v.Window.shows(a) })
	v.InView = v.list(inView, newPager(query, "attempts", "attempts", notesPerPage), v.explainBar)
	return v
}

func (v jobView) list(attempts []monitor.Attempt, pages pager, explain func(monitor.Attempt) (kind, text string)) noteList {
	pages.Total = len(attempts)
	list := noteList{Pager: pages}
	for _, a := range attempts[pages.start():pages.Last()] {
		kind, text := explain(a)
		list.Rows = append(list.Rows, note{fmt.Sprint(a.Task.Name(), "-", a.Try), kind, a.Task.Name(), text, v.Window.around(a.Start, a.End)})
	}
	return list
}

func explainCause(a monitor.Attempt) (kind, text string) {
	slowness := fmt.Sprintf("%.1f times the median", a.Slowness)
	worker := a.Worker
	if a.Straggler() {
		worker += " (" + slowness + ")"
	}
	switch {
	case a.Retry():
		return "retry", fmt.Sprintf("Attempt %d, on %s, because %s", a.Try, worker, a.RetryCause)
	case a.Backup:
		return "backup", fmt.Sprintf("Started on %s because %s", worker, a.RetryCause)
	}
	return "straggler", fmt.Sprintf("%s on %s, %s", report.Duration(a.Took), a.Worker, slowness)
}

func (v jobView) explainBar(a monitor.Attempt) (kind, text string) {
	text = fmt.Sprintf("Attempt %d, on %s, from %s: %s", a.Try, a.Worker, report.Duration(a.Start.Sub(v.Window.origin)), stretch{Attempt: a}.outcome())
	return cmp.Or(notability(a), string(a.Task.Phase)), text
}
