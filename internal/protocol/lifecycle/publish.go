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
)

var errTotalOverflows = errors.New("the total of all counts does not fit in 64 bits")

// Publish makes the output of a job visible once all its tasks have committed,
// and marks it succeeded. It does nothing to a job that has ended.
func (s System) Publish(ctx context.Context, spec job.Spec, ledger *queue.Ledger, rewrite destination.Rewrite) error {
	total, tallies, err := sumCommits(ctx, spec, ledger)
	if err != nil {
		return err
	}
	if err := cmp.Or(bzip2.CheckSums(total.Counters.BlockSums), total.Counters.CheckField(spec.Reading)); err != nil {
		return err
	}
	var files []job.Handle
	for _, name := range result.FileNames(spec) {
		at := slices.IndexFunc(total.Staged, func(h job.Handle) bool { return h.Location == spec.Out.Join(name) })
		if at < 0 {
			return fmt.Errorf("no task has staged %s", spec.Out.Join(name))
		}
		files = append(files, total.Staged[at])
	}

	// The counts are right without a profile, so its failure must not end the job. A report then says what it lacks.
	if err := s.storeProfile(ctx, spec, tallies); err != nil && ctx.Err() != nil {
		return err
	}

	status, err := s.Queue.UpdateStatus(ctx, spec.ID, func(record *queue.Record[job.Status]) bool {
		switch status := &record.Value; {
		case status.State == job.Committing:
			return false
		case spec.Overdue():
			status.State, status.Error = job.Failed, ErrTimedOut.Error()
		default:
			status.State, status.Counters, status.Top, status.Marker = job.Committing, total.Counters, total.Top, files[spec.Parts()]
		}
		return true
	})
	if err != nil || status.State.Ended() {
		return err
	}

	if err := s.Destination(spec).Publish(ctx, files, rewrite); err != nil {
		return err
	}
	_, err = s.Queue.UpdateStatus(ctx, spec.ID, func(record *queue.Record[job.Status]) bool {
		record.Value.State = job.Succeeded
		return true
	})
	return err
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
