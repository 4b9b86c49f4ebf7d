package destination

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

// Some stores ignore the condition that makes a publish create-only, and others
// refuse it. Submit finds that out while the first tasks run, with a probe object in OUT.
// The probe is named after its job, so deleting it late harms nobody. It has an
// upload record, by which Recover finds it.

var probePattern = regexp.MustCompile(`^\.wordmill-\d{8}-\d{6}-[a-z0-9]{10}\.probe$`)

func probeName(id job.ID) string { return ".wordmill-" + string(id) + ".probe" }

func (p prefix) Probe(ctx context.Context) (job.Spec, error) {
	name := probeName(p.spec.ID)
	at := p.spec.Out.Join(name)
	// Deleting what does not exist yet shows whether the probe could be removed again.
	err := p.files.Delete(ctx, at)
	var probe job.Handle
	if err == nil {
		probe, err = p.Stage(ctx, name, Empty)
	}
	if errors.Is(err, store.ErrDenied) {
		return p.spec, p.checkWithoutProbe(ctx, at, err)
	}
	if err != nil {
		return p.spec, err
	}
	if err = p.files.Put(ctx, at, nil); err == nil {
		p.spec.Unconditional, err = p.publishOver(ctx, probe)
	}
	return p.spec, errors.Join(err, overlap.Run(ctx,
		func(ctx context.Context) error { return p.files.Discard(ctx, probe) },
		func(ctx context.Context) error { return p.files.Delete(ctx, at) }))
}

// publishOver tries to publish over an object, which a store ought to refuse.
func (p prefix) publishOver(ctx context.Context, probe job.Handle) (lacksCreateOnly bool, _ error) {
	err := p.files.Publish(ctx, probe)
	_, conflict := errors.AsType[store.DamagedError](err)
	switch {
	case err == nil, errors.Is(err, errors.ErrUnsupported):
		return true, nil
	case conflict: // This also proves that the store looked at the condition.
		return false, nil
	case !errors.Is(err, store.ErrTaken):
		return false, err
	case p.spec.Overwrite && errors.Is(p.files.Replace(ctx, probe), store.ErrDenied):
		return false, refusef("the policy of the bucket of OUT %s lets no object be replaced, so --overwrite cannot work there: choose a new OUT", p.spec.Out)
	}
	return false, nil
}

// checkWithoutProbe refuses what is sure to fail when submit may not write or delete
// in OUT. That alone is no reason to refuse, since separate workers may have more rights.
func (p prefix) checkWithoutProbe(ctx context.Context, at job.Location, denial error) error {
	if p.spec.Embedded {
		if p.spec.Overwrite {
			return fmt.Errorf("--overwrite needs the rights to write and to delete in OUT: %w", denial)
		}
		upload, err := p.files.Stage(ctx, p.spec.Out.Join(result.SuccessName))
		if err != nil {
			return err
		}
		upload.Abort()
	}
	// Completing an upload that does not exist finds the stores that refuse the
	// condition outright. Any other store is trusted to obey it.
	err := p.files.Publish(ctx, job.Handle{Location: at, Upload: "none", Parts: []string{"AAAAAA== none"}})
	if errors.Is(err, errors.ErrUnsupported) {
		return refusef("the store of OUT %s has no conditional writes, so a job must put a lock object there and remove it again: "+
			"give submit and the workers the rights to write and to delete in OUT", p.spec.Out)
	}
	return context.Cause(ctx)
}
