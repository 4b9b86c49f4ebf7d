package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/wordmill/wordmill/internal/job"
)

// Summary is a job as --json shows it. Scripts depend on these names.
type Summary struct {
	ID    job.ID    `json:"id"`
	Name  string    `json:"name,omitempty"`
	Key   string    `json:"key,omitempty"`
	State job.State `json:"state"`
	Error string    `json:"error,omitempty"`
	Out   string    `json:"out"`

	Files        int64   `json:"files"`
	InputBytes   int64   `json:"input_bytes"`
	Noun         string  `json:"noun"`
	Words        uint64  `json:"words"`
	Distinct     *uint64 `json:"distinct,omitempty"`
	Pruned       bool    `json:"pruned,omitempty"`
	Written      uint64  `json:"written"`
	MapTasks     int     `json:"map_tasks"`
	MergeTasks   int     `json:"merge_tasks"`
	Reducers     int     `json:"reducers"`
	RankTasks    int     `json:"rank_tasks"`
	Parts        int     `json:"parts"`
	ShuffleBytes int64   `json:"shuffle_bytes"`
	OutputBytes  int64   `json:"output_bytes"`
	Seconds      float64 `json:"seconds"`
	job.ReadCounters
	job.MapperCounters
	UnexpectedWords bool `json:"unexpected_words,omitempty"`
}

// Summarize describes a job. Its Seconds are so far, if it has not ended.
func Summarize(status job.Status) Summary {
	spec, counters, until := status.Spec, status.Counters, status.Ended
	if until.IsZero() {
		until = time.Now()
	}
	return Summary{
		ID: spec.ID, Name: spec.Name, Key: spec.Key, State: status.State, Error: status.Error, Out: string(spec.Out),
		Files: spec.Files, InputBytes: spec.InputBytes, MapTasks: spec.MapTasks, Reducers: spec.Reducers,
		MergeTasks: spec.MergeTasks, RankTasks: spec.Tasks(job.Rank), Parts: spec.Parts(),
		Noun: spec.Noun(), Words: counters.Words, Written: counters.Written, ReadCounters: counters.ReadCounters,
		Distinct: KnownDistinct(counters.Distinct, spec.Prunes()), Pruned: spec.Prunes(),
		ShuffleBytes: counters.ShuffleBytes, OutputBytes: counters.OutputBytes,
		MapperCounters: counters.MapperCounters, UnexpectedWords: status.FoundUnexpected(),
		Seconds: float64(until.Sub(status.Created).Milliseconds()) / 1000,
	}
}

// DescribeCounter gives one of a mapper's counters as a line of text.
func DescribeCounter(c job.MapperCounter) string {
	return fmt.Sprintf("%s, %s: %s", c.Group, c.Name, humanize.Comma(c.Value))
}

// MoreCounters follows the counters of a mapper that reported too many.
var MoreCounters = fmt.Sprintf("and more, but only the first %d counters are kept", job.MaxMapperCounters)

// KnownDistinct returns the number of different words, or nil for a job that pruned and so does not know it.
func KnownDistinct(distinct uint64, pruned bool) *uint64 {
	if pruned {
		return nil
	}
	return &distinct
}

// PrintJSON writes a value as one line.
func PrintJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

type count interface{ ~int | ~int64 | ~uint64 }

// Commas groups the digits of a count.
func Commas[N count](n N) string { return humanize.BigComma(new(big.Int).SetUint64(uint64(n))) }

// Count gives a number of things, as in "1 file" and "1,200 files".
func Count[N count](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return Commas(n) + " " + english.PluralWord(0, thing, "")
}

// Seconds rounds a duration to what a person cares to read.
func Seconds(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
