package queue

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
)

const taskPrefix = "wordmill.task."

// Lane is a queue of tasks with a consumer of its own. Each kind of worker has two. The small
// lane holds what is to run next: the tasks of small jobs, and those that a sharer has promoted from the bulk lane.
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

func jobOf(taskSubject string) job.ID {
	return job.ID(taskSubject[strings.LastIndexByte(taskSubject, '.')+1:])
}

// checksumHeader carries the checksum of a task's subject and body. Without it, a
// damaged message could give one task the input of another, and the count would be wrong.
const checksumHeader = "Wordmill-Seal"

func checksum(subject string, data []byte) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(append([]byte(subject), data...)))
}

// PublishTasks queues a phase of a job, with one task for each of the inputs. If
// the task stream has a size limit, the first phase is queued as the workers make room.
func (q *Queue) PublishTasks(ctx context.Context, spec job.Spec, phase job.Phase, inputs []job.Extent) error {
	subject := Lane{phase.Kind(), spec.Lane == job.BulkLane}.subject(spec.ID)
	for first := 0; first < len(inputs); first += requestsAtOnce {
		if phase == spec.FirstPhase() {
			if err := q.awaitRoomForMapTasks(ctx, spec.ID); err != nil {
				return err
			}
		}
		group, ctx := errgroup.WithContext(ctx)
		for number := first; number < min(first+requestsAtOnce, len(inputs)); number++ {
			group.Go(func() error {
				return q.publishTask(ctx, subject, job.Task{Job: spec.ID, Phase: phase, Number: number, Input: inputs[number]})
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) publishTask(ctx context.Context, subject string, task job.Task) error {
	data := job.Encode(task)
	return q.retry(ctx, func(ctx context.Context) error {
		message := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{checksumHeader: {checksum(subject, data)}}}
		// With the message ID, NATS drops most duplicates. The ledger makes the others harmless.
		_, err := q.js.PublishMsg(ctx, message, jetstream.WithMsgID(string(task.Job)+"."+task.Name()))
		return err
	})
}

// PurgeTasks removes a job's tasks from every lane.
func (q *Queue) PurgeTasks(ctx context.Context, id job.ID) error {
	return q.retry(ctx, func(ctx context.Context) error {
		return q.tasks.Purge(ctx, jetstream.WithPurgeSubject(tasksOf(id)))
	})
}

// HasTasks reports whether any task of a job is queued or running.
func (q *Queue) HasTasks(ctx context.Context, id job.ID) (bool, error) {
	// One request sees all lanes at once, so a job is not missed as it moves between them.
	counts, err := q.countMessages(ctx, q.tasks, tasksOf(id))
	return len(counts) > 0, err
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
