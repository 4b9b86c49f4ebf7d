//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// These tests put a proxy before MinIO, to make it treat If-None-Match as other stores do.

// behind is the same cluster as seen through a proxy before the store. The credentials stay the same.
func (c *cluster) behind(rule testenv.Rule) *cluster {
	return c.with("AWS_ENDPOINT_URL=" + testenv.StartHTTPProxy(c.t, c.minio.Endpoint, rule).URL)
}

// meetAt holds the requests of a kind until some number of them have come, again and again.
func meetAt(call storeCall, size int, next testenv.Rule) testenv.Rule {
	var waiting int
	var all chan struct{}
	return func(r *http.Request) testenv.Fault {
		if !call.is(r) {
			return next(r)
		}
		if waiting++; waiting%size == 1 {
			all = make(chan struct{})
		} else if waiting%size == 0 {
			close(all)
		}
		return testenv.Fault{Hold: all}
	}
}

func TestEmbeddedJobsRaceOnStoresWithoutConditions(t *testing.T) {
	t.Parallel()
	const rounds, parts = 6, 4
	// The parts of these texts have equal sizes, so a listing cannot tell them apart.
	texts := []string{"a b c d e f g h", strings.Repeat("a b c d e f g h ", 2), strings.Repeat("a b c d e f g h ", 3)}
	shared := newCluster(t).embedded()
	for name, store := range map[string]testenv.Rule{"ignored": shared.minio.IgnoreConditions, "unsupported": testenv.RefuseConditions(http.StatusNotImplemented)} {
		t.Run(name, func(t *testing.T) {
			// The jobs wait for each other just before they take the lock.
			c := shared.in(t).behind(meetAt(callTo(`^POST .*\.lock\?uploads`), len(texts), store))
			for round := range rounds {
				out := fmt.Sprint(name, round)
				var rivals []*testenv.Program
				for _, text := range texts {
					rivals = append(rivals, c.pipe(text, fmt.Sprint("--reducers=", parts), "-", c.s3(out)))
				}
				var winners []string
				for i, rival := range rivals {
					if rival.Wait() == 0 {
						winners = append(winners, texts[i])
					} else {
						rival.Fail(1, c.s3(out), "written by someone else")
					}
				}
				if len(winners) != 1 {
					t.Fatalf("round %d: %d jobs succeeded", round, len(winners))
				}
				c.get(out).MustBeResult(t, testenv.CountWords(winners[0]).Output(parts))
				wantText(t, strings.Join(c.leftInStore([]string{out}), " "), "")
			}
		})
	}
}

func TestAClusterOnAStoreThatRefusesConditions(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusNotImplemented, http.StatusBadRequest} {
		t.Run(strconv.Itoa(status), func(t *testing.T) { countWithLocks(t, newCluster(t).behind(testenv.RefuseConditions(status))) })
	}
}

func countWithLocks(t *testing.T, c *cluster) {
	// This job could not remove its lock. No worker runs yet, so it is refused before any counting.
	c.under(readDeployFile(t, "s3-policy.json")).pipe("a", "-", c.s3("counts/1")).Fail(1, "no conditional writes", "to delete in OUT")
	c.get("counts").MustEqual(t, nil)

	c.withWorkers()
	wantText(t, c.pipe("a b a", "-", "-").Succeed(), "a\t2\nb\t1\n")
	for _, text := range []string{"a b a", "b c"} {
		c.pipe(text, "--overwrite", "--reducers=2", "-", c.s3("out")).Succeed()
		c.get("out").MustBeResult(t, testenv.CountWords(text).Output(2))
	}
	c.awaitClean("out")
}

func TestABucketThatDemandsConditions(t *testing.T) {
	t.Parallel()
	for _, allowed := range [][]string{{"If-None-Match"}, {"If-None-Match", "If-Match"}} {
		c := newCluster(t).behind(testenv.DemandHeader(testenv.CreatesObject, allowed...)).withWorkers()
		wantText(t, c.pipe("a b a", "-", "-").Succeed(), "a\t2\nb\t1\n")
		for out, c := range map[string]*cluster{"cluster": c, "embedded": c.embedded()} {
			want := "a b a"
			c.pipe(want, "--reducers=2", "-", c.s3(out)).Succeed()
			if again := c.pipe("c", "--overwrite", "--reducers=2", "-", c.s3(out)); len(allowed) == 1 {
				again.Fail(1, "lets no object be replaced")
			} else {
				want = "c"
				again.Succeed()
			}
			c.awaitClean(out)
			c.get(out).MustBeResult(t, testenv.CountWords(want).Output(2))
		}
	}
}

func TestEndlessConflictsFailTheJob(t *testing.T) {
	t.Parallel()
	c := newCluster(t).behind(func(r *http.Request) testenv.Fault {
		if publishesFirstPart.is(r) {
			return testenv.Fault{Status: http.StatusConflict, Code: "ConditionalRequestConflict"}
		}
		return testenv.Fault{}
	}).withWorkers()
	for _, c := range []*cluster{c, c.embedded()} {
		c.pipe("a", "-", c.s3("out")).Fail(1, "part-r-00000", "written again 5 times")
		c.awaitClean("out")
		c.get("out").MustEqual(t, nil)
	}
}
