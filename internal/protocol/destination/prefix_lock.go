package destination

import (
	"context"
	"regexp"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// A job that cannot publish create-only first puts a lock object in OUT, and then
// lists OUT. Of two jobs that do so, at least one sees the other's lock, so only one
// goes on. The lock is named after its job, so deleting it late harms nobody. It has
// an upload record, by which Recover finds it.

var lockPattern = regexp.MustCompile(`^\.wordmill-\d{8}-\d{6}-[a-z0-9]{10}\.lock$`)

func lockName(id job.ID) string { return ".wordmill-" + string(id) + ".lock" }

// lock returns once no other job can publish in OUT before this one has ended.
func (p prefix) lock(ctx context.Context) error {
	own, err := p.Stage(ctx, lockName(p.spec.ID), Empty)
	if err != nil {
		return err
	}
	if err := p.files.Replace(ctx, own); err != nil {
		return err
	}
	// If two jobs see each other, the one whose lock sorts later gives up, and the other waits for that.
	rivals, err := p.awaitRivalLocks(ctx, func(rival job.Location) bool { return rival < own.Location })
	if len(rivals) > 0 {
		return taken(rivals[0])
	}
	return err
}

// breakStaleLocks deletes the locks that stay for so long that their jobs must have died.
func (p prefix) breakStaleLocks(ctx context.Context) error {
	stale, err := p.awaitRivalLocks(ctx, func(job.Location) bool { return false })
	if err != nil {
		return err
	}
	return forEach(ctx, stale, p.files.Delete)
}

// awaitRivalLocks waits for the locks of other jobs to go, and returns those that are
// still there after about a lease, or as soon as giveUp is true of one.
func (p prefix) awaitRivalLocks(ctx context.Context, giveUp func(job.Location) bool) ([]job.Location, error) {
	for looksLeft := 40; ; looksLeft-- {
		all, err := p.list(ctx, p.spec.Out)
		rivals := slices.DeleteFunc(all, func(at job.Location) bool {
			name, _ := at.Below(p.spec.Out)
			return !lockPattern.MatchString(name) || name == lockName(p.spec.ID)
		})
		if len(rivals) == 0 || looksLeft == 0 || slices.ContainsFunc(rivals, giveUp) {
			return rivals, err
		}
		if err := sleep.For(ctx, p.queue.Timing().ReportInterval()); err != nil {
			return nil, err
		}
	}
}

// replaceUnlessTaken looks before it writes, which under the lock is as good as create-only.
func (p prefix) replaceUnlessTaken(ctx context.Context, handle job.Handle) error {
	if published, err := p.isPublished(ctx, handle); published || err != nil {
		return err
	}
	return p.files.Replace(ctx, handle)
}
