package crash

import (
	"context"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// gatedStore puts each call to its process's admit.
type gatedStore struct {
	files   store.Store
	process *process
}

// change makes a call that writes.
func (s gatedStore) change(ctx context.Context, verb string, at job.Location, call func(context.Context) error) error {
	return s.pass(ctx, verb, at, true, func(ctx context.Context) error {
		return s.process.world.supervise(s.process, verb, at, func() error { return call(ctx) })
	})
}

func (s gatedStore) pass(ctx context.Context, verb string, at job.Location, writes bool, call func(context.Context) error) error {
	w := s.process.world
	name := strings.NewReplacer(string(w.bucket), "", w.folder, "").Replace(string(at))
	switch s.process.admit(verb+" "+name, writes) {
	case diesBefore:
		return errDead
	case diesAfter:
		_ = call(ctx)
		s.process.markFaulted()
		return errDead
	case repeats:
		_ = call(ctx)
	case freezes:
		ctx = context.WithoutCancel(ctx) // it was past its last look at ctx
	case none:
	}
	return call(ctx)
}

func (s gatedStore) Stat(ctx context.Context, at job.Location) (object store.Object, _ error) {
	if w := s.process.world; at == w.out {
		w.yieldToSubmit(ctx, s.process)
	}
	err := s.pass(ctx, "Stat", at, false, func(context.Context) (err error) {
		object, err = s.files.Stat(ctx, at)
		return err
	})
	return object, err
}

func (s gatedStore) List(ctx context.Context, folder job.Location) iter.Seq2[store.Object, error] {
	if err := s.pass(ctx, "List", folder, false, func(context.Context) error { return nil }); err != nil {
		return func(yield func(store.Object, error) bool) { yield(store.Object{}, err) }
	}
	return s.files.List(ctx, folder)
}

func (s gatedStore) Open(ctx context.Context, at job.Location, version string, offset, length int64) (reader io.ReadCloser, _ error) {
	err := s.pass(ctx, "Open", at, false, func(context.Context) (err error) {
		reader, err = s.files.Open(ctx, at, version, offset, length)
		return err
	})
	return reader, err
}

func (s gatedStore) Staged(ctx context.Context, at job.Location) (handles []job.Handle, _ error) {
	err := s.pass(ctx, "Staged", at, false, func(ctx context.Context) (err error) {
		handles, err = s.files.Staged(ctx, at)
		return err
	})
	return handles, err
}

func (s gatedStore) Put(ctx context.Context, at job.Location, data []byte) error {
	return s.change(ctx, "Put", at, func(ctx context.Context) error { return s.files.Put(ctx, at, data) })
}

func (s gatedStore) Delete(ctx context.Context, at job.Location) error {
	return s.change(ctx, "Delete", at, func(ctx context.Context) error { return s.files.Delete(ctx, at) })
}

func (s gatedStore) DeleteFolder(ctx context.Context, at job.Location) error {
	return s.change(ctx, "DeleteFolder", at, func(ctx context.Context) error { return s.files.DeleteFolder(ctx, at) })
}

func (s gatedStore) MakeBucket(ctx context.Context, at job.Location) error {
	return s.change(ctx, "MakeBucket", at, func(ctx context.Context) error { return s.files.MakeBucket(ctx, at) })
}

func (s gatedStore) Publish(ctx context.Context, h job.Handle) error {
	if s.process.world.ignoresConditions {
		return s.Replace(ctx, h)
	}
	return s.change(ctx, "Publish", h.Location, func(ctx context.Context) error { return s.files.Publish(ctx, h) })
}

func (s gatedStore) Replace(ctx context.Context, h job.Handle) error {
	return s.change(ctx, "Replace", h.Location, func(ctx context.Context) error { return s.files.Replace(ctx, h) })
}

func (s gatedStore) Discard(ctx context.Context, h job.Handle) error {
	return s.change(ctx, "Discard", h.Location, func(ctx context.Context) error { return s.files.Discard(ctx, h) })
}

func (s gatedStore) Stage(ctx context.Context, at job.Location) (store.Upload, error) {
	if w := s.process.world; w.denied != "" && at == w.out.Join(w.denied) {
		return nil, fmt.Errorf("%s: access denied", at)
	}
	u := &gatedUpload{store: s, ctx: ctx, at: at}
	err := s.change(ctx, "Stage", at, func(ctx context.Context) (err error) {
		if u.Upload == nil || at.IsS3() { // a file has no reply to lose
			u.Upload, err = s.files.Stage(ctx, at)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return u, nil
}

func (s gatedStore) Restage(_ context.Context, damaged job.Handle) (store.Upload, error) {
	return nil, fmt.Errorf("%s was found damaged, though the store never crashed", damaged.Location)
}

type gatedUpload struct {
	store.Upload
	store  gatedStore
	ctx    context.Context
	at     job.Location
	handle job.Handle
}

func (u *gatedUpload) Finish() (job.Handle, error) {
	err := u.store.change(u.ctx, "Finish", u.at, func(context.Context) (err error) {
		if u.handle.Upload == "" {
			u.handle, err = u.Upload.Finish()
		}
		return err
	})
	return u.handle, err
}

func (u *gatedUpload) Abort() {
	if u.handle.Upload == "" {
		_ = u.store.change(u.ctx, "Abort", u.at, func(context.Context) error {
			u.Upload.Abort()
			return nil
		})
	}
}
