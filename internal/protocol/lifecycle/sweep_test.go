package lifecycle

import (
	"context"
	"errors"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

// refusingStore answers every request to delete a folder with an error.
type refusingStore struct {
	store.Folders
	refusal error
}

func (s refusingStore) DeleteFolder(context.Context, job.Location) error { return s.refusal }

func TestAnExpiredJobIsKeptWhileItsScratchCannotBeDeleted(t *testing.T) {
	s, ctx := startSystem(t), t.Context()
	const justExpired, longExpired = job.Retention, retentionsToGiveUp * job.Retention
	endJob := func() job.Status {
		status := job.Status{Spec: smallSpec(t), State: job.Succeeded}
		check(t, s.Queue.CreateStatus(ctx, status))
		check(t, s.Store.Put(ctx, status.Spec.Results().Join("part-r-00000"), []byte("secret\t1\n")))
		return status
	}
	refusing := func(refusal error) Sweep {
		return System{Queue: s.Queue, Store: refusingStore{refusal: refusal}}.NewSweep("")
	}
	expect := func(status job.Status, got, want error, kept bool) {
		t.Helper()
		if _, err := s.Queue.Status(ctx, status.Spec.ID); !errors.Is(got, want) || errors.Is(err, queue.ErrNoJob) == kept {
			t.Errorf("the sweep gave %v, and the status %v; want %v, and a status: %t", got, err, want, kept)
		}
	}

	status := endJob()
	expect(status, refusing(store.ErrDenied).expire(ctx, status, justExpired), store.ErrDenied, true)
	expect(status, refusing(store.ErrBadCredentials).expire(ctx, status, longExpired), store.ErrBadCredentials, true)
	expect(status, s.NewSweep("").expire(ctx, status, justExpired), nil, false)
	testenv.ReadFiles(t, string(status.Spec.Scratch)).MustEqual(t, nil)

	status = endJob()
	expect(status, refusing(store.ErrDenied).expire(ctx, status, longExpired), store.ErrDenied, false)
}
