package wordmill

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/wordmill/wordmill/internal/counting/audit"
)

// GroupStats is a row of a job with Stats. It has the group's Documents, Bytes and Words, and
// the lengths Min, P50, P90, P99 and Max, which [audit.Stats] explains.
type GroupStats = audit.Stats

// ItemOverlap is a row of a job with Overlap. It has the Item's number, its NGrams, how many
// were Found, and its Coverage, Document and DocumentCoverage, which [audit.Overlap] explains.
type ItemOverlap = audit.Overlap

// Statistics runs a job with Stats set, and yields a row for each group, or one in all. Otherwise it is like [Words].
func Statistics(ctx context.Context, j Job) iter.Seq2[GroupStats, error] {
	j.Stats = true
	return rowsOf(ctx, j, JSONL, yieldJSON[GroupStats])
}

// Overlaps runs a job that has an Overlap, and yields a row for each item of that benchmark. Otherwise it is like [Words].
func Overlaps(ctx context.Context, j Job) iter.Seq2[ItemOverlap, error] {
	if j.Overlap == "" {
		return refusal[ItemOverlap]("Job.Overlap must name a benchmark")
	}
	return rowsOf(ctx, j, JSONL, yieldJSON[ItemOverlap])
}

func yieldJSON[Row any](lines io.Reader, _ bool, yield func(Row, error) bool) (more bool, _ error) {
	for decoder := json.NewDecoder(lines); ; {
		var row Row
		if err := decoder.Decode(&row); errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return true, err
		}
		if !yield(row, nil) {
			return false, nil
		}
	}
}
