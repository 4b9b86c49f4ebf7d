package worker

import (
	"slices"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

// maxRecentTasks bounds what a worker remembers and tells others.
const maxRecentTasks = 64

// recentTasks remembers the last tasks that a worker could not do. Each of them
// also counts against its whole job for a while. It is safe for concurrent use.
type recentTasks struct {
	mu      sync.Mutex
	entries []recentTask
}

type recentTask struct {
	task     job.Task
	jobUntil time.Time
}

func (r *recentTasks) add(task job.Task, jobFor time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	others := slices.DeleteFunc(r.entries, func(e recentTask) bool { return e.task == task })
	r.entries = slices.Concat(others[max(0, len(others)+1-maxRecentTasks):], []recentTask{{task, time.Now().Add(jobFor)}})
}

// clearJobs makes the tasks count no longer against their jobs.
func (r *recentTasks) clearJobs() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.entries {
		r.entries[i].jobUntil = time.Time{}
	}
}

// list returns all the tasks, and the jobs that they still count against.
func (r *recentTasks) list() (tasks []job.Task, jobs []job.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		if tasks = append(tasks, e.task); time.Now().Before(e.jobUntil) && !slices.Contains(jobs, e.task.Job) {
			jobs = append(jobs, e.task.Job)
		}
	}
	return tasks, jobs
}
