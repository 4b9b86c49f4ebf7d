// Package summary describes a job in the terms that the library, --json, the dashboard and reports share.
package summary

import (
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/printable"
)

// Summary describes a job. Its JSON names are those of --json, and scripts depend on them.
type Summary struct {
	// ID is empty if the job was never submitted.
	ID    string    `json:"id"`
	Name  string    `json:"name,omitempty"`
	Key   string    `json:"key,omitempty"`
	State job.State `json:"state"`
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
	// It is zero for a sum of earlier results.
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
	// LeftOut are the records and the text files that failed a condition of Where.
	LeftOut int64 `json:"left_out,omitempty"`

	// Noun names what was counted, such as "word", "3-gram", "phrase", "match" or "line".
	Noun string `json:"noun"`
	// Audit is "stats" or "overlap" for such a job, which counts no Distinct. Under overlap, Words is the n-grams that were found.
	Audit job.Audit `json:"audit,omitempty"`
	// Items is the number of a benchmark's items, and ItemsHit is how many of them have an n-gram that was found.
	Items    uint64 `json:"items,omitempty"`
	ItemsHit uint64 `json:"items_hit,omitempty"`
	// Grouped says that each row of the result starts with a group.
	Grouped bool `json:"grouped,omitempty"`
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
	MapperCounters        []job.MapperCounter `json:"mapper_counters,omitempty"`
	MapperCountersDropped bool                `json:"mapper_counters_dropped,omitempty"`

	// SketchTasks is zero unless the job reads its input a first time, to find what it need not count.
	SketchTasks int `json:"sketch_tasks"`
	MapTasks    int `json:"map_tasks"`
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
	// LeftOutFiles were not even fetched, because their partition folders failed a condition of Where.
	LeftOutFiles int64 `json:"left_out_files,omitempty"`
	// HasPipes says that some input is a pipe or a Reader, whose size Plan cannot know.
	HasPipes bool `json:"-"`
	// UnmatchableStopwords are the stop words that the tokenizer can never make, such as phrases.
	UnmatchableStopwords []string `json:"unmatchable_stop_words,omitempty"`
}

// Fill sets all that a job's status says. It leaves the fields that only the submitter knows.
func Fill(s *Summary, status job.Status) {
	spec, c := status.Spec, status.Counters
	s.ID, s.Name, s.Key, s.Out = string(spec.ID), spec.Name, spec.Key, string(spec.Out)
	s.State, s.Error, s.Took = status.State, status.Error, status.Took()
	s.Files, s.InputBytes, s.Noun, s.Grouped = spec.Files, spec.InputBytes, Noun(status), spec.Grouped()
	s.Members, s.SkippedMembers, s.FirstSkippedMember = c.Members, c.SkippedMembers, string(c.FirstSkippedMember)
	s.Documents, s.Records, s.SkippedRecords, s.BadRecords = c.Documents, c.Records, c.SkippedRecords, c.BadRecords
	s.Words, s.Distinct, s.Pruned, s.Written = c.Words, c.Distinct, spec.Prunes() && spec.LacksDistinct(), c.Written
	if s.LeftOut, s.Audit = c.LeftOut, spec.Counting.Audit(); s.Audit == job.OverlapAudit {
		s.Items, s.ItemsHit = c.Written, c.Hits
	}
	s.Parts, s.OutputBytes, s.ShuffleBytes, s.UnexpectedWords = spec.Parts(), c.OutputBytes, c.ShuffleBytes, status.FoundUnexpected()
	s.MapTasks, s.MergeTasks, s.Reducers, s.RankTasks = spec.MapTasks, spec.MergeTasks, spec.Reducers, spec.Tasks(job.Rank)
	s.SketchTasks = spec.Tasks(job.Sketch)
	s.MapperCounters, s.MapperCountersDropped = c.Reported, c.TooManyReported
}

// Outcome says in a few words what a job that has succeeded has found, as in "Counted 9 words, 4 distinct,".
// The time that it took can follow.
func Outcome(s Summary, countsDocuments bool) string {
	counted := "Counted " + printable.Count(s.Words, s.Noun)
	switch {
	case s.Audit == job.OverlapAudit:
		return "Found overlap with " + printable.Commas(s.ItemsHit) + " of " + printable.Count(s.Items, "item")
	case s.Pruned || s.Audit != "":
		return counted
	case countsDocuments:
		counted += ", each once for a document"
	}
	if s.Grouped {
		return counted + ", " + printable.Commas(s.Distinct) + " distinct within their groups,"
	}
	return counted + ", " + printable.Commas(s.Distinct) + " distinct,"
}

// JSON is what --json prints. Its pointers replace fields of the Summary, so that a true zero is printed and an unknown number is not.
type JSON struct {
	Summary
	Distinct     *uint64 `json:"distinct,omitempty"`
	ItemsHit     *uint64 `json:"items_hit,omitempty"`
	SkippedNames *int64  `json:"skipped_names,omitempty"`
	Seconds      float64 `json:"seconds"`
}

// AsJSON is for the submitter of a job.
func AsJSON(s Summary) JSON {
	const mostStopWords = 1000
	s.UnmatchableStopwords = s.UnmatchableStopwords[:min(len(s.UnmatchableStopwords), mostStopWords)]
	j := JSON{Summary: s, SkippedNames: &s.SkippedNames, Seconds: float64(s.Took.Milliseconds()) / 1000}
	if !s.Pruned && s.Audit == "" {
		j.Distinct = &s.Distinct
	}
	if s.Items > 0 {
		j.ItemsHit = &s.ItemsHit
	}
	return j
}

// StatusAsJSON is for anyone else.
func StatusAsJSON(status job.Status) JSON {
	var s Summary
	Fill(&s, status)
	j := AsJSON(s)
	j.SkippedNames = nil
	return j
}
