package queue

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"
)

// maxProbes is the most addresses that are probed after a failed try.
const maxProbes = 8

// recordingDialer remembers which addresses accepted a TCP connection.
type recordingDialer struct {
	timeout  time.Duration
	accepted chan string
	// silent is signalled when one of them sends nothing at first.
	silent chan struct{}
}

// Dial implements nats.CustomDialer.
func (d *recordingDialer) Dial(network, address string) (net.Conn, error) {
	started := time.Now()
	conn, err := net.DialTimeout(network, address, d.timeout)
	if err != nil {
		return nil, err
	}
	offer(d.accepted, address)
	// A greeting takes one round trip, as the connection did.
	const margin = 50 * time.Millisecond
	return &awaitedConn{conn, time.AfterFunc(2*time.Since(started)+margin, func() { offer(d.silent, struct{}{}) })}, nil
}

func offer[T any](to chan T, value T) {
	select {
	case to <- value:
	default:
	}
}

// awaitedConn stops a timer when the server has said something.
type awaitedConn struct {
	net.Conn
	silence *time.Timer
}

func (c *awaitedConn) Read(p []byte) (int, error) {
	defer c.silence.Stop()
	return c.Conn.Read(p)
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
