package job

import (
	"strings"
	"time"
)

// Retention is how long an ended job's status, and a result that nobody fetched, are kept.
const Retention = 7 * 24 * time.Hour

// State is a step in a job's life. It only moves forward:
//
//	submitting ─▶ running ─▶ committing ─▶ succeeded
//	     └───────────┴─▶ cancelled  │
//	     └───────────┴─▶ failed ◀───┘
type State string

// The states of a job.
const (
	Submitting State = "submitting"
	Running    State = "running"
	Committing State = "committing"
	Succeeded  State = "succeeded"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Ended reports whether the state is final.
func (s State) Ended() bool { return s == Succeeded || s == Failed || s == Cancelled }

// Stoppable reports whether nothing has been published yet, so that the job can
// still end without a trace.
func (s State) Stoppable() bool { return s == Submitting || s == Running }

// Status is the one record that says what became of a job.
type Status struct {
	Spec  Spec  `json:"spec"`
	State State `json:"state"`
	// Error is the first cause of failure, or the reason for cancelling.
	Error string `json:"error,omitempty"`
	// OutTaken says that the job lost its OUT to a writer that NATS knows nothing of.
	OutTaken bool      `json:"out_taken,omitempty"`
	Created  time.Time `json:"created"`
	Ended    time.Time `json:"ended,omitzero"`
	// Owner stands for the submit that made the job, or that attached to it last.
	// No other cancels the job when it is interrupted.
	Owner string `json:"owner,omitempty"`

	// The rest is set when the job starts committing.
	Counters Counters    `json:"counters,omitzero"`
	Top      []WordCount `json:"top,omitempty"`
	// Marker tells this job's _SUCCESS from that of a later job with the same OUT.
	Marker Handle `json:"marker,omitzero"`
}

// Cause is an error's text, cut so that a record stays small whatever the error quotes.
func Cause(err error) string {
	const maxLength = 4096
	text := err.Error()
	if len(text) > maxLength {
		return strings.ToValidUTF8(text[:maxLength], "") + "…"
	}
	return text
}

// Counters are what tasks measure. A job's are the sums of its tasks'.
type Counters struct {
	ReadCounters
	Words        uint64 `json:"words,omitempty"`
	Distinct     uint64 `json:"distinct,omitempty"`
	Written      uint64 `json:"written,omitempty"`
	ShuffleBytes int64  `json:"shuffle_bytes,omitempty"`
	OutputBytes  int64  `json:"output_bytes,omitempty"`
}

// Add counts other in.
func (c *Counters) Add(other Counters) {
	c.ReadCounters.Add(other.ReadCounters)
	c.Words += other.Words
	c.Distinct += other.Distinct
	c.Written += other.Written
	c.ShuffleBytes += other.ShuffleBytes
	c.OutputBytes += other.OutputBytes
}
