package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/spill"
	"github.com/wordmill/wordmill/internal/store"
)

// inspectOut is listOut for one who does not hold OUT yet. A local result that a
// killed process left unfinished is no obstacle: whoever holds OUT next removes it.
func (c Client) inspectOut(ctx context.Context, files store.Store, r Request) ([]job.Location, error) {
	r.Overwrite = r.Overwrite || !r.Out.IsS3() && isUnfinished(ctx, files, r.Out)
	return c.listOut(ctx, files, r)
}

// listOut refuses an OUT that holds anything, except an earlier result that the
// request would overwrite. It returns that result's files, the marker first.
func (c Client) listOut(ctx context.Context, files store.Store, r Request) (old []job.Location, err error) {
	refuseStranger := func(name string) error {
		switch {
		case !isOutputName(name) && r.Overwrite:
			return fmt.Errorf("OUT %s holds %q, which is not a job's output, so --overwrite leaves it alone: choose another OUT", r.Out, name)
		case !isOutputName(name):
			return fmt.Errorf("OUT %s already holds %q: choose a new or empty folder", r.Out, name)
		case !r.Overwrite:
			return fmt.Errorf("OUT %s already holds a result: choose a new or empty folder, or add --overwrite", r.Out)
		}
		return nil
	}

	if _, key := r.Out.BucketKey(); key != "" || !r.Out.IsS3() {
		if _, err := files.Stat(ctx, r.Out); err == nil {
			return nil, fmt.Errorf("OUT %s is a file: name a new or empty folder", r.Out)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	if !r.Out.IsS3() {
		// A listing would not show empty folders, nor links that lead nowhere.
		entries, _ := os.ReadDir(string(r.Out))
		if at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return !e.Type().IsRegular() }); at >= 0 {
			return nil, refuseStranger(entries[at].Name() + "/")
		}
	}
	for object, err := range files.List(ctx, r.Out) {
		name, _ := object.Location.Below(r.Out)
		switch {
		case errors.Is(err, store.ErrNotFound) && sameBucket(r.Out, c.Scratch):
			return nil, nil // Submit makes the bucket
		case err != nil:
			return nil, err
		case name == spill.LockName:
			continue
		}
		if err := refuseStranger(name); err != nil {
			return nil, err
		}
		if old = append(old, object.Location); name == job.SuccessName {
			old[0], old[len(old)-1] = old[len(old)-1], old[0]
		}
	}
	return old, nil
}

// isOutputName knows the checksum files that Hadoop writes beside its output too.
func isOutputName(name string) bool {
	if summed, ok := strings.CutSuffix(name, ".crc"); ok {
		name = strings.TrimPrefix(summed, ".")
	}
	return name == job.SuccessName || job.IsPartName(name)
}

func sameBucket(a, b job.Location) bool {
	bucketA, _ := a.BucketKey()
	bucketB, _ := b.BucketKey()
	return a.IsS3() && b.IsS3() && bucketA == bucketB
}

// clearClaimed deletes the earlier result in an OUT on S3. A delete cannot be
// made conditional, so the claim is confirmed right before each.
func (c Client) clearClaimed(ctx context.Context, r Request, id job.ID) error {
	return c.clearOut(ctx, r, func() error {
		held, err := c.Queue.HoldsClaim(ctx, r.Out, id)
		if err == nil && !held {
			return fmt.Errorf("the job has lost its claim on %s", r.Out)
		}
		return err
	})
}

// clearOut deletes an earlier result, the marker first, so that no reader takes the rest for whole.
func (c Client) clearOut(ctx context.Context, r Request, mayDelete func() error) error {
	old, err := c.listOut(ctx, c.Store, r)
	if err != nil {
		return err
	}
	for _, file := range old {
		if err := mayDelete(); err != nil {
			return err
		}
		if err := c.Store.Delete(ctx, file); err != nil {
			return err
		}
	}
	return nil
}
