package monitor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

// catalogLife is how long a job that has expired may stay listed, since only
// reading all statuses again shows that one is gone.
const catalogLife = time.Minute

// Query picks jobs. Its zero value picks all.
type Query struct {
	States []job.State
	// Text is to be found, in any case, in the ID, name, key, inputs, output or cause of failure.
	Text string
	// Skip and Limit cut a page from the matches. A Limit of zero is none.
	Skip, Limit int
}

func (q Query) matches(status job.Status) bool {
	if len(q.States) > 0 && !slices.Contains(q.States, status.State) {
		return false
	}
	spec := status.Spec
	return q.Text == "" || slices.ContainsFunc(
		append([]string{string(spec.ID), spec.Name, spec.Key, spec.Destination(), status.Error}, spec.AllSources()...),
		func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(q.Text)) })
}

// List gives a page of jobs, and the number on all pages. Those that have not
// ended come first. Within both groups, the newest come first.
func (m *Monitor) List(ctx context.Context, query Query) (jobs []Job, matches int, err error) {
	statuses, err := m.catalog.read(ctx, m.queue)
	if err != nil {
		return nil, 0, err
	}
	statuses = slices.DeleteFunc(statuses, func(status job.Status) bool { return !query.matches(status) })
	slices.SortFunc(statuses, listOrder)
	page := statuses[min(query.Skip, len(statuses)):]
	if query.Limit > 0 {
		page = page[:min(query.Limit, len(page))]
	}

	jobs = make([]Job, len(page))
	looked := make([]*Job, len(page))
	group, lookCtx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	cluster := m.clusterOnce(lookCtx)
	for i, status := range page {
		looked[i] = &jobs[i]
		group.Go(func() (err error) {
			jobs[i], _, err = m.look(lookCtx, status, cluster)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, 0, err
	}
	return jobs, len(statuses), m.markUnfetched(ctx, looked...)
}

func listOrder(a, b job.Status) int {
	switch {
	case a.State.Ended() == b.State.Ended():
		return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.Spec.ID, a.Spec.ID))
	case a.State.Ended():
		return 1
	default:
		return -1
	}
}

// catalog holds every job's status.
type catalog struct {
	mu       sync.Mutex
	begun    time.Time
	revision uint64
	statuses map[job.ID]job.Status
}

func (c *catalog) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.begun = time.Time{}
}

func (c *catalog) read(ctx context.Context, q *queue.Queue) ([]job.Status, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.begun) > catalogLife {
		c.begun, c.revision, c.statuses = time.Now(), 0, map[job.ID]job.Status{}
	}
	records, err := q.GatherStatuses(ctx, c.revision)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		c.statuses[record.Value.Spec.ID], c.revision = record.Value, record.Revision
	}
	return slices.Collect(maps.Values(c.statuses)), nil
}
