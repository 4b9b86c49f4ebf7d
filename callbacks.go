package wordmill

import (
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/setup"
)

// Callbacks tell the caller how a job is going. Each may be nil. They are called
// one at a time, from other goroutines, and never after the function that took
// them has returned. They should return quickly, since the job may wait for them.
type Callbacks struct {
	// OnStart is called once the job is queued and has an ID.
	OnStart func(Summary)
	// OnProgress is called about five times a second, so a very short job may never call it.
	OnProgress func(Progress)
	// OnOutage is called while the job waits for a service, which is "NATS" or
	// "the store". When the service answers again, it is called with a nil cause.
	OnOutage func(service string, cause error)
}

// Phase is one of the steps that a job goes through.
type Phase string

// The phases, in order.
const (
	Upload Phase = "upload" // copying input to where the workers can read it, if they cannot already
	Sketch Phase = "sketch" // this and the next two only in a job that leaves out rare n-grams before it counts
	Sum    Phase = "sum"
	Filter Phase = "filter"
	Map    Phase = "map"
	Merge  Phase = "merge" // only in a job with many map tasks
	Reduce Phase = "reduce"
	Rank   Phase = "rank" // only for a result that is sorted by count
)

// Progress is how far the current phase of a job has come. It is an estimate for people.
type Progress struct {
	Phase Phase
	// Percent is from 0 to 100.
	Percent int
	// Bytes of the phase's input are done, out of TotalBytes. TotalBytes is zero while it is unknown.
	Bytes, TotalBytes int64
	// Tasks are done, out of TotalTasks. An upload has no tasks.
	Tasks, TotalTasks int
	// Holdup says why the job is waiting, such as for a worker. It is usually empty.
	Holdup string
}

// notifier keeps the promises of Callbacks.
type notifier struct {
	mu        sync.Mutex
	callbacks Callbacks
}

func (n *notifier) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.callbacks = Callbacks{}
}

func (n *notifier) start(s Summary) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.callbacks.OnStart != nil {
		n.callbacks.OnStart(s)
	}
}

func (n *notifier) progress(p client.Progress) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.callbacks.OnProgress != nil {
		n.callbacks.OnProgress(Progress{
			Phase: Phase(p.Name), Percent: p.Percent, Bytes: p.Done, TotalBytes: p.Total,
			Tasks: p.Committed, TotalTasks: p.Tasks, Holdup: p.Holdup,
		})
	}
}

// upload returns a function that takes the bytes uploaded so far, and reports them now and then.
func (n *notifier) upload(total int64) func(done int64) {
	var reported time.Time
	return func(done int64) {
		if reported.IsZero() {
			reported = time.Now()
		} else if time.Since(reported) > client.ProgressInterval {
			reported = time.Now()
			percent := int(min(100, 100*done/max(total, 1)))
			n.progress(client.Progress{Phase: progress.Phase{Name: job.Phase(Upload), Percent: percent, Done: done, Total: total}})
		}
	}
}

func (n *notifier) outage(service string) *setup.Outage {
	return &setup.Outage{Tell: func(cause error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.callbacks.OnOutage != nil {
			n.callbacks.OnOutage(service, cause)
		}
	}}
}
