//go:build unix

package e2e

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// holding returns a view of the cluster in which some requests to the store wait for release, and a wait for the first of them.
func (c *cluster) holding(t *testing.T, pattern string) (view *cluster, awaitHeld, release func()) {
	hold, held, call := make(chan struct{}), new(atomic.Bool), callTo(pattern)
	view = c.behind(func(r *http.Request) testenv.Fault {
		if !call.is(r) {
			return testenv.Fault{}
		}
		held.Store(true)
		return testenv.Fault{Hold: hold}
	})
	release = sync.OnceFunc(func() { close(hold) })
	t.Cleanup(release)
	return view, func() { testenv.Eventually(t, "a request is held", held.Load) }, release
}

func TestALateCleanUpLeavesTheNextJobInOutAlone(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	workers, awaitCleanUp, letCleanUp := c.holding(t, `^GET .*prefix=.*staged`)
	workers.withWorkers()
	c.pipe("a b a", "-", c.s3("out")).Succeed()
	awaitCleanUp()

	next, awaitPublishing, letPublish := c.holding(t, `^POST .*/out/part-r-00000\?uploadId`)
	second := next.embedded().pipe("c", "--overwrite", "-", c.s3("out"))
	awaitPublishing()
	letCleanUp()
	js := c.jetStream()
	testenv.Eventually(t, "the first job is cleaned up", func() bool { return len(leftInNATS(t.Context(), js)) == 0 })
	letPublish()
	second.Succeed()
	c.get("out").MustBeResult(t, testenv.CountWords("c").Output(1))
}

func TestASubmitThatIsStuckInItsProbeHoldsNoSlot(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.start("mapworker")
	reducer := c.start("reduceworker", "--concurrency=1")
	cutOff, _, reconnect := c.holding(t, `\.probe`)
	stuck := cutOff.pipe("a", "-", c.s3("out"))
	reducer.Await("has not finished probing")
	wantText(t, c.pipe("x", "-", "-").Succeed(), "x\t1\n")
	reconnect()
	stuck.Succeed()
	c.awaitClean("out")
}
