//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAJobWaitsForAFreeStream(t *testing.T) {
	t.Parallel()
	const waiting = "max_streams, so this job waits"
	server := testenv.StartNATS(t, testenv.NATSWithAccountLimits("max_streams: 4"))
	c := newClusterOn(t, server.URL, testenv.SharedMinIO(t)).with("WORDMILL_LEASE=2s")
	c.pipe("first", "--detach", "-", c.s3("first")).Succeed()
	patient, interrupted := c.pipe("a b a", "-", "-"), c.pipe("a", "-", "-")
	patient.Await(waiting)
	interrupted.Await(waiting)

	interrupted.Signal(syscall.SIGINT)
	interrupted.Fail(128+int(syscall.SIGINT), "SIGINT")
	c.pipe("a", "--timeout=2s", "-", "-").Fail(1, "--timeout")
	// More than a lease has passed, and a sweep must not take the waiting job for abandoned.
	c.start("jobctl", "sweep").Succeed()
	c.withWorkers()
	wantText(t, patient.Succeed(), "a\t2\nb\t1\n")
	c.awaitClean()
}

func TestSlowManyJobsAndManyTasksFitInASmallQuota(t *testing.T) {
	t.Parallel()
	// The quota holds the ledger of one job at a time, and about 250 map tasks.
	server := testenv.StartNATS(t, testenv.NATSWithAccountLimits("max_bytes_required: true, max_file: 1MB"))
	c := newClusterOn(t, server.URL, testenv.SharedMinIO(t))
	text := strings.Repeat("one two ", 400)
	large := c.pipe(text, "--split-size=8", "-", "-")
	large.Await("no room for more of this job's tasks")
	var small []*testenv.Program
	for i := range 4 {
		small = append(small, c.pipe(fmt.Sprint("word", i), "-", "-"))
	}
	small[0].Await("other jobs hold all the storage")

	c.withWorkers()
	wantText(t, large.Succeed(), testenv.CountWords(text).String())
	for i, submit := range small {
		wantText(t, submit.Succeed(), fmt.Sprintf("word%d\t1\n", i))
	}
	c.awaitClean()
}

func TestAMissingServerIsWaitedForOnlyWithATimeout(t *testing.T) {
	t.Parallel()
	server := testenv.StartNATS(t)
	c := newClusterOn(t, server.URL, testenv.SharedMinIO(t))
	server.Kill()
	patient := []*testenv.Program{c.pipe("a", "--timeout=1h", "--detach", "-", c.s3("out")), c.start("jobctl", "list", "--timeout=1h")}
	brief := c.start("jobctl", "list", "--timeout=1s")
	for _, hasty := range []*testenv.Program{c.pipe("a", "-", "-"), c.start("jobctl", "list")} {
		hasty.Fail(1, "cannot be reached", "--nats")
	}
	brief.Fail(1, "--timeout is up")
	c.start("jobctl", "list", "--timeout=-1s").Fail(2, "--timeout")

	for _, program := range patient {
		program.Await("waiting for NATS")
	}
	server.Restart(t)
	for _, program := range patient {
		program.Succeed()
	}
}

func TestTheDomainIsASetting(t *testing.T) {
	t.Parallel()
	c := newClusterOn(t, testenv.StartNATS(t, testenv.NATSInDomain("hub")).URL, testenv.SharedMinIO(t))
	wrong := c.start("jobctl", "list", "--nats-domain=other")
	c.start("jobctl", "list", "--nats-domain=a.b").Fail(2, "--nats-domain")
	wantText(t, c.with("WORDMILL_NATS_DOMAIN=hub").withWorkers().pipe("a", "-", "-").Succeed(), "a\t1\n")
	wrong.Fail(1, `no JetStream in the domain "other"`)
}

// TestSoakNATSVersions runs jobs on three servers, one of which goes down and comes back.
func TestSoakNATSVersions(t *testing.T) {
	testenv.SoakOnly(t)
	for _, version := range []string{"2.10.27", "2.11.17"} {
		t.Run(version, func(t *testing.T) {
			servers := testenv.StartNATSCluster(t, testenv.NATSOfVersion(t, version),
				testenv.NATSWithAccountLimits("max_bytes_required: true, max_file: 200MB"))
			c := newClusterOn(t, servers.URL, testenv.SharedMinIO(t)).with("WORDMILL_REPLICAS=3").withWorkers()
			text := testenv.Prose(1, 100<<10)
			want := testenv.CountWords(text).String()
			wantText(t, c.pipe(text, "--split-size=10KiB", "-", "-").Succeed(), want)

			// These versions make no stream with three replicas while a server is known to be down.
			down := servers.Nodes[0]
			if down == servers.Leader(t) {
				down = servers.Nodes[1]
			}
			down.Stop()
			submit := c.pipe(text, "--split-size=10KiB", "-", "-")
			submit.Await("start the server that is down")
			down.Restart(t)
			wantText(t, submit.Succeed(), want)

			// The sweep needs the server's clock, which 2.9 does not give.
			c.wantAbandonedJobSwept(c.with("WORDMILL_LEASE=1s"))
			c.awaitClean()
		})
	}
}
