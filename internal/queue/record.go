package queue

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
)

// The state stream serves as a key-value store. It is not a KV bucket,
// because a bucket lets stale replicas answer reads, leaves tombstones, and
// needs a consumer to list. Here the leader answers every read.
//
// Each write replaces the earlier messages on its subject, which NATS calls a
// rollup. A limit of one message for each subject would not work: the server does
// not record what a limit drops, so after a crash an older version of a removed
// record would come back.
const statePrefix = "wordmill.state."

// Record is a value in the state stream.
type Record[T any] struct {
	Value T
	// Revision rises with every write to any record. Zero means that there is no record.
	Revision uint64
	// Written is the time of the write, by the server's clock.
	Written time.Time
}

func decodeRecord[T any](message *jetstream.RawStreamMsg) (Record[T], error) {
	value, err := job.Decode[T](message.Data)
	if err != nil {
		err = fmt.Errorf("%s: %w", message.Subject, err)
	}
	return Record[T]{value, message.Sequence, message.Time}, err
}

// get reads a record. A record that does not exist has revision zero.
func get[T any](ctx context.Context, q *Queue, key string) (record Record[T], err error) {
	err = q.retry(ctx, func(ctx context.Context) error {
		message, err := q.state.GetLastMsgForSubject(ctx, statePrefix+key)
		if err == nil {
			record, err = decodeRecord[T](message)
		}
		return ignore(err, jetstream.ErrMsgNotFound)
	})
	return record, err
}

// update reads a record, calls change on it, and stores it by compare-and-set
// unless change returns false. It returns the latest record. If another write came
// first or the reply was lost, change runs again, and may then see its own result.
func update[T any](ctx context.Context, q *Queue, key string, change func(*Record[T]) bool) (Record[T], error) {
	for {
		record, err := get[T](ctx, q, key)
		if err != nil || !change(&record) {
			return record, err
		}
		if record.Revision, err = q.put(ctx, key, job.Encode(record.Value), record.Revision); !lostRace(err) {
			return record, err
		}
	}
}

// create stores a record unless there is one, and returns the value that stands. That usually takes one request.
func create[T any](ctx context.Context, q *Queue, key string, value T) (T, error) {
	for {
		if _, err := q.put(ctx, key, job.Encode(value), 0); !lostRace(err) {
			return value, err
		}
		if record, err := get[T](ctx, q, key); err != nil || record.Revision != 0 {
			return record.Value, err
		}
	}
}

// put stores a record if it is still at some revision, and returns the new one.
func (q *Queue) put(ctx context.Context, key string, data []byte, revision uint64) (next uint64, err error) {
	err = q.retry(ctx, func(ctx context.Context) error {
		message := &nats.Msg{Subject: statePrefix + key, Data: data, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}}
		ack, err := q.js.PublishMsg(ctx, message, jetstream.WithExpectLastSequencePerSubject(revision))
		if err == nil {
			next = ack.Sequence
		}
		return err
	})
	return next, err
}

// countMessages returns how many messages a stream has on each subject that matches a filter, at one moment.
func (q *Queue) countMessages(ctx context.Context, stream jetstream.Stream, filter string) (counts map[string]uint64, err error) {
	err = q.retry(ctx, func(ctx context.Context) error {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
		switch {
		case err != nil:
			return err
		case info.Cluster != nil && info.Cluster.Leader == "":
			return errNotYet // The answer may come from a replica that is behind.
		}
		counts = info.State.Subjects
		return nil
	})
	return counts, err
}

// remove deletes the records that match a filter. If revision is not zero, it
// keeps the records that were written after that revision.
func (q *Queue) remove(ctx context.Context, filter string, revision uint64) error {
	options := []jetstream.StreamPurgeOpt{jetstream.WithPurgeSubject(statePrefix + filter)}
	if revision > 0 {
		options = append(options, jetstream.WithPurgeSequence(revision+1))
	}
	return q.retry(ctx, func(ctx context.Context) error { return q.state.Purge(ctx, options...) })
}

// scan yields the records that match a filter and were written after a
// revision, in the order of writing. It skips those that it cannot decode.
func scan[T any](ctx context.Context, q *Queue, stream jetstream.Stream, filter string, after uint64) iter.Seq2[Record[T], error] {
	return func(yield func(Record[T], error) bool) {
		for next := after + 1; ; {
			var message *jetstream.RawStreamMsg
			err := q.retry(ctx, func(ctx context.Context) (err error) {
				message, err = stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(filter))
				return err
			})
			if err != nil {
				if !errors.Is(err, jetstream.ErrMsgNotFound) {
					yield(Record[T]{}, err)
				}
				return
			}
			next = message.Sequence + 1
			if record, err := decodeRecord[T](message); err == nil && !yield(record, nil) {
				return
			}
		}
	}
}

// Now reads the server's clock, so that it can be compared with Record.Written.
func (q *Queue) Now(ctx context.Context) (now time.Time, err error) {
	err = q.retry(ctx, func(ctx context.Context) error {
		stream, err := q.js.Stream(ctx, StateStream)
		if err == nil {
			now = stream.CachedInfo().TimeStamp
		}
		return err
	})
	return now, err
}
