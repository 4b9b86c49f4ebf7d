package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
)

// A consumer delivers in order, so the first job in a bulk lane would keep all the slots. While
// the lane holds several jobs, a worker therefore chooses one of them, promotes its next task
// to the small lane, and takes it from there. The tasks that a job has in the small lane
// are then those that run, so one request shows every worker how the slots are shared.
//
// A task is moved by publishing a copy and then removing the original. A crash or a pull
// in between leaves a duplicate, which the ledger makes harmless.

// promotionTries bounds the jobs that turn out to have no task waiting, and the tasks that another worker moves first.
const promotionTries = 8

// sharer shares one worker's turns at a bulk lane among the jobs there.
type sharer struct {
	queue    *Queue
	kind     job.Kind
	consumer jetstream.Consumer
	// aloneUntil is when to look again at a lane that had no more than one job.
	aloneUntil time.Time

	mu sync.Mutex
	// served is the time that this worker has spent on each job in the lane. It matters when there are more jobs than slots.
	served map[job.ID]time.Duration
}

// promote moves a task of the job whose turn it is to the small lane. It returns a delivery if
// one must run first, and otherwise says whether the bulk lane is shared, and so must not be pulled in order.
func (s *sharer) promote(ctx context.Context) (first *Delivery, shared bool, _ error) {
	if time.Now().Before(s.aloneUntil) {
		return nil, false, nil
	}
	timing := s.queue.Timing()
	ctx, cancel := context.WithTimeout(ctx, 2*timing.RequestTimeout())
	defer cancel()
	running, err := s.runningTasks(ctx)
	if err != nil || len(running) < 2 {
		s.aloneUntil = time.Now().Add(timing.shareCheck())
		return nil, false, err
	}
	lane, err := s.consumer.Info(ctx)
	if err != nil || lane.NumPending == 0 {
		return nil, false, err
	}
	delivered := lane.Delivered.Stream
	if lane.NumAckPending > 0 {
		// These tasks began while their job was alone, and they are the oldest in the lane.
		oldest, err := s.queue.tasks.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(Lane{s.kind, true}.subject("*")))
		if err != nil {
			return nil, false, err
		}
		running[jobOf(oldest.Subject)] += lane.NumAckPending
		if first, delivered, err = s.takeReturned(ctx); first != nil || delivered == 0 {
			return first, false, err
		}
	}
	shared, err = s.moveNext(ctx, running, delivered)
	return nil, shared, err
}

// takeReturned looks for a task that was handed back or lost its worker, which only a pull can show. A new
// task that the pull brings instead goes to the end of the lane, to wait for its job's turn. pulled is the message's number.
func (s *sharer) takeReturned(ctx context.Context) (_ *Delivery, pulled uint64, _ error) {
	delivery := s.queue.fetch(ctx, Lane{s.kind, true})
	if delivery == nil || delivery.Redelivered || delivery.Err != nil {
		return delivery, 0, nil
	}
	copied, err := s.queue.copyTask(ctx, delivery.stored(), Lane{s.kind, true})
	if err != nil {
		return delivery, 0, err
	}
	if copied {
		delivery.Acknowledge(ctx)
	}
	return nil, delivery.Sequence, nil
}

// moveNext promotes one of the tasks after the last that was delivered. It reports false if there is none.
func (s *sharer) moveNext(ctx context.Context, running map[job.ID]int, delivered uint64) (found bool, _ error) {
	q, passed := s.queue, map[job.ID]uint64{}
	for try := 0; try < promotionTries && len(running) > 0; try++ {
		id := s.choose(running)
		task, err := q.tasks.GetMsg(ctx, max(delivered, passed[id])+1, jetstream.WithGetMsgSubject(Lane{s.kind, true}.subject(id)))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			delete(running, id)
			continue
		} else if err != nil {
			return false, err
		}
		if moved, err := q.copyTask(ctx, task, Lane{s.kind, false}); err != nil {
			return false, err
		} else if moved {
			return true, q.retry(ctx, func(ctx context.Context) error { return q.tasks.DeleteMsg(ctx, task.Sequence) })
		}
		running[id], passed[id] = running[id]+1, task.Sequence
	}
	// Tasks that other workers are moving must not be pulled meanwhile, or they would run twice.
	return len(passed) > 0 && len(running) > 0, nil
}

// runningTasks has each job in the bulk lane, with the number of its tasks that were promoted and are not done.
func (s *sharer) runningTasks(ctx context.Context) (map[job.ID]int, error) {
	counts, err := s.queue.countMessages(ctx, s.queue.tasks, tasksOf("*"))
	running := map[job.ID]int{}
	for subject := range counts {
		if id := jobOf(subject); subject == (Lane{s.kind, true}).subject(id) {
			running[id] = int(counts[Lane{s.kind, false}.subject(id)])
		}
	}

	// A new job starts level with the least served, so it neither waits for the others nor has much to catch up.
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.served, func(id job.ID, _ time.Duration) bool { _, stays := running[id]; return !stays })
	var least time.Duration
	if len(s.served) > 0 {
		least = slices.Min(slices.Collect(maps.Values(s.served)))
	}
	for id := range running {
		s.served[id] = max(s.served[id], least)
	}
	return running, err
}

// choose returns the job with the fewest running tasks, then the least served, and then the oldest.
func (s *sharer) choose(running map[job.ID]int) job.ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.MinFunc(slices.Collect(maps.Keys(running)), func(a, b job.ID) int {
		return cmp.Or(cmp.Compare(running[a], running[b]), cmp.Compare(s.served[a], s.served[b]), cmp.Compare(a, b))
	})
}

// charge adds the time of a task to its job's.
func (s *sharer) charge(id job.ID, took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, shares := s.served[id]; shares {
		s.served[id] += took
	}
}

// copyTask puts a copy of a task at the end of a lane. It reports false if that message has
// been copied already, in which case the original is left to whoever did so.
func (q *Queue) copyTask(ctx context.Context, task *jetstream.RawStreamMsg, to Lane) (copied bool, _ error) {
	id := jobOf(task.Subject)
	message := &nats.Msg{Subject: to.subject(id), Data: task.Data, Header: nats.Header{}}
	// A damaged task must not gain a checksum.
	if task.Header.Get(checksumHeader) == checksum(task.Subject, task.Data) {
		message.Header.Set(checksumHeader, checksum(message.Subject, message.Data))
	}
	ack, err := q.js.PublishMsg(ctx, message, jetstream.WithMsgID(fmt.Sprint(id, ".copy-of-", task.Sequence)))
	if hasCode(err, codeDuplicateInFlight) {
		return false, nil
	}
	return err == nil && !ack.Duplicate, err
}
