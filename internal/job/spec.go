package job

import (
	"fmt"
	"strings"
	"time"
)

const (
	// MaxReducers bounds the sections of a run, all of which one commit lists.
	MaxReducers = 1024
	// MaxMapTasks bounds the ledger, and the task messages that NATS holds at once.
	MaxMapTasks = 1_000_000
)

// Spec is everything that a worker needs to know of a job.
type Spec struct {
	ID   ID     `json:"id"`
	Name string `json:"name,omitempty"`
	// Key is the user's name for this very count, and Fingerprint a digest of
	// all that decides its result.
	Key         string `json:"key,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Inputs are the first inputs as typed, for people to read, and MoreInputs counts the others.
	Inputs     []string `json:"inputs,omitempty"`
	MoreInputs int      `json:"more_inputs,omitempty"`
	// Benchmark says where the items of Counting.Overlap came from, also for people to read.
	Benchmark string `json:"benchmark,omitempty"`

	// Edition is that of the release that submitted the job.
	Edition  Edition    `json:"rules,omitempty"`
	Reading  Reading    `json:"reading"`
	Filter   PathFilter `json:"members,omitzero"`
	Counting Counting   `json:"counting"`
	Writing  Writing    `json:"writing"`

	// Embedded says that the job's queue and its only worker are inside its submit, with a local folder as scratch.
	Embedded bool `json:"embedded,omitempty"`
	// Scratch is shared by all jobs; each keeps to folders named by its ID.
	Scratch Location `json:"scratch"`
	// Out is where the workers publish: the user's OUT, or else Results.
	Out Location `json:"out"`
	// FetchTo is the local OUT to which submit copies Results. If it is empty,
	// submit prints them.
	FetchTo Location `json:"fetch_to,omitempty"`
	// Overwrite lets the job replace an earlier result in the user's OUT.
	Overwrite bool `json:"overwrite,omitempty"`
	// Unconditional says that the store of Out cannot refuse to replace an object,
	// so that a lock object must keep other jobs out while this one publishes.
	Unconditional bool `json:"unconditional,omitempty"`
	// Deadline is when the job fails unless it is committing. Zero means never.
	Deadline time.Time `json:"deadline,omitzero"`

	// The planner fills in the rest, before any task exists.
	Files      int64 `json:"files"`
	InputBytes int64 `json:"input_bytes"`
	MapTasks   int   `json:"map_tasks"`
	Reducers   int   `json:"reducers"`
	// FoundInFolders is like ReadCounters.FoundConsulted, for the files that were left out unread.
	FoundInFolders uint32 `json:"found_in_folders,omitempty"`
	// Summed is set only if the job sums results that describe themselves.
	Summed Summed `json:"summed,omitzero"`
	// MergeTasks is zero if the job has no merge phase.
	MergeTasks int  `json:"merge_tasks,omitempty"`
	Lane       Lane `json:"lane,omitempty"`
	// Sketch is set only if the job prunes.
	Sketch Sketching `json:"sketch,omitzero"`
	// ScratchEstimate is in bytes, and is only shown.
	ScratchEstimate int64 `json:"scratch_estimate,omitempty"`
}

// Lane says in which of a worker's two queues the tasks of a job wait.
type Lane string

const (
	// SmallLane is for jobs that are estimated to take under a second. Workers prefer it.
	SmallLane Lane = "small"
	// BulkLane is for all other jobs, which get equal shares of the slots.
	BulkLane Lane = "bulk"
)

// Work is the folder in scratch that is deleted when the job ends.
func (s Spec) Work() Location { return s.Scratch.Join("jobs", string(s.ID)) }

// Results is the folder in scratch for output that submit fetches.
func (s Spec) Results() Location { return s.Scratch.Join("results", string(s.ID)) }

// IsFetched reports whether the workers publish to Results, and not to the user's OUT.
func (s Spec) IsFetched() bool { return s.Out == s.Results() }

// Uploads is the blob of the inputs that workers could not open where they were.
func (s Spec) Uploads() Location { return s.Work().Join("uploads") }

// Attachment is where a small file that travels with the job is, by its digest.
func (s Spec) Attachment(digest string) Location { return s.Work().Join("attachments", digest) }

// Plan is the blob of the job's splits.
func (s Spec) Plan() Location { return s.Work().Join("plan") }

// Index is the blob that says where the sections are that a phase merges.
func (s Spec) Index(phase Phase) Location { return s.Work().Join("index", string(phase)) }

// Run is the blob that one attempt at a task writes.
func (s Spec) Run(attempt Attempt) Location {
	return s.Work().Join("runs", fmt.Sprintf("%016x", uint64(attempt)))
}

// Overdue reports whether the deadline has passed.
func (s Spec) Overdue() bool { return !s.Deadline.IsZero() && time.Now().After(s.Deadline) }

// IsScratchName reports whether a name below Scratch belongs to some job.
func IsScratchName(name string) bool {
	folder, rest, _ := strings.Cut(name, "/")
	id, _, _ := strings.Cut(rest, "/")
	return (folder == "jobs" || folder == "results") && ID(id).Valid()
}
