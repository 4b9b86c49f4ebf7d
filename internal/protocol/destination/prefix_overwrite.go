package destination

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
)

// An earlier result stays whole until the new job is committing. Then its _SUCCESS
// is deleted, together with every file whose name the new result does not have. The
// new parts replace the rest.
//
// A delete cannot be made conditional, so one that arrives late would remove a new
// file. That is why no part is deleted that can be replaced, and why only one process
// deletes at a time: the one that the status names as the remover.

var errLostTurn = errors.New("another process is removing the earlier result")

func (p prefix) MakeRoom(ctx context.Context) error {
	// The workers inside submit have its rights, so they need no help.
	if !p.spec.Overwrite || p.spec.Embedded {
		return nil
	}
	return p.awaitOldRemoved(ctx)
}

// awaitOldRemoved removes the earlier result, or waits while another process does.
func (p prefix) awaitOldRemoved(ctx context.Context) error {
	var failure error
	for {
		seen, err := p.queue.Status(ctx, p.spec.ID)
		switch status := seen.Value; {
		case err != nil || status.OldRemoved:
			return err
		case status.State != job.Committing:
			return queue.ErrJobEnded
		case status.Remover != "" || failure != nil:
			// Another process is at work, or one with more rights may take over.
			now, err := p.queue.AwaitStatusChange(ctx, seen)
			if err != nil {
				return err
			}
			if now.Revision != seen.Revision {
				continue
			}
		}
		if failure != nil {
			return fmt.Errorf("--overwrite cannot remove the earlier result (%w): unless submit waits for the job, "+
				"the reduce workers need the right to delete in OUT", failure)
		}
		if failure = p.removeOld(ctx, seen.Revision); errors.Is(failure, errLostTurn) {
			failure = nil
		} else if errors.Is(failure, ErrRefused) || errors.Is(failure, store.ErrTaken) {
			return failure
		}
	}
}

// removeOld becomes the remover, unless the status has changed since a revision, and does that work.
func (p prefix) removeOld(ctx context.Context, revision uint64) error {
	me := rand.Text()
	// asRemover rewrites the status, which is also the heartbeat that keeps others from taking over.
	asRemover := func(change func(*job.Status)) error {
		mine := false
		_, err := p.queue.UpdateStatus(ctx, p.spec.ID, func(record *queue.Record[job.Status]) bool {
			if mine = record.Revision == revision || record.Value.Remover == me; mine {
				record.Value.Remover = me
				change(&record.Value)
			}
			return mine
		})
		if err == nil && !mine {
			return errLostTurn
		}
		return err
	}

	// An embedded job has no claim that others can see. Separate workers have one, and may lack the right to remove a lock.
	if p.spec.Embedded {
		if err := p.lock(ctx); err != nil {
			return err
		}
	}
	// Listing comes first, so that the list cannot hold a _SUCCESS that this job has published.
	old, err := p.oldResult(ctx)
	if err != nil {
		return err
	}
	replaced := slices.DeleteFunc(result.FileNames(p.spec), func(name string) bool { return name == result.SuccessName })
	old = slices.DeleteFunc(old, func(name string) bool { return slices.Contains(replaced, name) || lockPattern.MatchString(name) })
	for len(old) > 0 {
		if err := asRemover(func(*job.Status) {}); err != nil {
			return err
		}
		// A delete that waited out an outage could land after another process has taken over.
		tryCtx, cancel := context.WithTimeout(ctx, p.queue.Timing().RequestTimeout())
		err := p.files.Delete(tryCtx, p.spec.Out.Join(old[0]))
		timedOut := tryCtx.Err() != nil && ctx.Err() == nil
		cancel()
		switch {
		case err == nil:
			old = old[1:]
		case !timedOut:
			_ = asRemover(func(status *job.Status) { status.Remover = "" }) // If this fails, the others only wait a little longer.
			return err
		}
	}
	return asRemover(func(status *job.Status) { status.OldRemoved = true })
}

// overOldResult lets each part replace the old one of its name. A job of another
// cluster may be doing the same, so _SUCCESS is published only over this job's own parts.
func (p prefix) overOldResult(staged []job.Handle, createOnly publishFile) publishFile {
	success := p.spec.Out.Join(result.SuccessName)
	return func(ctx context.Context, handle job.Handle) error {
		if handle.Location != success {
			return p.files.Replace(ctx, handle)
		}
		err := forEach(ctx, staged, func(ctx context.Context, file job.Handle) error {
			published, err := p.isPublished(ctx, file)
			if err == nil && !published && file.Location != success {
				return taken(file.Location)
			}
			return err
		})
		if err != nil {
			return err
		}
		return createOnly(ctx, handle)
	}
}
