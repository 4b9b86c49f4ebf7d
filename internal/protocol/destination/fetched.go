package destination

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// fetched is a result that the workers publish in scratch. Submit then prints it,
// or copies it to a local OUT, which it locks only for that moment.
type fetched struct{ base }

// local is the user's OUT.
func (f fetched) local() folder {
	f.spec.Out = f.spec.FetchTo
	return folder(f)
}

func (f fetched) printed() bool { return f.spec.FetchTo == "" }

func (f fetched) Check(ctx context.Context) error {
	if f.printed() {
		return nil
	}
	return f.local().Check(ctx)
}

// Reserve finds out before the counting whether the result could be delivered.
func (f fetched) Reserve(ctx context.Context) (Reservation, error) {
	if f.printed() {
		return f.unchanged(), nil
	}
	r, err := f.local().create(ctx)
	if r.Release(); err == nil {
		err = f.Check(ctx)
	}
	return f.unchanged(), err
}

// Publish needs no condition, since no other job writes to this folder.
func (f fetched) Publish(ctx context.Context, staged []job.Handle, rewrite Rewrite) error {
	return f.publishAll(ctx, staged, rewrite, f.files.Replace)
}

func (f fetched) Deliver(ctx context.Context, stdout io.Writer) error {
	if !f.printed() {
		return f.download(ctx)
	}
	for _, name := range result.PartNames(f.spec) {
		if err := store.Copy(ctx, stdout, f.files, f.spec.Out.Join(name)); err != nil {
			return err
		}
	}
	return nil
}

func (f fetched) Recover(ctx context.Context, status job.Status) error {
	err := f.clear(ctx, func(context.Context) (bool, error) { return true, nil })
	if status.State == job.Succeeded {
		return err
	}
	return errors.Join(err, unlessMissing(f.files.DeleteFolder(ctx, f.spec.Out)))
}

// download stages the whole result in OUT before it touches what is there.
func (f fetched) download(ctx context.Context) error {
	local := f.local()
	r, err := local.lock(ctx)
	for ; errors.Is(err, errBusy); r, err = local.lock(ctx) {
		if err := sleep.For(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
	defer r.Release()
	if err != nil || f.spec.Key != "" && f.isDelivered(ctx) {
		return err
	}
	// This comes before staging, because a staged _SUCCESS would make any parts here look like leftovers.
	if err := local.checkContents(ctx); err != nil {
		return err
	}

	staged, err := collect(ctx, result.FileNames(f.spec), func(ctx context.Context, name string) (job.Handle, error) {
		return store.StageWith(ctx, f.files, local.spec.Out.Join(name), func(w io.Writer) error {
			return store.Copy(ctx, w, f.files, f.spec.Out.Join(name))
		})
	})
	defer func() {
		begun := slices.DeleteFunc(staged, func(h job.Handle) bool { return h.Upload == "" })
		_ = forEach(context.WithoutCancel(ctx), begun, f.files.Discard) // If this fails, the next job in OUT does it.
	}()
	if err != nil {
		return err
	}

	// The remaining steps are quick. They ignore ctx, because stopping half-way would lose both results.
	ctx = context.WithoutCancel(ctx)
	if err := local.removeOld(ctx); err != nil {
		return err
	}
	return local.Publish(ctx, staged, nil) // A local file is never damaged, so none is written again.
}

// isDelivered reports whether OUT holds this job's result and nothing else, as after an earlier submit with the same key.
func (f fetched) isDelivered(ctx context.Context) bool {
	local, names := f.local(), result.FileNames(f.spec)
	local.spec.Overwrite = true
	if held, err := local.oldResult(ctx); err != nil || len(held) != len(names) {
		return false
	}
	for _, name := range names {
		there, published := sha256.New(), sha256.New()
		err := errors.Join(store.Copy(ctx, there, f.files, local.spec.Out.Join(name)), store.Copy(ctx, published, f.files, f.spec.Out.Join(name)))
		if err != nil || !bytes.Equal(there.Sum(nil), published.Sum(nil)) {
			return false
		}
	}
	return true
}
