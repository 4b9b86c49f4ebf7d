package crash

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// defect is what keeps a bad worker from finishing any task.
type defect string

const (
	// deniedRuns makes the worker hand its tasks over.
	deniedRuns defect = "denied runs"
	// stalledRuns makes the worker ask for backups.
	stalledRuns defect = "stalled runs"
)

// startBadWorker starts the healthy worker only once the bad one has met its defect, so that this is sure to happen.
func (w *world) startBadWorker(kind job.Kind, r role) {
	startHealthy := sync.OnceFunc(func() { w.startWorker(kind) })
	// With the consumers' lease, its heartbeats keep a stalled task from being delivered again.
	w.spawn(r, shortLease, func(p *process) {
		p.Store = defectiveStore{p.Store, w.defect, startHealthy}
		defer w.whenLost(p, startHealthy)()
		w.work(p.ctx, p, kind)
	})
}

// backupAfter lets only the scenario's stalled workers ask for backups.
func (w *world) backupAfter(p *process) time.Duration {
	if w.defect == stalledRuns && (p.role == badMapper || p.role == badReducer) {
		return 10 * time.Millisecond
	}
	return time.Hour
}

// defectiveStore can neither write nor read a run.
type defectiveStore struct {
	store.Store
	defect defect
	onMet  func()
}

func (s defectiveStore) refuse(ctx context.Context, at job.Location) error {
	if s.onMet(); s.defect == deniedRuns {
		return fmt.Errorf("%s: %w", at, store.ErrDenied)
	}
	<-ctx.Done()
	return ctx.Err()
}

func (s defectiveStore) Put(ctx context.Context, at job.Location, data []byte) error {
	if strings.Contains(string(at), "/runs/") {
		return s.refuse(ctx, at)
	}
	return s.Store.Put(ctx, at, data)
}

// Open fails a reducer when its upload has begun, which it must then clean up.
func (s defectiveStore) Open(ctx context.Context, at job.Location, version string, offset, length int64) (io.ReadCloser, error) {
	if strings.Contains(string(at), "/runs/") {
		return nil, s.refuse(ctx, at)
	}
	return s.Store.Open(ctx, at, version, offset, length)
}
