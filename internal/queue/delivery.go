package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
)

// ErrBadMessage means that a message on the task queue is not a task of any release.
var ErrBadMessage = errors.New("the message is not a task")

// Delivery is a message that NATS has given to this worker for a lease. That proves
// nothing: the task may have gone to another worker too, and NATS would not say so.
type Delivery struct {
	Task job.Task
	// Err says why the message could not be read as a task. Only Task.Job is then set.
	Err error
	// Redelivered is set if the message was delivered before, whatever became of it.
	Redelivered bool
	// Sequence is the same for every delivery of one message.
	Sequence uint64

	queue   *Queue
	message jetstream.Msg
}

func (q *Queue) newDelivery(message jetstream.Msg) *Delivery {
	d := &Delivery{queue: q, message: message}
	d.Task, d.Err = job.Decode[job.Task](message.Data())
	if d.Err == nil && message.Headers().Get(checksumHeader) != checksum(message.Subject(), message.Data()) {
		d.Err = fmt.Errorf("%w: the task does not match its checksum", job.ErrMalformed)
	}
	if errors.Is(d.Err, job.ErrMalformed) {
		d.Err = fmt.Errorf("%w: %w", ErrBadMessage, d.Err)
	}
	if d.Err != nil {
		d.Task = job.Task{Job: jobOf(message.Subject())}
	}
	if metadata, err := message.Metadata(); err == nil {
		d.Redelivered, d.Sequence = metadata.NumDelivered > 1, metadata.Sequence.Stream
	}
	return d
}

// fetch takes a queued task, if there is one.
func (q *Queue) fetch(consumer jetstream.Consumer) *Delivery {
	if batch, err := consumer.FetchNoWait(1); err == nil {
		if message := <-batch.Messages(); message != nil {
			return q.newDelivery(message)
		}
	}
	return nil
}

// stored returns the message as its stream has it.
func (d *Delivery) stored() *jetstream.RawStreamMsg {
	return &jetstream.RawStreamMsg{Subject: d.message.Subject(), Sequence: d.Sequence, Header: d.message.Headers(), Data: d.message.Data()}
}

// Extend renews the lease.
func (d *Delivery) Extend() { _ = d.message.InProgress() }

// Acknowledge deletes the message, whoever holds it now. If that does not get
// through, the task is delivered again and found to be done.
func (d *Delivery) Acknowledge(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, d.queue.Timing().RequestTimeout())
	defer cancel()
	_ = d.message.DoubleAck(ctx)
}

// HandBack offers the task to the other workers after a delay. If that does not
// get through, the lease runs out instead.
func (d *Delivery) HandBack(delay time.Duration) { _ = d.message.NakWithDelay(delay) }
