package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/wordmill/wordmill/internal/job"
)

// Claims and keys are both names that belong to one job at a time.

func claimKey(out job.Location) string { return "claim." + digest(string(out)) }
func userKey(key string) string        { return "key." + digest(key) }

// digest turns a user's text into one token of a subject.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Claim reserves an output folder for a job unless another has it, and returns the holder.
func (q *Queue) Claim(ctx context.Context, out job.Location, id job.ID) (job.ID, error) {
	return create(ctx, q, claimKey(out), id)
}

// HoldsClaim reports whether the output folder is reserved for the job.
func (q *Queue) HoldsClaim(ctx context.Context, out job.Location, id job.ID) (bool, error) {
	record, err := get[job.ID](ctx, q, claimKey(out))
	return record.Value == id, err
}

// ReleaseClaim gives up the job's claim, if it holds it.
func (q *Queue) ReleaseClaim(ctx context.Context, out job.Location, id job.ID) error {
	return q.release(ctx, claimKey(out), id)
}

// KeyHolder finds the latest job that was submitted with a key, or "" if there is none.
func (q *Queue) KeyHolder(ctx context.Context, key string) (job.ID, error) {
	record, err := get[job.ID](ctx, q, userKey(key))
	return record.Value, err
}

// PassKey gives a key to a job unless it has left its previous holder, and returns the holder.
func (q *Queue) PassKey(ctx context.Context, key string, previous, id job.ID) (job.ID, error) {
	record, err := update(ctx, q, userKey(key), func(record *Record[job.ID]) bool {
		if record.Revision != 0 && record.Value != previous {
			return false
		}
		record.Value = id
		return true
	})
	return record.Value, err
}

// ReleaseKey forgets a key, if the job holds it.
func (q *Queue) ReleaseKey(ctx context.Context, key string, id job.ID) error {
	return q.release(ctx, userKey(key), id)
}

// release leaves a later holder alone, however late it comes.
func (q *Queue) release(ctx context.Context, name string, id job.ID) error {
	record, err := get[job.ID](ctx, q, name)
	if err != nil || record.Value != id {
		return err
	}
	return q.remove(ctx, name, record.Revision)
}
