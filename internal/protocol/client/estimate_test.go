package client

import (
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/planner"
)

func TestWhichJobsGetAMergePhase(t *testing.T) {
	const cluster, embedded = false, true
	for _, c := range []struct {
		embedded             bool
		maps, reducers, want int
	}{
		{cluster, 8, 1024, 0},
		{cluster, 64, 16, 0},
		{cluster, 64, 1024, 8},
		{cluster, 100, 1, 10},
		{cluster, 1000, 256, 16},
		{cluster, 93_000, 1024, 364},
		{embedded, 1000, 1, 0},
		{embedded, 1000, 256, 16},
	} {
		if got := mergeTasks(job.Spec{Embedded: c.embedded, MapTasks: c.maps, Reducers: c.reducers}); got != c.want {
			t.Errorf("%+v: got %d merge tasks", c, got)
		}
	}
}

func TestTheLaneFollowsTheWork(t *testing.T) {
	mapper := job.Counting{Mapper: "m"}
	for name, c := range map[string]struct {
		spec job.Spec
		work planner.Work
		want job.Lane
	}{
		"one line":               {job.Spec{MapTasks: 1}, 80, job.SmallLane},
		"a gigabyte":             {job.Spec{MapTasks: 8}, 1e9, job.BulkLane},
		"many tiny splits":       {job.Spec{MapTasks: 1000}, 1000, job.BulkLane},
		"a mapper on one line":   {job.Spec{MapTasks: 1, Counting: mapper}, 5000, job.SmallLane},
		"a mapper on many lines": {job.Spec{MapTasks: 8, Counting: mapper}, 50_000, job.BulkLane},
	} {
		if got := chooseLane(c.spec, c.work); got != c.want {
			t.Errorf("%s: got the %s lane", name, got)
		}
	}
}

func TestOnlyMapWorkersThatTakeTasksHaveSlots(t *testing.T) {
	maps := []job.Kind{job.MapWorker}
	if got := mapSlots([]job.Presence{
		{Kinds: maps, Concurrency: 1},
		{Kinds: maps, Concurrency: 2, Tasks: []job.Task{{}}},
		{Kinds: maps, Concurrency: 4, Draining: true},
		{Kinds: maps, Concurrency: 8, Unready: "the disk is full"},
		{Kinds: []job.Kind{job.ReduceWorker}, Concurrency: 16},
	}); got != 3 {
		t.Errorf("got %d slots", got)
	}
}
