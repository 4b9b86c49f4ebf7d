//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestJobctlSweepCleansUpWithNoWorkerAndTheLeastPrivileges(t *testing.T) {
	t.Parallel()
	server := startGuardedNATS(t, "")
	root := newClusterOn(t, "nats://admin:"+secret+"@"+server.Address, testenv.SharedMinIO(t))
	root.start("jobctl", "init").Succeed()
	sweeper := root.under(readDeployFile(t, "s3-policy.json")).
		with("WORDMILL_NATS_URL=nats://worker:"+secret+"@"+server.Address, "WORDMILL_LEASE=200ms")

	sweeper.with("WORDMILL_SCRATCH=").start("jobctl", "sweep").Fail(2, "--scratch")
	sweeper.with("AWS_SECRET_ACCESS_KEY=wrong").start("jobctl", "sweep").Fail(1, "nothing was cleaned up")
	root.wantAbandonedJobSwept(sweeper)
	root.awaitClean()
}

// wantAbandonedJobSwept leaves what a submit does that dies after its upload, and sweeps until that is gone.
func (c *cluster) wantAbandonedJobSwept(sweeper *cluster) {
	c.t.Helper()
	ctx := c.t.Context()
	q, err := queue.Open(ctx, queue.Config{Access: queue.Access{URL: c.natsURL}})
	must(c.t, err)
	defer q.Close()
	spec := job.Spec{ID: job.NewID(), Scratch: job.Location(c.s3("scratch")), Reducers: 1}
	spec.Out = spec.Results()
	must(c.t, q.CreateStatus(ctx, job.Status{Spec: spec, State: job.Submitting}))
	must(c.t, q.CreateLedger(ctx, spec.ID))
	work := strings.TrimPrefix(string(spec.Work()), c.s3(""))
	c.put(work, testenv.Files{"uploads/0": "private text"})

	testenv.Eventually(c.t, "the upload is deleted", func() bool {
		sweeper.start("jobctl", "sweep").Succeed()
		return len(c.get(work)) == 0
	})
	c.start("jobctl", "wait", string(spec.ID)).Fail(1, "submit stopped")
}
