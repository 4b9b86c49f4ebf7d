package queue

import (
	"cmp"
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/wordmill/wordmill/internal/job"
)

const firstAnswerWait = 300 * time.Millisecond

// The access rules let a worker listen on both subjects, but publish only on the second. No job has "workers" as its ID.
const (
	clientsCall = "wordmill.workers"
	workersCall = "wordmill.changed.workers"
)

// AnswerRollCalls answers every RollCall with the state of one worker, until stop is called.
func (q *Queue) AnswerRollCalls(presence func() job.Presence) (stop func(), _ error) {
	answer := func(call *nats.Msg) { _ = call.Respond(job.Encode(presence())) }
	toClients, clientsErr := q.conn.Subscribe(clientsCall, answer)
	toWorkers, workersErr := q.conn.Subscribe(workersCall, answer)
	q.isWorker.Store(true)
	return func() { _, _ = toClients.Unsubscribe(), toWorkers.Unsubscribe() }, cmp.Or(clientsErr, workersErr)
}

// RollCall lists the workers that answer, including the caller if it is one. It ends when no further answer has come for the time given.
func (q *Queue) RollCall(ctx context.Context, wait time.Duration) (workers []job.Presence, _ error) {
	subject := clientsCall
	if q.isWorker.Load() {
		subject = workersCall
	}
	answers, err := q.conn.SubscribeSync(q.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err := q.conn.PublishRequest(subject, answers.Subject, nil); err != nil {
		return nil, err
	}
	// The first answer also has to cross the network both ways. This costs nothing
	// if there is no worker, because NATS then says so at once.
	for patience := max(wait, firstAnswerWait) + q.Latency(); ; patience = wait {
		waitCtx, cancel := context.WithTimeout(ctx, patience)
		message, err := answers.NextMsgWithContext(waitCtx)
		cancel()
		if err != nil {
			return workers, nil //nolint:nilerr // Silence is how a roll call ends.
		}
		if worker, err := job.DecodePresence(message.Data); err == nil {
			workers = append(workers, worker)
		}
	}
}
