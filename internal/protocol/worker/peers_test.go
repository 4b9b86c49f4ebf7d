package worker

import (
	"slices"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

func mapTask(number int) job.Task { return job.Task{Job: "job", Phase: job.Map, Number: number} }

var (
	idlePeer = job.Presence{Concurrency: 100}
	busyPeer = job.Presence{}
)

func TestHowManyOfAHundredLaggingTasksGetABackup(t *testing.T) {
	behind, stalled := lag{cause: "far behind"}, lag{cause: "waiting", onStore: true}
	for name, c := range map[string]struct {
		verdict lag
		peers   []job.Presence
		want    int
	}{
		"no other worker":           {stalled, nil, 0},
		"no other ready worker":     {stalled, []job.Presence{{Draining: true, Concurrency: 100}}, 0},
		"the other worker lags too": {stalled, []job.Presence{{Concurrency: 100, Lagging: []job.LaggingTask{{}}}}, 0},
		"no idle slot":              {behind, []job.Presence{busyPeer}, 0},
		"two idle slots":            {behind, []job.Presence{{Concurrency: 2}}, 2},
		"stalled, and no idle slot": {stalled, []job.Presence{busyPeer}, minBackups},
		"a small fleet":             {behind, []job.Presence{idlePeer}, minBackups},
		"forty workers":             {behind, slices.Repeat([]job.Presence{idlePeer}, 39), 40 / workersPerBackup},
	} {
		var self job.Presence
		for number := range 100 {
			self.Lagging = append(self.Lagging, job.LaggingTask{Task: mapTask(number)})
		}
		// All ask at once, before any has seen another's backup.
		got := 0
		for _, lagging := range self.Lagging {
			if mayStartBackup(lagging.Task, c.verdict, self, c.peers) {
				got++
			}
		}
		if got != c.want {
			t.Errorf("%s: got %d backups, want %d", name, got, c.want)
		}
	}
}

func TestRunningBackupsCountAgainstTheBounds(t *testing.T) {
	mayStart := func(backedUp ...int) bool {
		var slow job.Presence
		for _, number := range backedUp {
			slow.Lagging = append(slow.Lagging, job.LaggingTask{Task: mapTask(number), HasBackup: true})
		}
		return mayStartBackup(mapTask(0), lag{cause: "far behind"}, job.Presence{}, []job.Presence{slow, idlePeer})
	}
	if !mayStart(1, 2, 3) || mayStart(1, 2, 3, 4) {
		t.Error("want a fourth backup for a job, and no fifth")
	}
	if !mayStart(0) || mayStart(0, 0) {
		t.Error("want a second backup for a task, and no third")
	}
}

func TestAFailedTaskIsPassedOnWhileSomeWorkerMaySucceed(t *testing.T) {
	var (
		failedAtTask = job.Presence{FailedTasks: []job.Task{mapTask(0)}}
		failedAtJob  = job.Presence{FailedTasks: []job.Task{mapTask(1)}, Avoids: []job.ID{"job"}}
		failedBefore = job.Presence{FailedTasks: []job.Task{mapTask(1)}}
	)
	for name, c := range map[string]struct {
		selfReady bool
		peers     []job.Presence
		want      bool
	}{
		"no other worker":                  {false, nil, false},
		"a busy worker":                    {true, []job.Presence{busyPeer}, true},
		"all others are unready or failed": {true, []job.Presence{{Unready: "no disk"}, failedAtTask, failedAtJob}, false},
		"another task failed long ago":     {true, []job.Presence{failedBefore}, true},
		"this worker is unready":           {false, []job.Presence{failedAtJob}, true},
		"much of a large fleet has failed": {true, append(slices.Repeat([]job.Presence{failedAtJob}, enoughFailedWorkers), idlePeer), false},
	} {
		if got := someoneElseMayRun(mapTask(0), c.selfReady, c.peers); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAWorkerRemembersOnlyItsLatestFailures(t *testing.T) {
	var failed recentTasks
	for number := range 2 * maxRecentTasks {
		failed.add(mapTask(number), time.Hour)
	}
	if tasks, jobs := failed.list(); len(tasks) != maxRecentTasks || tasks[0] != mapTask(maxRecentTasks) || len(jobs) != 1 {
		t.Errorf("got %v of %v", tasks, jobs)
	}
	failed.clearJobs()
	if tasks, jobs := failed.list(); len(tasks) != maxRecentTasks || len(jobs) != 0 {
		t.Errorf("after a recovery, got %v of %v", tasks, jobs)
	}
}
