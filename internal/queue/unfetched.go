package queue

import (
	"context"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

// An ended job's status is final, so a record of its own says that its result has not left scratch yet.

func unfetchedKey(id job.ID) string { return "unfetched." + string(id) }

// MarkUnfetched notes that a job's result will have to be fetched.
func (q *Queue) MarkUnfetched(ctx context.Context, id job.ID) error {
	_, err := create(ctx, q, unfetchedKey(id), id)
	return err
}

// ClearUnfetched notes that there is no result left to fetch.
func (q *Queue) ClearUnfetched(ctx context.Context, id job.ID) error {
	return q.remove(ctx, unfetchedKey(id), 0)
}

// Unfetched returns the jobs that are marked so, whether or not they have succeeded.
func (q *Queue) Unfetched(ctx context.Context) (map[job.ID]bool, error) {
	counts, err := q.countMessages(ctx, q.state, statePrefix+unfetchedKey("*"))
	ids := map[job.ID]bool{}
	for subject := range counts {
		ids[job.ID(strings.TrimPrefix(subject, statePrefix+unfetchedKey("")))] = true
	}
	return ids, err
}

func fetchedKey(id job.ID) string { return "fetched." + string(id) }

// NoteFetched records the folder to which someone other than its submit has copied a job's result.
func (q *Queue) NoteFetched(ctx context.Context, id job.ID, folder job.Location) error {
	_, err := create(ctx, q, fetchedKey(id), folder)
	return err
}

// FetchedTo returns what NoteFetched has recorded first, if anything.
func (q *Queue) FetchedTo(ctx context.Context, id job.ID) (job.Location, error) {
	record, err := get[job.Location](ctx, q, fetchedKey(id))
	return record.Value, err
}
