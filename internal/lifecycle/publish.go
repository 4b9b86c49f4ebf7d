package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// Publish makes the output of a job visible once all its tasks have committed,
// and marks it succeeded. It does nothing to a job that has ended.
func (s System) Publish(ctx context.Context, spec job.Spec, ledger *queue.Ledger) error {
	var counters job.Counters
	var handles []job.Handle
	var top []job.WordCount
	phases := spec.Phases()
	_, last := spec.Sequences(phases[len(phases)-1])
	for entry, err := range ledger.Read(ctx, 1, last) {
		if err != nil {
			return err
		}
		counters.Add(entry.Counters)
		handles = append(handles, entry.Staged...)
		top = job.KeepTop(append(top, entry.Top...))
	}
	_, marker, err := takeMarker(spec.Out, handles)
	if err != nil {
		return err
	}

	status, err := s.Queue.UpdateStatus(ctx, spec.ID, func(record *queue.Record[job.Status]) bool {
		if record.Value.State == job.Committing || spec.Overdue() {
			return false
		}
		record.Value.State = job.Committing
		record.Value.Counters, record.Value.Top, record.Value.Marker = counters, top, marker
		return true
	})
	switch {
	case err != nil || status.State.Ended():
		return err
	case status.State != job.Committing:
		return ErrTimedOut
	}

	if err := PublishOutput(ctx, s.Store, spec.Out, handles); err != nil {
		return err
	}
	_, err = s.Queue.UpdateStatus(ctx, spec.ID, func(record *queue.Record[job.Status]) bool {
		record.Value.State = job.Succeeded
		return true
	})
	return err
}

// PublishOutput publishes the parts and the marker of one output folder. The
// first part goes alone, so that of two rivals only one publishes anything, and
// the marker goes last.
func PublishOutput(ctx context.Context, files store.Store, out job.Location, handles []job.Handle) error {
	parts, marker, err := takeMarker(out, handles)
	if err != nil {
		return err
	}
	if err := refuseOtherParts(ctx, files, out, parts); err != nil {
		return err
	}
	if err := files.Publish(ctx, parts[0]); err != nil {
		return err
	}
	if err := forEach(ctx, parts[1:], files.Publish); err != nil {
		return err
	}
	if err := refuseOtherParts(ctx, files, out, parts); err != nil {
		return err
	}
	return files.Publish(ctx, marker)
}

// takeMarker parts an output's handles into the parts, in order, and _SUCCESS.
func takeMarker(out job.Location, handles []job.Handle) (parts []job.Handle, marker job.Handle, err error) {
	for _, handle := range handles {
		if handle.Location == out.Join(job.SuccessName) {
			marker = handle
		} else {
			parts = append(parts, handle)
		}
	}
	if marker.Location == "" || len(parts) == 0 {
		return nil, marker, fmt.Errorf("the staged output for %s is not whole", out)
	}
	slices.SortFunc(parts, func(a, b job.Handle) int { return cmp.Compare(a.Location, b.Location) })
	return parts, marker, nil
}

// refuseOtherParts notices a rival whose parts have other names than ours.
func refuseOtherParts(ctx context.Context, files store.Store, out job.Location, parts []job.Handle) error {
	for object, err := range files.List(ctx, out) {
		if err != nil {
			return err
		}
		name, _ := object.Location.Below(out)
		if job.IsPartName(name) && !slices.ContainsFunc(parts, func(h job.Handle) bool { return h.Location == object.Location }) {
			return fmt.Errorf("%s %w", object.Location, store.ErrTaken)
		}
	}
	return nil
}

func forEach[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
