package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
)

// These are the streams that all jobs share.
const (
	TaskStream    = "WORDMILL_TASKS"
	StateStream   = "WORDMILL_STATE"
	HistoryStream = "WORDMILL_HISTORY"
)

type streams struct{ tasks, state, history jetstream.Stream }

// sharedStream is the settings of one of the streams, and the place for its handle.
type sharedStream struct {
	handle *jetstream.Stream
	config jetstream.StreamConfig
}

// shared lists the streams in the order in which they take their shares of a quota.
//
// A stream that reaches a limit drops its oldest messages by default. That suits
// the history. The other two refuse new messages instead, so that the writer knows.
func (q *Queue) shared(s *streams) []sharedStream {
	all := []sharedStream{
		{&s.state, jetstream.StreamConfig{
			Name: StateStream, Subjects: []string{statePrefix + ">"}, Discard: jetstream.DiscardNew, AllowRollup: true,
		}},
		{&s.tasks, jetstream.StreamConfig{
			Name: TaskStream, Subjects: []string{taskPrefix + ">"}, Discard: jetstream.DiscardNew, Retention: jetstream.WorkQueuePolicy,
		}},
		{&s.history, jetstream.StreamConfig{
			Name: HistoryStream, Subjects: []string{historyPrefix + ">"}, MaxAge: job.Retention, MaxMsgsPerSubject: eventsPerJob,
		}},
	}
	for i := range all {
		all[i].config.Storage, all[i].config.Replicas = q.storage(), q.config.Replicas
	}
	return all
}

// declare finds the shared streams and their consumers, and makes those that are missing.
func (q *Queue) declare(ctx context.Context) (s streams, err error) {
	if !q.findAll(ctx, &s) {
		err = q.declareEach(ctx, &s)
	}
	// Behind a leaf node, the server that holds the streams is not the one whose version is known.
	if err == nil && s.state.CachedInfo().TimeStamp.IsZero() {
		err = q.errTooOld("keeps its streams on an old server")
	}
	return s, err
}

// findAll reports, in one round trip, whether everything is there as it should be.
func (q *Queue) findAll(ctx context.Context, s *streams) bool {
	var group errgroup.Group
	ctx, cancel := context.WithTimeout(ctx, q.Timing().RequestTimeout())
	defer cancel()
	for _, shared := range q.shared(s) {
		group.Go(func() (err error) {
			if *shared.handle, err = q.js.Stream(ctx, shared.config.Name); err != nil {
				return err
			}
			if _, changed := upgraded((*shared.handle).CachedInfo().Config, shared.config); changed {
				return errNotYet
			}
			return nil
		})
	}
	for _, lane := range Lanes(job.MapWorker, job.ReduceWorker) {
		group.Go(func() error {
			_, err := q.js.Consumer(ctx, TaskStream, lane.Consumer())
			return err
		})
	}
	return group.Wait() == nil
}

func (q *Queue) declareEach(ctx context.Context, s *streams) (err error) {
	for _, shared := range q.shared(s) {
		if *shared.handle, err = q.declareStream(ctx, shared.config); err != nil {
			return fmt.Errorf("setting up the stream %s: %w", shared.config.Name, err)
		}
	}
	for _, lane := range Lanes(job.MapWorker, job.ReduceWorker) {
		if _, err := q.declareConsumer(ctx, s.tasks, lane); err != nil {
			return fmt.Errorf("setting up the consumer %s: %w", lane.Consumer(), err)
		}
	}
	return nil
}

func (q *Queue) declareStream(ctx context.Context, want jetstream.StreamConfig) (stream jetstream.Stream, err error) {
	err = q.retry(ctx, func(ctx context.Context) (err error) {
		stream, err = q.js.Stream(ctx, want.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = q.createStream(ctx, want)
		}
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return errNotYet // Another process has just made it.
		}
		if err != nil {
			return err
		}
		if config, changed := upgraded(stream.CachedInfo().Config, want); changed {
			stream, err = q.js.UpdateStream(ctx, config)
		}
		return err
	})
	return stream, err
}

// createStream makes a shared stream with a size that the account and the servers accept.
func (q *Queue) createStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	account, err := q.js.AccountInfo(ctx)
	if err != nil {
		return nil, err
	}
	// The account does not show how much the servers can hold, so only a refusal tells that.
	const shrink = 8
	for config.MaxBytes = sharedStreamBytes(config.Name, account, config.Replicas); ; config.MaxBytes /= shrink {
		stream, err := q.js.CreateStream(ctx, config)
		if !storageFull(err) || config.MaxBytes/shrink < minStreamBytes {
			return stream, err
		}
	}
}

// upgraded returns the settings that an existing stream must have. It keeps all
// that it can, because most users have no right to change a stream.
func upgraded(existing, want jetstream.StreamConfig) (config jetstream.StreamConfig, changed bool) {
	config = existing
	config.Replicas = max(existing.Replicas, want.Replicas)
	if existing.MaxBytes > 0 || existing.MaxMsgs > 0 {
		config.Discard = want.Discard // An operator may have added the limit to a stream that drops old messages.
	}
	return config, config.Replicas != existing.Replicas || config.Discard != existing.Discard
}

func (q *Queue) declareConsumer(ctx context.Context, tasks jetstream.Stream, lane Lane) (consumer jetstream.Consumer, err error) {
	err = q.retry(ctx, func(ctx context.Context) (err error) {
		consumer, err = tasks.Consumer(ctx, lane.Consumer())
		if !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
		consumer, err = tasks.CreateConsumer(ctx, jetstream.ConsumerConfig{
			Durable:       lane.Consumer(),
			FilterSubject: lane.subject("*"),
			AckPolicy:     jetstream.AckExplicitPolicy,
			AckWait:       q.Timing().Duration(),
			// A limit here would leave tasks undelivered or workers idle. Crash records limit the attempts instead.
			MaxDeliver:    -1,
			MaxAckPending: -1,
			MaxWaiting:    1 << 16,
		})
		if errors.Is(err, jetstream.ErrConsumerExists) {
			return errNotYet // Another process has just made it.
		}
		return err
	})
	return consumer, err
}

func (q *Queue) storage() jetstream.StorageType {
	if q.config.InProcess != nil {
		return jetstream.MemoryStorage
	}
	return jetstream.FileStorage
}
