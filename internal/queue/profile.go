package queue

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// A profile is kept in the history, and not in the status, which every task reads. The history
// drops its oldest messages when it is full, so profiles never take the room that jobs need.

// profileSubject has as many tokens as that of a job's events, so the same rights cover both.
func profileSubject(id job.ID) string { return historyPrefix + "profile-" + string(id) }

// PutProfile stores a job's profile. It waits for an outage to end, but not for a history that is missing.
func (q *Queue) PutProfile(ctx context.Context, id job.ID, p profile.Profile) error {
	record := job.Encode(p)
	return q.retry(ctx, func(ctx context.Context) error {
		_, err := q.js.Publish(ctx, profileSubject(id), record)
		if errors.Is(err, jetstream.ErrNoStreamResponse) {
			// A stream that is choosing a leader gives the same answer as one that was deleted.
			if _, lookErr := q.js.Stream(ctx, HistoryStream); lookErr != nil {
				return lookErr
			}
		}
		return err
	})
}

// FindResult reads the status and the profile of the job that has an ID or holds a key.
func (q *Queue) FindResult(ctx context.Context, idOrKey string) (job.Status, *profile.Profile, error) {
	status, err := q.Find(ctx, idOrKey)
	if err != nil {
		return status, nil, err
	}
	p, err := q.Profile(ctx, status.Spec.ID)
	return status, p, err
}

// Profile reads a job's profile. It returns nil if NATS has none that this release can read.
func (q *Queue) Profile(ctx context.Context, id job.ID) (p *profile.Profile, err error) {
	err = q.retry(ctx, func(ctx context.Context) error {
		message, err := q.history.GetLastMsgForSubject(ctx, profileSubject(id))
		if err != nil {
			return ignore(ignore(err, jetstream.ErrMsgNotFound), jetstream.ErrStreamNotFound)
		}
		if record, err := decodeRecord[profile.Profile](message); err == nil {
			p = &record.Value
		}
		return nil
	})
	return p, err
}
