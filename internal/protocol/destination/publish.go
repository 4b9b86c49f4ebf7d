package destination

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/overlap"
	"github.com/wordmill/wordmill/internal/support/panics"
)

const (
	// requestsAtOnce hides the store's latency when a job has many parts.
	requestsAtOnce = 16
	// maxRewrites bounds the rewrites of one file. A committing job has no
	// deadline, so a store that loses every upload must not keep it for ever.
	maxRewrites = 5
)

// publishFile makes one staged file visible. Repeating it succeeds only while that file is still there.
type publishFile func(context.Context, job.Handle) error

// publishAll publishes a job's staged files, and writes again any that the store has damaged.
func (b base) publishAll(ctx context.Context, staged []job.Handle, rewrite Rewrite, publish publishFile) error {
	files, last := slices.Clone(staged), len(staged)-1
	for rewrites := make([]int, len(files)); ; {
		err := b.publishInOrder(ctx, files[:last], files[last], publish)
		damaged, ok := errors.AsType[store.DamagedError](err)
		if !ok {
			return err
		}
		i := slices.IndexFunc(files, func(h job.Handle) bool { return h.Location == damaged.Handle.Location })
		if rewrites[i]++; rewrites[i] > maxRewrites {
			return fmt.Errorf("%w, although the file was written again %d times", err, maxRewrites)
		}
		// The new upload needs no commit. Its bytes are the same whoever writes them,
		// and its upload record lets Recover discard that of a late worker.
		if stage := b.restager(files[i]); i == last {
			files[i], err = stage(ctx, Empty)
		} else {
			files[i], err = rewrite(ctx, i, stage)
		}
		if err != nil {
			return err
		}
	}
}

// publishInOrder publishes the first part alone, so that of two racing jobs only one gets any further.
// _SUCCESS goes last, once all the parts have been seen to be there. The files end with the manifest, if the job has one.
func (b base) publishInOrder(ctx context.Context, files []job.Handle, success job.Handle, publish publishFile) error {
	parts, manifest := files[:b.spec.Parts()], files[b.spec.Parts():]
	if _, err := b.missingParts(ctx, parts); err != nil {
		return err
	}
	if err := publish(ctx, parts[0]); err != nil {
		return err
	}
	if err := forEach(ctx, parts[1:], publish); err != nil {
		return err
	}
	err := overlap.Run(ctx, func(ctx context.Context) error {
		missing, err := b.missingParts(ctx, parts)
		if err != nil {
			return err
		}
		// This fails for a part that someone has deleted or replaced, and not for one that a listing merely omits.
		return forEach(ctx, missing, publish)
	}, func(ctx context.Context) error {
		return forEach(ctx, manifest, publish)
	})
	if err != nil {
		return err
	}
	return publish(ctx, success)
}

// missingParts finds the parts that a listing does not show at their size. It
// fails if OUT holds a part of another name, which must be another job's.
func (b base) missingParts(ctx context.Context, parts []job.Handle) ([]job.Handle, error) {
	sizes := map[job.Location]int64{}
	for object, err := range b.files.List(ctx, b.spec.Out) {
		if err != nil {
			return nil, err
		}
		if name, _ := object.Location.Below(b.spec.Out); !result.IsPartName(name) {
			continue
		}
		if !slices.ContainsFunc(parts, func(h job.Handle) bool { return h.Location == object.Location }) {
			return nil, taken(object.Location)
		}
		sizes[object.Location] = object.Size
	}
	return slices.DeleteFunc(slices.Clone(parts), func(h job.Handle) bool {
		size, listed := sizes[h.Location]
		return listed && size == h.Size
	}), nil
}

func taken(at job.Location) error { return fmt.Errorf("%s %w", at, store.ErrTaken) }

func forEach[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	_, err := collect(ctx, items, func(ctx context.Context, item T) (struct{}, error) { return struct{}{}, do(ctx, item) })
	return err
}

// collect handles several items at a time, and returns each one's result in its place, even after an error.
func collect[T, R any](ctx context.Context, items []T, do func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for i, item := range items {
		group.Go(func() error {
			return panics.Catch(func() (err error) {
				results[i], err = do(ctx, item)
				return err
			})
		})
	}
	return results, group.Wait()
}
