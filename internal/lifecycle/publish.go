package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

var errTotalOverflows = errors.New("the total of all counts passes 64 bits")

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
		if counters.Add(entry.Counters); counters.Words < entry.Counters.Words {
			return errTotalOverflows
		}
		handles = append(handles, entry.Staged...)
		top = job.KeepTop(append(top, entry.Top...))
	}
	if err := counters.CheckField(spec.Reading); err != nil {
		return err
	}
	_, marker, err := takeMarker(spec.Out, handles)
	if err != nil {
		return err
	}

	status, err := s.Queue.UpdateStatus(ctx, spec.ID, func(record *queue.Record[job.Status]) bool {
		switch status := &record.Value; {
		case status.State == job.Committing:
			return false
		case spec.Overdue():
			status.State, status.Error = job.Failed, ErrTimedOut.Error()
		default:
			status.State, status.Counters, status.Top, status.Marker = job.Committing, counters, top, marker
		}
		return true
	})
	if err != nil || status.State.Ended() {
		return err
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
	if _, err := missingParts(ctx, files, out, parts); err != nil {
		return err
	}
	if err := files.Publish(ctx, parts[0]); err != nil {
		return err
	}
	if err := forEach(ctx, parts[1:], files.Publish); err != nil {
		return err
	}
	// Publishing a part again fails if someone has deleted or replaced it meanwhile.
	missing, err := missingParts(ctx, files, out, parts)
	if err == nil {
		err = forEach(ctx, missing, files.Publish)
	}
	if err != nil {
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

// missingParts finds the parts that a listing does not show at their size. It
// refuses a rival whose parts have other names than ours.
func missingParts(ctx context.Context, files store.Store, out job.Location, parts []job.Handle) ([]job.Handle, error) {
	sizes := map[job.Location]int64{}
	for object, err := range files.List(ctx, out) {
		if err != nil {
			return nil, err
		}
		if name, _ := object.Location.Below(out); !job.IsPartName(name) {
			continue
		}
		if !slices.ContainsFunc(parts, func(h job.Handle) bool { return h.Location == object.Location }) {
			return nil, fmt.Errorf("%s %w", object.Location, store.ErrTaken)
		}
		sizes[object.Location] = object.Size
	}
	return slices.DeleteFunc(slices.Clone(parts), func(h job.Handle) bool {
		size, listed := sizes[h.Location]
		return listed && size == h.Size
	}), nil
}

func forEach[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
