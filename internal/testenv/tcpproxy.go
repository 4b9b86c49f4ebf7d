package testenv

import (
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// TCPProxy stands before any server, and breaks connections on demand.
type TCPProxy struct {
	// Address is the proxy's host:port, and URL is the target with Address in place of its own.
	Address, URL string

	mu      sync.Mutex
	resumed *sync.Cond
	stalled bool
	closed  bool
	open    map[net.Conn]bool
	// byteTime is what one byte takes on a throttled link, and freeAt is when the link has sent all so far.
	byteTime time.Duration
	freeAt   time.Time
	delay    atomic.Int64
}

// StartTCPProxy starts a proxy for target, which is host:port or a URL such as NATS.URL.
func StartTCPProxy(t testing.TB, target string) *TCPProxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := target[strings.LastIndexAny(target, "/@")+1:]
	p := &TCPProxy{Address: listener.Addr().String(), open: map[net.Conn]bool{}}
	p.URL = strings.TrimSuffix(target, address) + p.Address
	p.resumed = sync.NewCond(&p.mu)

	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", address)
			if err != nil {
				_ = client.Close()
				continue
			}
			running.Go(func() { p.relay(client, server) })
			running.Go(func() { p.relay(server, client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.set(&p.closed, true)
		p.Cut()
		running.Wait()
	})
	return p
}

// Cut closes every open connection. New ones are still accepted.
func (p *TCPProxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.open {
		_ = conn.Close()
	}
}

// Stall holds back every byte, on old and new connections, until Resume.
func (p *TCPProxy) Stall() { p.set(&p.stalled, true) }

// Resume ends a stall, and delivers what it held back.
func (p *TCPProxy) Resume() { p.set(&p.stalled, false) }

// Throttle makes all connections, in both directions, share a link of so many bytes a second.
func (p *TCPProxy) Throttle(bytesPerSecond int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.byteTime = time.Second / time.Duration(bytesPerSecond)
}

// Delay makes all bytes take some time to arrive, in each direction.
func (p *TCPProxy) Delay(oneWay time.Duration) { p.delay.Store(int64(oneWay)) }

// reserve returns how long some bytes must wait for the link.
func (p *TCPProxy) reserve(bytes int) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := max(0, time.Until(p.freeAt)) + time.Duration(bytes)*p.byteTime
	p.freeAt = time.Now().Add(wait)
	return wait
}

func (p *TCPProxy) set(flag *bool, value bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*flag = value
	p.resumed.Broadcast()
}

func (p *TCPProxy) relay(from, to net.Conn) {
	p.mu.Lock()
	p.open[from] = true
	p.mu.Unlock()
	defer func() {
		_, _ = from.Close(), to.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, from)
	}()
	var sent chan struct{}
	defer func() {
		if sent != nil {
			<-sent
		}
	}()
	for p.awaitFlow() {
		buffer := make([]byte, 32<<10)
		n, err := from.Read(buffer)
		if !p.awaitFlow() || err != nil {
			return
		}
		time.Sleep(p.reserve(n))

		// Bytes that are on their way do not hold up those behind them.
		delay, before, done := time.Duration(p.delay.Load()), sent, make(chan struct{})
		sent = done
		time.AfterFunc(delay, func() {
			defer close(done)
			if before != nil {
				<-before
			}
			if _, err := to.Write(buffer[:n]); err != nil {
				_ = from.Close()
			}
		})
		if delay == 0 {
			<-done
		}
	}
}

// awaitFlow sits out a stall, and reports whether the proxy still runs.
func (p *TCPProxy) awaitFlow() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.stalled && !p.closed {
		p.resumed.Wait()
	}
	return !p.closed
}
