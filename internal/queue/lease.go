package queue

import "time"

// DefaultLease is the lease that every deployment uses. A shorter one would
// restart a dead worker's task sooner, but would start more duplicate attempts.
const DefaultLease = 10 * time.Second

// Lease is how long a task stays with a worker that has stopped sending
// heartbeats. The other intervals of the protocol are fixed fractions of it, so
// that a test can speed them all up together. Each comment gives the default.
type Lease time.Duration

// Duration is the lease itself: 10 s.
func (l Lease) Duration() time.Duration { return time.Duration(l) }

// Heartbeat is how often a running attempt renews its lease and its crash record: 2 s.
// Several heartbeats in a row can be lost before the attempt is taken for dead.
func (l Lease) Heartbeat() time.Duration { return l.Duration() / 5 }

// SubmitHeartbeat is how often submit rewrites the status of a job that it is still queueing: 1 s.
func (l Lease) SubmitHeartbeat() time.Duration { return l.Duration() / 10 }

// LivenessCheck is how often a process reads a record to see whether its writer
// still sends heartbeats: 1 s. The reader counts its checks and does not measure
// time, so that an outage of NATS is not mistaken for the writer's death.
func (l Lease) LivenessCheck() time.Duration { return l.Duration() / 10 }

// ReportInterval is how often a running attempt reports its progress: 250 ms.
func (l Lease) ReportInterval() time.Duration { return l.Duration() / 40 }

// ReportWait is how long a new listener needs to hear from every running attempt: 625 ms.
func (l Lease) ReportWait() time.Duration { return l.Duration() / 16 }

// ReportExpiry is how long an attempt may go without a report before it is shown as lost: 2.5 s.
func (l Lease) ReportExpiry() time.Duration { return l.Duration() / 4 }

// StatusPoll is how often a watcher reads a job's status, in case it missed the notice of a change: 2 s.
func (l Lease) StatusPoll() time.Duration { return l.Duration() / 5 }

// PostponeDelay is how long a task that this worker cannot run waits before it is delivered again: 10 s.
func (l Lease) PostponeDelay() time.Duration { return l.Duration() }

// HandOverDelay is how long a task that one worker has passed on waits before it is delivered again: 250 ms.
func (l Lease) HandOverDelay() time.Duration { return l.Duration() / 40 }

// FailedJobRetry is how long a worker leaves a job to the others after it has failed at that job: 1 min.
func (l Lease) FailedJobRetry() time.Duration { return 6 * l.Duration() }

// ShutdownGrace is how long a worker's last requests for a task may go on after the worker is told to stop: 2 s.
func (l Lease) ShutdownGrace() time.Duration { return l.Duration() / 5 }

// CleanupTimeout is how long a command spends on ending a job before it leaves the rest to the workers: 10 s.
// A shorter lease does not shorten it, because that does not make the servers faster.
func (l Lease) CleanupTimeout() time.Duration { return max(l.Duration(), DefaultLease) }

// SweepInterval is the time between two sweeps, and from the end of a job to its second clean-up: 1 min.
func (l Lease) SweepInterval() time.Duration { return 6 * l.Duration() }

// RequestTimeout is how long the first try of a request waits for its reply: 3.3 s.
// It is at least a second, because a short lease does not make the server faster.
func (l Lease) RequestTimeout() time.Duration { return max(l.Duration()/3, time.Second) }

// promptAnswer is the time in which a healthy server answers a new connection: 1 s.
func (l Lease) promptAnswer() time.Duration { return l.Duration() / 10 }

// maxRetryDelay is the longest pause between two tries of a request: 1 s.
func (l Lease) maxRetryDelay() time.Duration { return l.Duration() / 10 }

// reconnectDelay is the pause before another try to reach a server: 250 ms.
func (l Lease) reconnectDelay() time.Duration { return l.Duration() / 40 }

// pingInterval is how often the connection is tested, so that a dead link is noticed within a lease: 2.5 s.
func (l Lease) pingInterval() time.Duration { return l.Duration() / 4 }

// pullTimeout is how long a request for a task stays open on an empty lane: 2.5 s.
func (l Lease) pullTimeout() time.Duration { return l.Duration() / 4 }

// shareCheck is how often a worker looks whether a job is still alone in a bulk lane: 250 ms.
func (l Lease) shareCheck() time.Duration { return l.Duration() / 40 }

// rightsCheck is how often a worker that was denied the right to share its slots tries again: 1 min.
func (l Lease) rightsCheck() time.Duration { return 6 * l.Duration() }

// roomCheck is how often submit asks again for a stream or for storage that other jobs hold: 500 ms.
func (l Lease) roomCheck() time.Duration { return l.Duration() / 20 }

// ledgerCheck is how often a process looks again for a ledger that should exist: 200 ms.
func (l Lease) ledgerCheck() time.Duration { return l.Duration() / 50 }
