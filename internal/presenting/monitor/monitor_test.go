package monitor

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func watch(t *testing.T, server *testenv.NATS) (*queue.Queue, *Monitor) {
	q, err := queue.Open(t.Context(), queue.Config{Access: queue.Access{URL: server.URL}})
	must(t, err)
	t.Cleanup(q.Close)
	m, err := New(q)
	must(t, err)
	t.Cleanup(m.Close)
	return q, m
}

func TestListingFollowsChanges(t *testing.T) {
	const jobs = 100
	q, m := watch(t, testenv.StartNATS(t))
	var ids []job.ID
	for i := range jobs {
		status := job.Status{Spec: job.Spec{ID: job.NewID(), Name: fmt.Sprint("Job", i), MapTasks: 1}, State: job.Failed, Created: second(i)}
		if i == 7 {
			status.State = job.Running
		}
		must(t, q.CreateStatus(t.Context(), status))
		ids = append(ids, status.Spec.ID)
	}
	want := func(query Query, wantMatches int, wantNames ...string) {
		t.Helper()
		page, matches, err := m.List(t.Context(), query)
		must(t, err)
		var names []string
		for _, j := range page {
			names = append(names, j.Spec.Title())
		}
		if matches != wantMatches || !slices.Equal(names, wantNames) {
			t.Errorf("%+v gives %q of %d, want %q of %d", query, names, matches, wantNames, wantMatches)
		}
	}
	want(Query{Limit: 3}, jobs, "Job7", "Job99", "Job98")
	want(Query{Text: "jOB4", Skip: 9, Limit: 5}, 11, "Job40", "Job4")
	want(Query{Skip: 2 * jobs}, jobs)

	_, err := lifecycle.System{Queue: q}.Cancel(t.Context(), ids[7], errors.New("enough"))
	must(t, err)
	want(Query{Limit: 1}, jobs, "Job99")
	want(Query{States: []job.State{job.Cancelled}}, 1, "Job7")
}

func TestHistoryIsReadWholeAndOnce(t *testing.T) {
	q, m := watch(t, testenv.StartNATS(t))
	id, other := job.NewID(), job.NewID()
	must(t, q.CreateStatus(t.Context(), job.Status{Spec: job.Spec{ID: id}, State: job.Succeeded}))
	recorded := 0
	for _, total := range []int{0, 1, 2, 34, 1500} {
		for ; recorded < total; recorded++ {
			for _, of := range []job.ID{id, other}[:1+recorded%2] {
				q.Record(job.Event{Task: job.Task{Job: of, Phase: job.Map, Number: recorded}, Attempt: job.Attempt(recorded), Outcome: job.Committed})
			}
		}
		var d Detail
		testenv.Eventually(t, "the last event is read", func() bool {
			var err error
			d, err = m.Detail(t.Context(), string(id))
			must(t, err)
			return total == 0 || slices.ContainsFunc(d.Attempts, func(a Attempt) bool { return a.Task.Number == total-1 })
		})
		if len(d.Attempts) != total || len(d.Retries()) > 0 {
			t.Fatalf("%d events give %d attempts, %d of them twice", total, len(d.Attempts), len(d.Retries()))
		}
	}
}

// The server dates the records, so the sweep is given less time in place of older jobs.
func TestAnEndedJobIsKeptForSevenDays(t *testing.T) {
	const week = 7 * 24 * time.Hour
	server := testenv.StartNATS(t)
	q, m := watch(t, server)
	scratch := job.Location(t.TempDir())
	ended := job.Spec{ID: job.NewID(), Key: "k", Scratch: scratch, Out: scratch.Join("out")}
	must(t, q.CreateStatus(t.Context(), job.Status{Spec: ended, State: job.Succeeded}))
	must(t, q.CreateStatus(t.Context(), job.Status{Spec: job.Spec{ID: job.NewID()}, State: job.Running}))
	_, err := q.PassKey(t.Context(), "k", "", ended.ID)
	must(t, err)

	for _, c := range []struct {
		retention time.Duration
		jobs      int
		err       error
	}{{week, 2, nil}, {time.Nanosecond, 1, queue.ErrNoJob}} {
		must(t, lifecycle.Sweep{System: lifecycle.System{Queue: q, Store: store.Folders{}}, Retention: c.retention}.Run(t.Context()))
		m.catalog.begun = m.catalog.begun.Add(-catalogLife)
		_, jobs, err := m.List(t.Context(), Query{})
		must(t, err)
		if _, err := m.Detail(t.Context(), "k"); jobs != c.jobs || !errors.Is(err, c.err) {
			t.Errorf("kept for %v, %d jobs are listed and the key gives %v", c.retention, jobs, err)
		}
	}

	conn, err := nats.Connect(server.URL)
	must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(t, err)
	history, err := js.Stream(t.Context(), queue.HistoryStream)
	must(t, err)
	if age := history.CachedInfo().Config.MaxAge; age != week || job.Retention != week {
		t.Errorf("history is kept for %v, and statuses for %v", age, job.Retention)
	}
}
