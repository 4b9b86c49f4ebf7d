// Package queue keeps everything that Wordmill stores in NATS JetStream. There are four kinds of stream:
//
//	WORDMILL_TASKS        a work queue of tasks, with a consumer for each lane
//	WORDMILL_STATE        the latest record on each subject: statuses, claims, keys, crash records and marks
//	WORDMILL_HISTORY      when each attempt started and ended, which is only shown to people
//	WORDMILL_LEDGER_<id>  the commits of one job, which can be added but never changed
//
// Each call waits through an outage for as long as its context lives, so an
// error that does come back is final. A request whose reply is lost is sent
// again, and every operation here is written so that this does no harm.
package queue

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Config says how to reach NATS and how to lay out the streams.
type Config struct {
	Access
	// InProcess replaces Access when the server is embedded. The streams are then kept in memory.
	InProcess nats.InProcessConnProvider
	// Name is shown in the server's list of connections.
	Name string
	// Replicas is the least number of servers that hold each stream. The default is 1.
	Replicas int
	// Lease defaults to DefaultLease. Consumers that already exist keep their own.
	Lease time.Duration
	// Patience is how long Open waits when a setting looks wrong: nothing listens
	// at the address, or JetStream is off. Zero means that it waits until its
	// context ends, as it always does for a server that is stalled or busy.
	Patience time.Duration
	// OnOutage, if set, is called with the reason each time a call has to wait, and with nil when none waits any more.
	OnOutage func(error)
}

// Queue is a connection to Wordmill's streams. It is safe for concurrent use.
type Queue struct {
	config Config
	conn   *nats.Conn
	js     jetstream.JetStream
	streams

	closed chan struct{}
	outage outage
	// denial is the latest error in which the server said that a request was forbidden.
	denial atomic.Pointer[error]
	// isWorker is set once the connection answers roll calls.
	isWorker atomic.Bool
	latency  atomic.Int64
}

// Open connects, and makes the streams and consumers that do not exist yet.
func Open(ctx context.Context, config Config) (*Queue, error) {
	config.Lease = cmp.Or(config.Lease, DefaultLease)
	config.Replicas = cmp.Or(config.Replicas, 1)
	if config.OnOutage == nil {
		config.OnOutage = func(error) {}
	}
	q := &Queue{config: config, closed: make(chan struct{}), outage: outage{tell: config.OnOutage}}
	if err := q.connect(ctx); err != nil {
		return nil, err
	}
	err := q.findJetStream(ctx)
	if err == nil {
		q.streams, err = q.declare(ctx)
	}
	if err != nil {
		q.Close()
		return nil, err
	}
	return q, nil
}

// Close ends the connection, after sending what is buffered.
func (q *Queue) Close() { q.conn.Close() }

// Closed returns a channel that is closed once the connection has ended and will not be made again.
func (q *Queue) Closed() <-chan struct{} { return q.closed }

// Connected reports whether there is a connection to a server at the moment.
func (q *Queue) Connected() bool { return q.conn.IsConnected() }

// Timing gives the lease, and the intervals that follow from it.
func (q *Queue) Timing() Lease { return Lease(q.config.Lease) }
