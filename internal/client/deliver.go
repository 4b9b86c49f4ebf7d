package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/lifecycle"
	"github.com/wordmill/wordmill/internal/store"
)

// Deliver brings the result of a succeeded job from scratch to a local OUT, or
// to stdout. It does nothing if the workers wrote OUT themselves.
func (j *Job) Deliver(ctx context.Context, stdout io.Writer) (err error) {
	if j.Spec.Out != j.Spec.Results() {
		return nil
	}
	if j.request.Out == "" {
		err = j.print(ctx, stdout)
	} else {
		err = j.download(ctx)
	}
	// A result that could not be delivered is left to expire, as is one that a key may ask for again.
	if j.Spec.Key == "" && (err == nil || j.request.Out == "" || ctx.Err() != nil) {
		tidyCtx, cancel := j.client.tidyContext(ctx)
		defer cancel()
		_ = j.client.Store.DeleteFolder(tidyCtx, j.Spec.Results()) // or else it expires
	}
	return err
}

func (j *Job) print(ctx context.Context, stdout io.Writer) error {
	for _, name := range j.Spec.OutputNames() {
		if err := store.Copy(ctx, stdout, j.client.Store, j.Spec.Out.Join(name)); err != nil {
			return err
		}
	}
	return nil
}

// download stages the whole result in OUT before it touches what is there.
func (j *Job) download(ctx context.Context) error {
	c, out := j.client, j.request.Out
	folder, err := holdOutFolder(ctx, c.Store, out, true)
	if folder != nil {
		defer folder.release()
	}
	if err != nil || j.Spec.Key != "" && j.alreadyDelivered(ctx) {
		return err
	}

	var handles []job.Handle
	defer func() {
		for _, handle := range handles {
			_ = c.Store.Discard(context.WithoutCancel(ctx), handle)
		}
	}()
	for _, name := range j.Spec.OutputNames() {
		handle, err := store.StageWith(ctx, c.Store, out.Join(name), func(w io.Writer) error {
			return store.Copy(ctx, w, c.Store, j.Spec.Out.Join(name))
		})
		if err != nil {
			return err
		}
		handles = append(handles, handle)
	}

	// What is left is quick, and would lose both results if it stopped half-way.
	ctx = context.WithoutCancel(ctx)
	if err := c.clearOut(ctx, j.request, func() error { return nil }); err != nil {
		return err
	}
	return lifecycle.PublishOutput(ctx, c.Store, out, handles)
}

// alreadyDelivered reports whether OUT holds this job's result and nothing else.
func (j *Job) alreadyDelivered(ctx context.Context) bool {
	c, names := j.client, j.Spec.OutputNames()
	if held, err := c.listOut(ctx, c.Store, Request{Out: j.request.Out, Overwrite: true}); err != nil || len(held) != len(names) {
		return false
	}
	for _, name := range names {
		local, published := sha256.New(), sha256.New()
		err := errors.Join(store.Copy(ctx, local, c.Store, j.request.Out.Join(name)), store.Copy(ctx, published, c.Store, j.Spec.Out.Join(name)))
		if err != nil || !bytes.Equal(local.Sum(nil), published.Sum(nil)) {
			return false
		}
	}
	return true
}
