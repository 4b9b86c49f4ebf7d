package wordmill

import (
	"cmp"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
)

// Summary describes a job. Its JSON names are those of submit --json.
type Summary struct {
	// ID is empty if the job was never submitted.
	ID    string `json:"id"`
	Name  string `json:"name,omitempty"`
	Key   string `json:"key,omitempty"`
	State State  `json:"state"`
	// Error is the first cause of a failure, or the reason for cancelling.
	Error string `json:"error,omitempty"`
	// Out is the absolute path or the S3 location of the result. It is empty for a Writer.
	Out string `json:"out"`
	// Attached says that an earlier job with the same Key did the counting.
	Attached bool `json:"-"`

	// Files and InputBytes measure the input as it is stored, before it is decompressed.
	Files      int64 `json:"files"`
	InputBytes int64 `json:"input_bytes"`
	// Documents is the number of records and text files that were counted, or of lines with LinesInput.
	// It is zero for a sum of earlier results, and for a job that the first release queued.
	Documents int64 `json:"documents"`
	// Members are the files that were read from archives. SkippedMembers had hidden
	// names or only described a dataset, and FirstSkippedMember names one of them.
	Members            int64  `json:"members,omitempty"`
	SkippedMembers     int64  `json:"skipped_members,omitempty"`
	FirstSkippedMember string `json:"first_skipped_member,omitempty"`
	// Records were counted. SkippedRecords did not have the field, and BadRecords were malformed.
	Records        int64 `json:"records"`
	SkippedRecords int64 `json:"skipped_records"`
	BadRecords     int64 `json:"bad_records"`

	// Noun names what was counted, such as "word", "3-gram", "phrase", "match" or "line".
	Noun string `json:"noun"`
	// Words is the sum of all counts, and Distinct is the number of different words.
	Words    uint64 `json:"words"`
	Distinct uint64 `json:"distinct,omitempty"`
	// Pruned says that the job left out the n-grams that were too rare for Top or MinCount
	// without counting them. Distinct is then unknown, and is zero. Words and the result are still exact.
	Pruned bool `json:"pruned,omitempty"`
	// Written is the number of lines in the result, after MinCount and Top.
	Written     uint64 `json:"written"`
	Parts       int    `json:"parts"`
	OutputBytes int64  `json:"output_bytes"`

	// UnexpectedWords says that the job had ExpectNone, and found something.
	UnexpectedWords bool `json:"unexpected_words,omitempty"`
	// MapperCounters are the sums of what a Mapper reported, in order of group and name.
	// Only the first 120 are kept, and MapperCountersDropped says that there were more.
	MapperCounters        []MapperCounter `json:"mapper_counters,omitempty"`
	MapperCountersDropped bool            `json:"mapper_counters_dropped,omitempty"`

	MapTasks int `json:"map_tasks"`
	// MergeTasks is zero unless the job has so many map tasks that their results are merged in groups first.
	MergeTasks int `json:"merge_tasks"`
	Reducers   int `json:"reducers"`
	RankTasks  int `json:"rank_tasks"`
	// ShuffleBytes is what the tasks of each phase passed to the next.
	ShuffleBytes int64 `json:"shuffle_bytes"`
	// ScratchEstimate is a generous guess at the bytes of working data. Only Plan sets it.
	ScratchEstimate int64 `json:"scratch_estimate,omitempty"`
	// Took is how long the call took or, from the methods of Cluster, how long the job did.
	Took time.Duration `json:"-"`

	// The rest is known only to the call that listed the input, and not to the methods of Cluster.

	// SkippedNames is the number of hidden names and special files that were not read.
	SkippedNames int64 `json:"skipped_names"`
	// FirstSkipped holds the first few of those names.
	FirstSkipped []string `json:"-"`
	// PassedOver is the number of files that only describe a dataset, such as its README.md,
	// and were not read. FirstPassedOver holds the first few of their names.
	PassedOver      int64    `json:"passed_over,omitempty"`
	FirstPassedOver []string `json:"passed_over_names,omitempty"`
	// HasPipes says that some input is a pipe or a Reader, whose size Plan cannot know.
	HasPipes bool `json:"-"`
	// UnmatchableStopwords are the stop words that the tokenizer can never make, such as phrases.
	UnmatchableStopwords []string `json:"unmatchable_stop_words,omitempty"`
}

// MapperCounter is the sum of a mapper's lines "reporter:counter:GROUP,NAME,AMOUNT".
type MapperCounter struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// State is a step in a job's life.
type State string

// The states of a job. Planned is only ever returned by [Plan].
const (
	Planned    State = "planned"
	Submitting State = "submitting"
	Running    State = "running"
	Committing State = "committing" // it is publishing its result, and can no longer be cancelled
	Succeeded  State = "succeeded"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// with returns the summary with all that a job's status says filled in.
func (s Summary) with(status job.Status) Summary {
	spec, c := status.Spec, status.Counters
	s.ID, s.Name, s.Key, s.Out = string(spec.ID), spec.Name, spec.Key, string(spec.Out)
	s.State, s.Error = State(status.State), status.Error
	s.Files, s.InputBytes, s.Noun = spec.Files, spec.InputBytes, spec.Noun()
	s.Members, s.SkippedMembers, s.FirstSkippedMember = c.Members, c.SkippedMembers, string(c.FirstSkippedMember)
	s.Documents, s.Records, s.SkippedRecords, s.BadRecords = c.Documents, c.Records, c.SkippedRecords, c.BadRecords
	s.Words, s.Distinct, s.Written, s.Parts, s.OutputBytes = c.Words, c.Distinct, c.Written, spec.Parts(), c.OutputBytes
	s.Pruned = spec.Prunes()
	s.MapTasks, s.MergeTasks, s.Reducers, s.RankTasks = spec.MapTasks, spec.MergeTasks, spec.Reducers, spec.Tasks(job.Rank)
	s.ShuffleBytes, s.UnexpectedWords = c.ShuffleBytes, status.FoundUnexpected()
	s.MapperCounters, s.MapperCountersDropped = nil, c.TooManyReported
	for _, counter := range c.Reported {
		s.MapperCounters = append(s.MapperCounters, MapperCounter(counter))
	}
	if !status.Created.IsZero() {
		s.Took = cmp.Or(status.Ended, time.Now()).Sub(status.Created)
	}
	return s
}

// summarizePlan fills in what no status holds.
func summarizePlan(request client.Request, plan *client.Plan) (s Summary, err error) {
	s.SkippedNames, s.FirstSkipped, s.HasPipes = plan.Skipped, plan.FirstSkipped, plan.HasPipes()
	s.PassedOver, s.FirstPassedOver = plan.PassedOver, plan.FirstPassedOver
	s.UnmatchableStopwords, err = request.UnmatchableStopWords()
	return s, err
}
