package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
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
		dialer := &recordingDialer{timeout: timeout, accepted: make(chan string, maxProbes)}
		conn, err := q.dial(ctx, dialer, wait)
		switch {
		case err == nil:
			q.conn = conn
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

// dial makes one try to connect. The client library takes no context, so the try runs in the background.
func (q *Queue) dial(ctx context.Context, dialer *recordingDialer, wait *wait) (*nats.Conn, error) {
	options := append(q.config.options(),
		nats.Name(q.config.Name),
		nats.InProcessServer(q.config.InProcess),
		nats.SetCustomDialer(dialer),
		nats.Timeout(dialer.timeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(q.Timing().reconnectDelay()),
		nats.PingInterval(q.Timing().pingInterval()),
		// A request that was buffered during an outage would arrive after its sender had given up on it.
		nats.ReconnectBufSize(-1),
		nats.ClosedHandler(func(*nats.Conn) { close(q.closed) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				q.denial.Store(&err)
			}
		}),
	)
	type result struct {
		conn *nats.Conn
		err  error
	}
	done := make(chan result)
	go func() {
		conn, err := nats.Connect(q.config.URL, options...)
		select {
		case done <- result{conn, err}:
		case <-ctx.Done():
			conn.Close()
		}
	}()
	for {
		select {
		case r := <-done:
			return r.conn, r.err
		case <-time.After(q.Timing().promptAnswer()):
			wait.note(q.errNoAnswer())
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// maxProbes is the most addresses that are probed after a failed try.
const maxProbes = 8

// recordingDialer remembers which addresses accepted a TCP connection.
type recordingDialer struct {
	timeout  time.Duration
	accepted chan string
}

// Dial implements nats.CustomDialer.
func (d *recordingDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, d.timeout)
	if err == nil {
		select {
		case d.accepted <- address:
		default:
		}
	}
	return conn, err
}

// probe finds out why the addresses that accepted a connection did not greet the
// client. NATS speaks first, so a stalled NATS and a healthy HTTP server are both
// silent. But the HTTP server rejects a line of the NATS protocol at once.
func (d *recordingDialer) probe(ctx context.Context, timeout time.Duration) (slowNATS bool, otherServer string) {
	const greeting = "INFO"
	for len(d.accepted) > 0 {
		address := <-d.accepted
		conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", address)
		if err != nil {
			continue
		}
		_ = conn.SetDeadline(time.Now().Add(timeout))
		_, _ = io.WriteString(conn, "PING\r\n")
		answer := make([]byte, len(greeting))
		_, err = io.ReadFull(conn, answer)
		_ = conn.Close()
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded) || string(answer) == greeting:
			return true, ""
		case err == nil:
			otherServer = address
		}
	}
	return false, otherServer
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
	if q.config.Domain == "" {
		q.js, err = jetstream.New(q.conn)
	} else {
		q.js, err = jetstream.NewWithDomain(q.conn, q.config.Domain)
	}
	if err != nil {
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
