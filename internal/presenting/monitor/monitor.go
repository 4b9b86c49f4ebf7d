// Package monitor puts together what people are shown of a cluster: its jobs,
// backlog and workers, and what became of each attempt at a job's tasks.
//
// It only reads, and only from NATS. A Monitor remembers what it has read, so a
// second look costs no more than what has changed. Text in a view is as users
// wrote it: whoever shows it must escape it.
package monitor

import (
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

// requestsAtOnce hides the round trips when many jobs are running.
const requestsAtOnce = 16

// Monitor looks at one cluster. It is safe for concurrent use.
type Monitor struct {
	queue       *queue.Queue
	stopHearing func()

	reports   listener
	catalog   catalog
	histories histories
	roll      roll
}

// New starts listening to the workers.
func New(q *queue.Queue) (m *Monitor, err error) {
	m = &Monitor{queue: q, reports: listener{silence: q.Timing().ReportExpiry(), warmUp: q.Timing().ReportWait(), shown: map[job.ID]shownJob{}}}
	m.reports.restart()
	m.stopHearing, err = q.HearAllReports(m.reports.hear)
	return m, err
}

// Close stops listening. The queue stays open.
func (m *Monitor) Close() { m.stopHearing() }

// Connected reports whether there is a link to NATS at the moment.
func (m *Monitor) Connected() bool { return m.queue.Connected() }

// Reset forgets what has been read. Call it after an outage, since reports were
// missed and NATS may have come back with different data.
func (m *Monitor) Reset() {
	m.reports.restart()
	m.catalog.forget()
	m.histories.forget()
}
