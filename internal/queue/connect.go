package queue

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/support/sleep"
)

// The oldest NATS series that works. Earlier servers do not tell their time, which the sweep needs.
const oldestMajor, oldestMinor = 2, 10

// patience decides how long Open goes on when a setting may be wrong. A wrong
// address looks the same as a server that is still starting, so it gets a few
// seconds. A server that is only slow is waited for without a limit.
type patience struct {
	limit time.Duration
	since time.Time
}

// exhausted takes the result of a try, and reports whether the setting has now looked wrong for too long.
func (p *patience) exhausted(looksWrong bool) bool {
	switch {
	case !looksWrong:
		p.since = time.Time{}
	case p.since.IsZero():
		p.since = time.Now()
	default:
		return p.limit > 0 && time.Since(p.since) > p.limit
	}
	return false
}

// connect waits for a server that is slow or not up yet, but not for one that refuses the connection.
func (q *Queue) connect(ctx context.Context) error {
	if q.config.InProcess == nil {
		if err := q.config.Validate(); err != nil {
			return err
		}
	}
	wait, patience := q.outage.newWait(), patience{limit: q.config.Patience}
	defer wait.end(ctx)
	for timeout := q.Timing().RequestTimeout(); ; {
		dialer := &recordingDialer{timeout: timeout, accepted: make(chan string, maxProbes), silent: make(chan struct{}, 1)}
		conn, err := q.dial(ctx, dialer, wait)
		switch {
		case err == nil:
			q.conn = conn
			closed := sync.OnceFunc(func() { close(q.closed) })
			if conn.SetClosedHandler(func(*nats.Conn) { closed() }); conn.IsClosed() {
				closed()
			}
			return nil
		case ctx.Err() != nil:
			return wait.interrupted(ctx)
		case !unreachable(err):
			return q.explainRefusedConnection(err)
		}

		slow, other := dialer.probe(ctx, q.Timing().promptAnswer())
		switch {
		case slow:
			timeout, err = min(2*timeout, maxTimeout), q.errNoAnswer()
		case other != "":
			err = fmt.Errorf("the server at %s is not NATS: correct --nats (the usual port of NATS is 4222)", other)
		default:
			err = fmt.Errorf("NATS at %s cannot be reached (%w): start it, or correct --nats", q.config.hosts(), err)
		}
		if patience.exhausted(!slow) || other != "" && patience.limit > 0 {
			return err
		}
		if slow || patience.limit == 0 {
			wait.note(err)
		}
		if sleep.For(ctx, q.Timing().reconnectDelay()) != nil {
			return wait.interrupted(ctx)
		}
	}
}

// dial makes one try to connect.
//
// A server usually speaks first, and TLS starts after that. One with handshake_first
// waits for the client to start TLS, so a silent server gets a second connection that does.
func (q *Queue) dial(ctx context.Context, dialer *recordingDialer, wait *wait) (*nats.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	usual := q.startConnecting(ctx, nats.Timeout(dialer.timeout), nats.SetCustomDialer(dialer))
	var tlsFirst <-chan connection
	for ticks := time.Tick(q.Timing().promptAnswer()); ; {
		select {
		case <-dialer.silent:
			if tlsFirst == nil {
				tlsFirst = q.startConnecting(ctx, nats.Timeout(dialer.timeout), nats.TLSHandshakeFirst())
			}
		case c := <-tlsFirst:
			if _, plain := errors.AsType[tls.RecordHeaderError](c.err); c.err == nil || !plain && !unreachable(c.err) {
				return c.conn, c.err
			}
		case c := <-usual:
			return c.conn, c.err
		case <-ticks:
			wait.note(q.errNoAnswer())
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

type connection struct {
	conn *nats.Conn
	err  error
}

// startConnecting runs in the background, because the client library takes no context. A connection that nobody takes is closed.
func (q *Queue) startConnecting(ctx context.Context, more ...nats.Option) <-chan connection {
	options := append(q.config.options(),
		nats.Name(q.config.Name),
		nats.InProcessServer(q.config.InProcess),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(q.Timing().reconnectDelay()),
		nats.PingInterval(q.Timing().pingInterval()),
		// A request that was buffered during an outage would arrive after its sender had given up on it.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				q.denial.Store(&err)
			}
		}),
	)
	done := make(chan connection)
	go func() {
		conn, err := nats.Connect(q.config.URL, append(options, more...)...)
		select {
		case done <- connection{conn, err}:
		case <-ctx.Done():
			conn.Close()
		}
	}()
	return done
}

// unreachable reports whether an error comes from the network or a busy server, and so may pass.
func unreachable(err error) bool {
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return opErr.Op != "remote error" // That is a TLS alert, which is a refusal.
	}
	// A server gives a client two seconds to log in, and the client library has no name for that error.
	return errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) ||
		strings.Contains(strings.ToLower(err.Error()), "authentication timeout")
}

func (q *Queue) explainRefusedConnection(err error) error {
	advice := "check the credentials and certificates"
	switch {
	case errors.Is(err, nats.ErrNoInfoReceived):
		advice = "check that --nats names a NATS server"
	case strings.Contains(err.Error(), "connections exceeded"):
		advice = "raise its limit on connections, or run fewer workers with a higher --concurrency"
	}
	return fmt.Errorf("NATS at %s refused the connection (%w): %s", q.config.hosts(), err, advice)
}

// findJetStream waits until JetStream answers on the connection, and checks that it is new enough.
func (q *Queue) findJetStream(ctx context.Context) (err error) {
	var major, minor int
	version := q.conn.ConnectedServerVersion()
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < oldestMajor || major == oldestMajor && minor < oldestMinor) {
		return q.errTooOld("is version " + version)
	}
	if q.js, err = jetstream.NewWithAPIPrefix(q.conn, q.config.apiPrefix()); err != nil {
		return err
	}

	// A server that is shutting down also has no JetStream for a moment.
	patience := patience{limit: q.config.Patience}
	return q.retry(ctx, func(ctx context.Context) error {
		_, err := q.js.Stream(ctx, StateStream)
		missing := errors.Is(err, nats.ErrNoResponders) || hasCode(err, codesWithoutJetStream...)
		switch {
		case patience.exhausted(missing):
			return q.errNoJetStream()
		case missing && patience.limit > 0:
			return errNotYet
		case missing:
			return waitFor{q.errNoJetStream()}
		}
		return ignore(err, jetstream.ErrStreamNotFound)
	})
}

func (q *Queue) errNoJetStream() error {
	switch enabled, _ := q.conn.ConnectedServerJetStream(); {
	case q.config.Domain != "":
		return fmt.Errorf("NATS at %s finds no JetStream in the domain %q: correct --nats-domain, or check the link between the leaf node and its hub",
			q.config.hosts(), q.config.Domain)
	case enabled:
		return fmt.Errorf("JetStream is off for this user's account on NATS at %s: enable it for the account, or log in as another user", q.config.hosts())
	default:
		return fmt.Errorf("JetStream is off on NATS at %s: start the server with -js or, if it is a leaf node, set --nats-domain to the domain of its hub",
			q.config.hosts())
	}
}

func (q *Queue) errTooOld(finding string) error {
	return fmt.Errorf("NATS at %s %s, but Wordmill needs version %d.%d or later: upgrade the server", q.config.hosts(), finding, oldestMajor, oldestMinor)
}
