package wordmill

import (
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/protocol/client"
)

// Summary describes a job. It has the fields of submit --json, such as Words, Distinct and State,
// which [summary.Summary] explains.
type Summary = summary.Summary

// MapperCounter is the sum of a mapper's lines "reporter:counter:GROUP,NAME,AMOUNT". It has a Group, a Name and a Value.
type MapperCounter = job.MapperCounter

// State is a step in a job's life.
type State = job.State

// The states of a job. Planned is only ever returned by [Plan].
const (
	Planned    State = "planned"
	Submitting State = job.Submitting
	Running    State = job.Running
	Committing State = job.Committing // It is publishing its result, and can no longer be cancelled.
	Succeeded  State = job.Succeeded
	Failed     State = job.Failed
	Cancelled  State = job.Cancelled
)

// summarizePlan fills in what no status holds.
func summarizePlan(request client.Request, plan *client.Plan) (s Summary, err error) {
	s.SkippedNames, s.FirstSkipped, s.HasPipes = plan.Skipped, plan.FirstSkipped, plan.HasPipes()
	s.PassedOver, s.FirstPassedOver = plan.PassedOver, plan.FirstPassedOver
	s.LeftOutFiles = plan.LeftOut
	// An earlier result can hold any word, and n-grams too.
	if request.Reading.InputFormat != job.CountsInput {
		s.UnmatchableStopwords, err = words.UnmatchableStopWords(words.Settings{Counting: request.Counting, Lists: request.Lists})
	}
	return s, err
}
