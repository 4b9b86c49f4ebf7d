package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/monitor"
)

const jobsPerPage = 25

type overview struct {
	monitor.Cluster
	Jobs    []monitor.Job
	Matches int
	Search  string
	// First and Last number the jobs on this page, from 1.
	First, Last int
	// Newer and Older link to the pages beside it, if there are any.
	Newer, Older string
}

func overviewPage(ctx context.Context, m *monitor.Monitor, r *http.Request) (page, error) {
	o := overview{Search: strings.TrimSpace(r.FormValue("q"))}
	skip, _ := strconv.Atoi(r.FormValue("skip"))
	skip = max(skip, 0)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		o.Cluster, err = m.Cluster(ctx)
		return err
	})
	group.Go(func() (err error) {
		o.Jobs, o.Matches, err = m.List(ctx, monitor.Query{Text: o.Search, Skip: skip, Limit: jobsPerPage})
		return err
	})
	if err := group.Wait(); err != nil {
		return page{}, err
	}

	link := func(skip int) string {
		return "/?" + url.Values{"q": {o.Search}, "skip": {strconv.Itoa(skip)}}.Encode()
	}
	skip = min(skip, o.Matches)
	if o.First, o.Last = skip+1, skip+len(o.Jobs); o.Last < o.Matches {
		o.Older = link(o.Last)
	}
	if skip > 0 {
		o.Newer = link(max(0, skip-jobsPerPage))
	}
	return page{template: "overview.html", Title: "Jobs", Body: o}, nil
}
