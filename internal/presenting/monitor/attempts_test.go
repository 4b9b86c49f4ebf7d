package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
)

func second(n int) time.Time { return time.Unix(int64(1000+n), 0) }

func try(number int, worker string, outcome job.Outcome, start, end int) Attempt {
	return Attempt{
		Task: job.Task{Phase: job.Map, Number: number}, Worker: worker, Outcome: outcome,
		Start: second(start), End: second(end), Took: second(end).Sub(second(start)),
	}
}

func begun(start int) Attempt {
	return try(0, "a", job.Started, start, start)
}

func TestJudgingWhatTheEventsDoNotSay(t *testing.T) {
	reporting := func(worker string) (r progress.Reports) {
		r.Add(job.Report{Task: job.Task{Phase: job.Map}, Worker: worker}, second(0))
		return r
	}
	for name, c := range map[string]struct {
		attempts []Attempt
		evidence evidence
		want     string
	}{
		"heard from":     {[]Attempt{begun(0)}, evidence{reports: reporting("a")}, "started 20s"},
		"just started":   {[]Attempt{begun(19)}, evidence{}, "started 1s"},
		"silent":         {[]Attempt{begun(0)}, evidence{}, "lost 20s"},
		"silent to end":  {[]Attempt{begun(0)}, evidence{ended: second(5)}, "lost 5s"},
		"end unrecorded": {[]Attempt{begun(0)}, evidence{complete: map[job.Phase]bool{job.Map: true}}, "committed 0s"},
		"died": {
			[]Attempt{try(0, "b", job.Committed, 10, 11), begun(0)}, evidence{},
			"lost 10s, committed 1s worker a died or stopped sending heartbeats",
		},
		"back under its name": {
			[]Attempt{begun(0), begun(12)}, evidence{reports: reporting("a")},
			"lost 12s, started 8s worker a died or stopped sending heartbeats",
		},
		"handed back": {
			[]Attempt{try(0, "a", job.HandedBack, 0, 2), try(0, "b", job.Committed, 2, 5)}, evidence{},
			"handed-back 2s, committed 3s worker a was stopped, and handed the task back",
		},
		"duplicate attempts": {
			[]Attempt{begun(0), try(0, "b", job.Committed, 10, 11)}, evidence{reports: reporting("a")},
			"started 20s, committed 1s worker a sent no heartbeat in time, so a duplicate attempt was started",
		},
	} {
		c.evidence.now, c.evidence.silence = second(20), 2*time.Second
		inferOutcomes(c.attempts, c.evidence)
		var got []string
		for _, a := range c.attempts {
			got = append(got, strings.TrimSpace(fmt.Sprint(a.Outcome, " ", a.Took, " ", a.RetryCause)))
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAStragglerIsSlowBothInProportionAndOutright(t *testing.T) {
	for _, c := range []struct{ milliseconds, want []int }{
		{[]int{4000, 4000, 4000, 11900, 12000}, []int{4}},
		{[]int{10, 10, 10, 900, 1010}, []int{4}},
		{[]int{1000, 1000, 1000, 3000, 9000}, []int{4, 3}},
		{[]int{1000, 9000}, nil},
	} {
		var d Detail
		for number, ms := range c.milliseconds {
			d.Attempts = append(d.Attempts, try(number, "a", job.Committed, 0, 0))
			d.Attempts[number].Took = time.Duration(ms) * time.Millisecond
		}
		inferOutcomes(d.Attempts, evidence{})
		var got []int
		for _, a := range d.Stragglers() {
			got = append(got, a.Task.Number)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("among %v the stragglers are %v, want %v", c.milliseconds, got, c.want)
		}
	}
}

func TestThroughputCountsOnlyWorkThatIsKept(t *testing.T) {
	d := Detail{Attempts: []Attempt{try(0, "a", job.Committed, 0, 4), try(1, "b", job.HandedBack, 0, 2), try(1, "c", job.Committed, 3, 5)}}
	for i := range d.Attempts {
		d.Attempts[i].Bytes = 400
	}
	if got, want := d.Throughput(job.Map, second(0), second(8), 4), []float64{100, 200, 100, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := d.Throughput(job.Map, second(2), second(4), 2), []float64{100, 300}; !slices.Equal(got, want) {
		t.Errorf("zoomed in, got %v, want %v", got, want)
	}
	inferOutcomes(d.Attempts, evidence{})
	phase := Phase{Phase: progress.Phase{Name: job.Map, Committed: 3}}
	if d.measure(&phase); phase.Rate != 160 || !d.Partial {
		t.Errorf("the rate is %d and partial is %v, want 160 and true", phase.Rate, d.Partial)
	}
}
