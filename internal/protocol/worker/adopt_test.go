package worker

import (
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// newOlderJob queues a job of two map tasks, as a submit of the edition before this one would have.
func newOlderJob(t *testing.T) *fixture {
	f := newSplitFixture(t, "a b\nc a\n", 4)
	f.changeStatus(func(status *job.Status) { status.Spec.Edition = job.CurrentEdition - 1 })
	return f
}

func (f *fixture) changeStatus(change func(*job.Status)) job.Status {
	status, err := f.system.Queue.UpdateStatus(f.t.Context(), f.spec.ID, func(record *queue.Record[job.Status]) bool {
		change(&record.Value)
		return true
	})
	must(f.t, err)
	return status
}

// runAsOlder does a task as a worker of the job's own edition does, which neither adopts the job nor stamps its commit.
func (f *fixture) runAsOlder(delivery *queue.Delivery) {
	a := f.newAttempt(delivery)
	a.spec = f.spec
	must(f.t, a.perform(f.t.Context()))
	delivery.Acknowledge(f.t.Context())
}

func TestNoResultMixesTwoEditions(t *testing.T) {
	for name, c := range map[string]struct {
		// older says which of the two map tasks an older worker does.
		older [2]bool
		want  job.State
	}{
		"nothing was counted":                {[2]bool{false, false}, job.Succeeded},
		"everything was counted":             {[2]bool{true, true}, job.Succeeded},
		"half was counted":                   {[2]bool{true, false}, job.Failed},
		"an older worker has committed late": {[2]bool{false, true}, job.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			f := newOlderJob(t)
			for _, older := range c.older {
				if older {
					f.runAsOlder(f.next())
				} else {
					f.run(f.next())
				}
			}
			if !f.changeStatus(func(*job.Status) {}).State.Ended() {
				f.run(f.next())
			}
			f.want(c.want, false)
			status, want := f.changeStatus(nil), testenv.CountWords("a b c a").Output(1)
			if c.want == job.Failed {
				want = testenv.Files{}
			}
			testenv.ReadFiles(t, string(f.spec.Out)).MustEqual(t, want)
			if c.want == job.Failed && status.Error != job.ErrMixedEditions.Error() || c.want == job.Succeeded && status.AdoptedBy != job.CurrentEdition {
				t.Errorf("the job has the error %q, and was adopted by edition %d", status.Error, status.AdoptedBy)
			}
		})
	}
}
