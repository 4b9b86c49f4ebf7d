package queue

import (
	"context"
	"fmt"
	"hash/crc32"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
)

const taskPrefix = "wordmill.task."

// smallJobTasks is the most map tasks that a job in the small lane has.
const smallJobTasks = 16

// Lane is a line of tasks with a consumer of its own. Workers take from their
// kind's two lanes by turns, so a small job never waits behind a bulk job's backlog.
type Lane struct {
	Kind job.Kind
	Bulk bool
}

// Lanes lists the lanes of some kinds of worker.
func Lanes(kinds ...job.Kind) []Lane {
	var lanes []Lane
	for _, kind := range kinds {
		lanes = append(lanes, Lane{kind, false}, Lane{kind, true})
	}
	return lanes
}

// Consumer names the lane's durable consumer, whose lag is the autoscaling signal.
func (l Lane) Consumer() string {
	if l.Bulk {
		return string(l.Kind) + "-bulk"
	}
	return string(l.Kind) + "-small"
}

func (l Lane) subject(id job.ID) string { return taskPrefix + l.Consumer() + "." + string(id) }

func tasksOf(id job.ID) string { return taskPrefix + "*." + string(id) }

// sealHeader carries a task's checksum. A message that gave one task the input of
// another would otherwise be counted, and a message in the wrong lane be run.
const sealHeader = "Wordmill-Seal"

func seal(subject string, data []byte) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(append([]byte(subject), data...)))
}

// PublishTasks queues a phase of a job: one task for each of the inputs.
func (q *Queue) PublishTasks(ctx context.Context, spec job.Spec, phase job.Phase, inputs []job.Extent) error {
	subject := Lane{phase.Kind(), spec.MapTasks > smallJobTasks}.subject(spec.ID)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for number, input := range inputs {
		task := job.Task{Job: spec.ID, Phase: phase, Number: number, Input: input}
		data := job.Encode(task)
		group.Go(func() error {
			return q.retry(ctx, func(ctx context.Context) error {
				message := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{sealHeader: {seal(subject, data)}}}
				// The ID spares most duplicates; the ledger deals with the rest.
				_, err := q.js.PublishMsg(ctx, message, jetstream.WithMsgID(string(spec.ID)+"."+task.Name()))
				return err
			})
		})
		if ctx.Err() != nil {
			break
		}
	}
	return group.Wait()
}

// PurgeTasks removes a job's tasks from every lane.
func (q *Queue) PurgeTasks(ctx context.Context, id job.ID) error {
	return q.retry(ctx, func(ctx context.Context) error {
		return q.tasks.Purge(ctx, jetstream.WithPurgeSubject(tasksOf(id)))
	})
}

// HasTasks reports whether any task of a job is queued or running.
func (q *Queue) HasTasks(ctx context.Context, id job.ID) (has bool, err error) {
	err = q.retry(ctx, func(ctx context.Context) error {
		stream, err := q.js.Stream(ctx, TaskStream)
		if err != nil {
			return err
		}
		// One request sees all lanes at once, so a job is not missed as it moves between them.
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(tasksOf(id)))
		switch {
		case err != nil:
			return err
		case info.Cluster != nil && info.Cluster.Leader == "":
			return errNotYet // the answer may be that of a replica that is behind
		}
		has = len(info.State.Subjects) > 0
		return nil
	})
	return has, err
}

// Backlog is the work of all jobs for one kind of worker.
type Backlog struct {
	Queued, Running int
}

// Backlog counts the tasks that are not finished.
func (q *Queue) Backlog(ctx context.Context, kind job.Kind) (backlog Backlog, err error) {
	for _, lane := range Lanes(kind) {
		err := q.retry(ctx, func(ctx context.Context) error {
			consumer, err := q.tasks.Consumer(ctx, lane.Consumer())
			if err == nil {
				backlog.Queued += int(consumer.CachedInfo().NumPending)
				backlog.Running += consumer.CachedInfo().NumAckPending
			}
			return err
		})
		if err != nil {
			return Backlog{}, err
		}
	}
	return backlog, nil
}
