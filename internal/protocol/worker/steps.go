package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/support/panics"
)

// perform takes the task through the steps that are not done yet.
func (a *attempt) perform(ctx context.Context) error {
	if !a.spec.Has(a.task) {
		return errNoSuchTask
	}
	ledger, err := a.system.Queue.OpenLedger(ctx, a.task.Job)
	if err != nil {
		return err
	}
	var winner queue.Entry
	first, last := a.spec.Sequences(a.task.Phase)
	if ledger.Length < first-1 {
		return errTooEarly
	} else if ledger.Length >= first {
		if winner, err = ledger.Find(ctx, a.task); err != nil {
			return err
		}
	}
	if winner.Sequence != 0 && winner.Sequence != last {
		return nil // The task is done, however often its workers have crashed.
	}
	if winner.Sequence == 0 && a.spec.Edition != job.CurrentEdition {
		if err := a.adopt(ctx, ledger); err != nil {
			return err
		}
	}
	a.publishing = winner.Sequence == a.spec.LastSequence()

	return a.countingCrashes(ctx, func() error { return a.finish(ctx, ledger, winner) })
}

// finish gives the task a commit, unless it has one, and starts what follows from that.
func (a *attempt) finish(ctx context.Context, ledger *queue.Ledger, winner queue.Entry) (err error) {
	writeCtx, stopWriting := context.WithCancelCause(ctx)
	defer stopWriting(nil)
	a.written.Store(winner.Sequence != 0)
	if a.system.Embedded == nil {
		var watching sync.WaitGroup
		defer watching.Wait()
		watchCtx, stopWatching := context.WithCancel(ctx)
		defer stopWatching()
		watching.Go(func() { a.watchPace(watchCtx, ledger, stopWriting) })
	}

	if winner.Sequence == 0 {
		ended := a.announce()
		winner, err = a.writeAndCommit(ctx, writeCtx, ledger)
		ended(ctx, winner, err)
		if err != nil {
			return err
		}
		a.written.Store(true)
		if winner.Attempt != a.id && a.hasBackup.Load() {
			return nil // The backup has the message, and is the quicker one to go on.
		}
		a.publishing = winner.Sequence == a.spec.LastSequence()
	}
	return a.followUp(ctx, ledger, winner)
}

// writeAndCommit returns the commit that won. writeCtx ends early if that is another attempt's.
func (a *attempt) writeAndCommit(ctx, writeCtx context.Context, ledger *queue.Ledger) (queue.Entry, error) {
	started := time.Now()
	commit, err := a.write(writeCtx)
	if err != nil {
		// The failure does not matter if a duplicate attempt has done the task meanwhile.
		winner, findErr := ledger.Find(ctx, a.task)
		if findErr != nil || winner.Sequence == 0 {
			return queue.Entry{}, errors.Join(err, a.discardOwn(ctx))
		}
		return winner, a.discardOwn(ctx)
	}
	commit.Number, commit.Attempt, commit.Staged = a.task.Number, a.id, a.staged
	commit.Took, commit.InputBytes = time.Since(started), a.total.Load()
	if a.spec.Edition != job.CurrentEdition {
		commit.Edition = job.CurrentEdition
	}

	// A commit is worth a short delay to a stop: it saves the whole task.
	ctx, cancel := a.withShutdownGrace(ctx)
	defer cancel()
	// Watchers hear of this before the ledger shows it, so that they never count the task as both running and done.
	a.committing.Store(true)
	a.report()
	winner, err := ledger.Commit(ctx, a.task, commit)
	if err == nil && winner.Attempt != a.id {
		err = a.discardOwn(ctx)
	}
	return winner, err
}

func (a *attempt) write(ctx context.Context) (commit job.Commit, err error) {
	if !a.spec.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, a.spec.Deadline, lifecycle.ErrTimedOut)
		defer cancel()
	}
	// The panic is caught this early so that the attempt's end is recorded, and its uploads are discarded.
	err = panics.Catch(func() (err error) {
		commit, err = a.produce(ctx)
		return err
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return commit, err
}

// followUp starts what the commit makes possible, if it completes its phase.
func (a *attempt) followUp(ctx context.Context, ledger *queue.Ledger, winner queue.Entry) error {
	if _, last := a.spec.Sequences(a.task.Phase); winner.Sequence != last {
		return nil
	}
	if a.publishing {
		return a.system.Publish(ctx, a.spec, ledger, a.rewritePart)
	}
	phases := a.spec.Phases()
	next := phases[slices.Index(phases, a.task.Phase)+1]
	inputs, err := a.prepareInputs(ctx, ledger, next)
	if err != nil {
		return err
	}
	return a.system.Queue.PublishTasks(ctx, a.spec, next, inputs)
}

// discardOwn drops what this attempt staged. It is for when that is published already, or never will be.
func (a *attempt) discardOwn(ctx context.Context) error {
	ctx, cancel := a.withShutdownGrace(ctx)
	defer cancel()
	var errs []error
	for _, handle := range a.staged {
		errs = append(errs, a.system.Store.Discard(ctx, handle))
	}
	a.staged = nil
	return errors.Join(errs...)
}
