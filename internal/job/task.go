package job

import (
	"fmt"
	"time"
)

// Kind is a kind of worker.
type Kind string

// The kinds of worker.
const (
	MapWorker    Kind = "map"
	ReduceWorker Kind = "reduce"
)

// Extent is a range of bytes in a blob.
type Extent struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
}

// Task is a message on the queue: a split to count, or some runs that are ready to be merged.
type Task struct {
	Job    ID    `json:"job"`
	Phase  Phase `json:"phase"`
	Number int   `json:"number"`
	// Input is a map or sketch task's split in the plan, or any other task's row in the index of its phase.
	Input Extent `json:"input"`
}

// Name tells a task from the others of its job, as in "map-7".
func (t Task) Name() string { return fmt.Sprintf("%s-%d", t.Phase, t.Number) }

// Has reports whether the task is one of the job's.
func (s Spec) Has(task Task) bool {
	return task.Job == s.ID && 0 <= task.Number && task.Number < s.Tasks(task.Phase)
}

// Attempt is a random number that identifies one try at a task.
type Attempt uint64

// Commit is the result of a task's winning attempt.
type Commit struct {
	Number   int      `json:"number"`
	Attempt  Attempt  `json:"attempt"`
	Counters Counters `json:"counters"`
	// Edition is that of the worker, if it is later than the job's.
	Edition Edition `json:"edition,omitempty"`
	// Sections locates the partitions in the attempt's run, if it wrote one. See package index.
	Sections []byte `json:"sections,omitempty"`
	// Split is a sketch task's input, which becomes that of a map task. Complete says
	// that its sketch holds the exact count of every word, so that the map task need not read the split.
	Split    Extent `json:"split,omitzero"`
	Complete bool   `json:"complete,omitempty"`
	// Top holds the commonest words of a partition.
	Top []WordCount `json:"top,omitempty"`
	// TallyBytes is the size of a reducer's file at Spec.Tally.
	TallyBytes int64 `json:"tally_bytes,omitempty"`
	// Staged holds the output files that the attempt wrote.
	Staged []Handle `json:"staged,omitempty"`
	// Took and InputBytes let the other tasks of the phase tell whether they lag.
	Took       time.Duration `json:"took,omitempty"`
	InputBytes int64         `json:"input_bytes,omitempty"`
}

// Report says how far a worker has come with a task. Reports are only shown:
// they may be lost, and nothing is decided by them.
type Report struct {
	Task   Task   `json:"task"`
	Worker string `json:"worker"`
	// Done and Total are bytes of the task's input.
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
	// Committing is set from just before the attempt offers its commit, and Committed once it has won.
	Committing bool `json:"committing,omitempty"`
	Committed  bool `json:"committed,omitempty"`
	// Outage says why the worker cannot reach the store, while it cannot.
	Outage string `json:"outage,omitempty"`
}
