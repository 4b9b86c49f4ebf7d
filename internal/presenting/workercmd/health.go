package workercmd

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/protocol/worker"
	"github.com/wordmill/wordmill/internal/queue"
)

const headerTimeout = 3 * time.Second

// health answers an orchestrator's probes. A worker is healthy while it runs,
// since a restart does not help in an outage, and ready while it takes tasks.
type health struct {
	server   http.Server
	stopping <-chan struct{}
	// running is nil until the worker has reached NATS.
	running atomic.Pointer[running]
}

type running struct {
	queue  *queue.Queue
	worker *worker.Worker
}

func (h *health) watch(q *queue.Queue, w *worker.Worker) { h.running.Store(&running{q, w}) }

// unready says why the worker takes no tasks, or returns "" if it takes them.
func (h *health) unready() string {
	select {
	case <-h.stopping:
		return "draining"
	default:
	}
	r := h.running.Load()
	if r == nil || !r.queue.Connected() {
		return "waiting for NATS"
	}
	return r.worker.Unready()
}

// serve listens at address, if there is one.
func (h *health) serve(ctx context.Context, address string, metrics http.Handler) error {
	if address == "" {
		return nil
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		return cli.Usagef("--listen must be HOST:PORT, such as 127.0.0.1:8081")
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if cause := h.unready(); cause != "" {
			http.Error(w, cause, http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	h.server.Handler, h.server.ReadHeaderTimeout = routes, headerTimeout
	go func() { _ = h.server.Serve(listener) }()
	return nil
}

func (h *health) close() { _ = h.server.Close() }
