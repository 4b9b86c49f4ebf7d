package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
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
	message *nats.Msg
}

func (q *Queue) newDelivery(message *nats.Msg) *Delivery {
	d := &Delivery{queue: q, message: message}
	d.Task, d.Err = job.Decode[job.Task](message.Data)
	if d.Err == nil && message.Header.Get(checksumHeader) != checksum(message.Subject, message.Data) {
		d.Err = fmt.Errorf("%w: the task does not match its checksum", job.ErrMalformed)
	}
	if errors.Is(d.Err, job.ErrMalformed) {
		d.Err = fmt.Errorf("%w: %w", ErrBadMessage, d.Err)
	}
	if d.Err != nil {
		d.Task = job.Task{Job: jobOf(message.Subject)}
	}
	if metadata, err := message.Metadata(); err == nil {
		d.Redelivered, d.Sequence = metadata.NumDelivered > 1, metadata.Sequence.Stream
	}
	return d
}

// pull asks a lane for one task, and lets NATS wait so long for one to come. It returns nil if none did.
//
// The client library gives up on an answer after a second. A task that arrived later
// would be with nobody until its lease ran out, so this waits longer the further away NATS is.
func (q *Queue) pull(ctx context.Context, lane Lane, wait time.Duration) (*Delivery, error) {
	answers, err := q.conn.SubscribeSync(q.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	request := fmt.Appendf(nil, `{"batch":1,"expires":%d,"no_wait":%t}`, wait, wait == 0)
	if err := q.conn.PublishRequest(q.config.apiPrefix()+"CONSUMER.MSG.NEXT."+TaskStream+"."+lane.Consumer(), answers.Subject, request); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait+time.Second+2*q.Latency())
	defer cancel()
	message, err := answers.NextMsgWithContext(ctx)
	if err != nil {
		return nil, err
	}
	if message.Reply != "" {
		return q.newDelivery(message), nil
	}
	const noMessages, expired = "404", "408"
	if status := message.Header.Get("Status"); status != noMessages && status != expired {
		return nil, fmt.Errorf("the pull ended with %s %s", status, message.Header.Get("Description"))
	}
	return nil, nil
}

// fetch takes a queued task, if there is one. It is not cancelled, since the task may be on its way.
func (q *Queue) fetch(ctx context.Context, lane Lane) *Delivery {
	delivery, _ := q.pull(context.WithoutCancel(ctx), lane, 0) // A waiting pull follows, and deals with any error.
	return delivery
}

// stored returns the message as its stream has it.
func (d *Delivery) stored() *jetstream.RawStreamMsg {
	return &jetstream.RawStreamMsg{Subject: d.message.Subject, Sequence: d.Sequence, Header: d.message.Header, Data: d.message.Data}
}

// Extend renews the lease.
func (d *Delivery) Extend() { _ = d.message.InProgress() }

// Acknowledge deletes the message, whoever holds it now. If that does not get
// through, the task is delivered again and found to be done.
func (d *Delivery) Acknowledge(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, d.queue.Timing().RequestTimeout())
	defer cancel()
	_ = d.message.AckSync(nats.Context(ctx))
}

// HandBack offers the task to the other workers after a delay. If that does not
// get through, the lease runs out instead.
func (d *Delivery) HandBack(delay time.Duration) { _ = d.message.NakWithDelay(delay) }
