package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
)

const jobsPerPage = 25

// stateFilters are the choices above the list of jobs. The first is the default.
var stateFilters = []stateFilter{
	{Label: "All"},
	{Label: "Running", Name: "running", states: []job.State{job.Submitting, job.Running, job.Committing}},
	{Label: "Succeeded", Name: "succeeded", states: []job.State{job.Succeeded}},
	{Label: "Failed", Name: "failed", states: []job.State{job.Failed}},
	{Label: "Cancelled", Name: "cancelled", states: []job.State{job.Cancelled}},
}

type stateFilter struct {
	Label, Name string
	Chosen      bool
	states      []job.State
}

type overview struct {
	monitor.Cluster
	Jobs  []monitor.Job
	Pager pager
	// Search and State are what the list is narrowed to, and are empty if it is not.
	Search, State string
	Filters       []stateFilter
}

func overviewPage(ctx context.Context, m *monitor.Monitor, r *http.Request) (page, error) {
	o := overview{Search: strings.TrimSpace(r.FormValue("q")), Filters: slices.Clone(stateFilters)}
	filter := &o.Filters[max(0, slices.IndexFunc(o.Filters, func(f stateFilter) bool { return f.Name == r.FormValue("state") }))]
	filter.Chosen, o.State = true, filter.Name
	o.Pager = newPager(r.URL.Query(), "skip", "jobs", jobsPerPage)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		o.Cluster, err = m.Cluster(ctx)
		return err
	})
	group.Go(func() (err error) {
		o.Jobs, o.Pager.Total, err = m.List(ctx, monitor.Query{States: filter.states, Text: o.Search, Skip: o.Pager.skip, Limit: jobsPerPage})
		return err
	})
	err := group.Wait()
	return page{template: "overview.html", Title: "Jobs", Body: o}, err
}
