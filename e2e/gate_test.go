//go:build unix

package e2e

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAllWhoWaitForAGateGetItsVerdict(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	in := c.put("in", testenv.Files{"a": "a TODO"})
	gate := []string{"--expect-none", "--key=gate", "--regex=TODO", in, c.s3("found")}
	c.submit(append(gate, "--detach")...).Succeed()
	c.submit("--expect-none", "--key=clean", "--regex=FIXME", "--detach", in, c.s3("clean")).Succeed()

	// There are no workers yet, so the time is up first.
	c.start("jobctl", "wait", "--timeout=1ms", "gate").Fail(1, "--timeout is up")
	testenv.Eventually(t, "a wait that gives up has seen the job", func() bool {
		impatient := c.start("jobctl", "wait", "--timeout=1s", "--json", "gate")
		impatient.Fail(1, "--timeout is up")
		return strings.Contains(impatient.Stdout.String(), `"state":"running"`) && strings.Contains(impatient.Stderr.String(), "goes on")
	})

	c.withWorkers()
	c.start("jobctl", "wait", "--timeout=1h", "clean").Succeed()
	for _, waiting := range []*testenv.Program{c.start("jobctl", "wait", "--json", "gate"), c.submit(append(gate, "--json")...)} {
		waiting.Fail(3, "--expect-none")
		wantShown(t, waiting.Stdout.String(), `"state":"succeeded"`, `"unexpected_words":true`)
	}
	c.get("found").MustBeResult(t, testenv.CountWords("TODO").Output(1))
	c.submit(gate[1:]...).Fail(1, "differs from it in --expect-none:")
}

func TestOnlyTheCountersOfWinningAttemptsAreSummed(t *testing.T) {
	t.Parallel()
	c := newCluster(t).with("PATH="+os.Getenv("PATH"), "WORDMILL_LEASE=2s")
	const report = "echo reporter:counter:Tasks,run,1 >&2; "
	started := t.TempDir() + "/started"
	doomed := c.start("mapworker", "--concurrency=1", "--mapper-dir", mapperDir(t, map[string]string{"m": report + "touch " + started + "; exec sleep 600"}))
	submit := c.pipe("a\nb\nc\n", "--json", "--mapper=m", "--split-size=2", "-", c.s3("out"))
	testenv.Eventually(t, "the first attempt has reported", func() bool { _, err := os.Stat(started); return err == nil })
	doomed.Kill()
	c.start("mapworker", "--mapper-dir", mapperDir(t, map[string]string{"m": report + "cat", "broken": `printf 'one\ntwo\033\n' >&2; exit 1`}))
	c.start("reduceworker")
	s := c.summary(submit)
	if want := []job.MapperCounter{{Group: "Tasks", Name: "run", Value: 3}}; !reflect.DeepEqual(s.MapperCounters, want) {
		t.Errorf("got %v, want %v", s.MapperCounters, want)
	}
	wantShown(t, c.start("jobctl", "status", s.ID).Succeed(), `Counters of the mapper\n  Tasks, run: 3\n`)

	id := strings.TrimSpace(c.pipe("a", "--detach", "--mapper=broken", "-", c.s3("broken")).Succeed())
	c.start("jobctl", "wait", id).Fail(1, "ends with:\n    one\n    two\\x1b\n")
	wantShown(t, c.start("jobctl", "status", id).Succeed(), `ends with:\n +one\n +two\\x1b\n`)
}
