package job

import (
	"cmp"
	"strings"
	"time"
)

// Retention is how long an ended job's status, and a result that nobody fetched, are kept.
const Retention = 7 * 24 * time.Hour

// Status is the one record that says what became of a job.
type Status struct {
	Spec  Spec  `json:"spec"`
	State State `json:"state"`
	// Error is the first cause of failure, or the reason for cancelling.
	Error string `json:"error,omitempty"`
	// OutTaken says that the job failed because a writer outside this cluster got to OUT first.
	OutTaken bool      `json:"out_taken,omitempty"`
	Created  time.Time `json:"created"`
	Ended    time.Time `json:"ended,omitzero"`
	// Owner identifies the submit that made the job, or that attached to it last.
	// Only that submit cancels the job when it is interrupted.
	Owner string `json:"owner,omitempty"`
	// AdoptedBy is set once workers of a later edition than the spec's have taken the job over. Older workers then leave it alone.
	AdoptedBy Edition `json:"adopted_by,omitempty"`

	// The rest is set when the job starts committing.
	Counters Counters    `json:"counters,omitzero"`
	Top      []WordCount `json:"top,omitempty"`
	// Marker tells this job's _SUCCESS from that of a later job with the same OUT.
	Marker Handle `json:"marker,omitzero"`
	// Manifest is the one upload of the manifest that may be published, however many attempts have staged one.
	Manifest Handle `json:"manifest,omitzero"`
	// Remover identifies the one process that may delete from the earlier result in
	// OUT at present. OldRemoved is set once that work is done.
	Remover    string `json:"remover,omitempty"`
	OldRemoved bool   `json:"old_removed,omitempty"`
}

// Took is the time from submission to the end, or to now.
func (s Status) Took() time.Duration {
	if s.Created.IsZero() {
		return 0
	}
	return max(0, cmp.Or(s.Ended, time.Now()).Sub(s.Created))
}

// QuotedLine starts a further line of a message, such as one of a mapper's traceback. Any other
// line break in a message comes from a user's text, such as a file's name, and is shown as an escape.
const QuotedLine = "\n    "

// FoundUnexpected reports whether a job that expected no words has succeeded with some in its result.
// Rows with a count of 0 are not words that were found, and nor are words that MinCount left out.
func (s Status) FoundUnexpected() bool {
	return s.Spec.Writing.ExpectNone && s.State == Succeeded && s.Counters.Words > 0 && s.Counters.Written > 0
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
