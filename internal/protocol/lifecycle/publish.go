package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/reading/compressed/bzip2"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

var errTotalOverflows = errors.New("the total of all counts does not fit in 64 bits")

// ErrStillSubmitting says that a job cannot be published yet. It is no reason to fail the job.
var ErrStillSubmitting = errors.New("the job's submit has not finished probing OUT")

// Publish makes the output of a job visible once all its tasks have committed,
// and marks it succeeded. It does nothing to a job that has ended.
func (s System) Publish(ctx context.Context, spec job.Spec, ledger *queue.Ledger, rewrite destination.Rewrite) error {
	total, tallies, err := sumCommits(ctx, spec, ledger)
	if err != nil {
		return err
	}
	total.Counters.FoundConsulted |= spec.FoundInFolders
	if err := cmp.Or(bzip2.CheckSums(total.Counters.BlockSums), total.Counters.CheckField(spec.Reading)); err != nil {
		return err
	}
	staged, err := inOrder(spec, total.Staged)
	if err != nil {
		return err
	}
	parts, marker := staged[:spec.Parts()], staged[spec.Parts()]
	manifest := result.NewManifest(spec, total.Counters, parts)
	var stagedManifest job.Handle
	err = overlap.Run(ctx, func(ctx context.Context) error {
		return s.awaitProbe(ctx, spec.ID)
	}, func(ctx context.Context) (err error) {
		stagedManifest, err = s.stageManifest(ctx, spec, manifest)
		return err
	}, func(ctx context.Context) error {
		_ = s.storeProfile(ctx, spec, total.Counters.Distinct, tallies) // The counts are right without it. A report then says what it lacks.
		return context.Cause(ctx)
	})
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
			status.State, status.Counters, status.Top = job.Committing, total.Counters, total.Top
			status.Marker, status.Manifest = marker, stagedManifest
		}
		return true
	})
	if err != nil || status.State.Ended() {
		return err
	}

	if spec.HasManifest() {
		staged = slices.Insert(staged, len(parts), status.Manifest)
	}
	// The task may have read its spec before submit had probed OUT.
	err = s.Destination(status.Spec).Publish(ctx, staged, func(ctx context.Context, file int, stage destination.Stager) (job.Handle, error) {
		if file == len(parts) {
			return stage(ctx, manifest.Write)
		}
		return rewrite(ctx, file, stage)
	})
	if err != nil {
		return err
	}
	_, err = s.Queue.UpdateStatus(ctx, spec.ID, func(record *queue.Record[job.Status]) bool {
		record.Value.State = job.Succeeded
		return true
	})
	return err
}

// awaitProbe waits only briefly. The caller holds a slot, which a submit with a bad link must not keep from other jobs.
func (s System) awaitProbe(ctx context.Context, id job.ID) error {
	if record, err := s.Queue.Status(ctx, id); err != nil || record.Value.State != job.Submitting {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.Queue.Timing().RequestTimeout(), ErrStillSubmitting)
	defer cancel()
	if err := s.AwaitSubmitted(ctx, id); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// inOrder returns the staged parts by their numbers, and then _SUCCESS.
func inOrder(spec job.Spec, staged []job.Handle) (files []job.Handle, _ error) {
	for _, name := range append(result.PartNames(spec), result.SuccessName) {
		at := slices.IndexFunc(staged, func(h job.Handle) bool { return h.Location == spec.Out.Join(name) })
		if at < 0 {
			return nil, fmt.Errorf("no task has staged %s", spec.Out.Join(name))
		}
		files = append(files, staged[at])
	}
	return files, nil
}

// stageManifest stages nothing if the job has no manifest, or if an earlier attempt has put its own in the status.
func (s System) stageManifest(ctx context.Context, spec job.Spec, manifest result.Manifest) (job.Handle, error) {
	record, err := s.Queue.Status(ctx, spec.ID)
	if err != nil || !spec.HasManifest() || !record.Value.State.Stoppable() {
		return job.Handle{}, err
	}
	return s.Destination(spec).Stage(ctx, result.ManifestName, manifest.Write)
}

// sumCommits adds up the counters, the top words and the staged files of a complete
// ledger. It also returns the commits that have left a tally.
func sumCommits(ctx context.Context, spec job.Spec, ledger *queue.Ledger) (total job.Commit, tallies []job.Commit, _ error) {
	for entry, err := range ledger.Read(ctx, 1, spec.LastSequence()) {
		if err != nil {
			return total, nil, err
		}
		// A worker of an earlier release may have committed just as its job was adopted.
		if phase, _ := spec.PhaseAfter(entry.Sequence - 1); entry.Sequence == 1 {
			total.Edition = entry.Edition
		} else if phase.ReadsSplits() && entry.Edition != total.Edition {
			return total, nil, job.ErrMixedEditions
		}
		total.Counters.BlockSums = bzip2.JoinSums(total.Counters.BlockSums, entry.Counters.BlockSums)
		total.Counters.Add(entry.Counters)
		if total.Counters.Words < entry.Counters.Words {
			return total, nil, errTotalOverflows
		}
		total.Staged = append(total.Staged, entry.Staged...)
		total.Top = job.KeepTop(append(total.Top, entry.Top...))
		if entry.TallyBytes > 0 {
			tallies = append(tallies, entry.Commit)
		}
	}
	return total, tallies, nil
}
