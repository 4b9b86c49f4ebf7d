//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestARetryAttachesAndOnlyTheLastAttemptCancels(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	args := []string{"--key", "build 7 > *", c.put("in", testenv.Files{"a": "a b a"}), c.s3("out")}
	first := c.submit(args...)
	id := jobID(first)
	second := c.submit(args...)
	wantText(t, jobID(second), id)

	first.Signal(syscall.SIGTERM)
	first.Fail(143, "goes on")
	second.Signal(syscall.SIGINT)
	second.Fail(130, "cancelled")

	third := c.submit(args...)
	if jobID(third) == id {
		t.Error("a cancelled job was taken for the result")
	}
	c.withWorkers()
	third.Succeed()
	c.get("out").MustBeResult(t, testenv.CountWords("a b a").Output(1))
	c.awaitClean("out")
}

func TestAKeyNeverGivesStaleCounts(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	in := c.put("in", testenv.Files{"a": "a b a"})
	args := []string{"--json", "--key", "k", in, c.s3("out")}
	first := c.summary(c.submit(args...))
	if again := c.summary(c.submit(append(args, "--split-size=2", "--name=retry")...)); again.ID != first.ID || again.Words != 3 {
		t.Errorf("the retry gave %+v, want job %s", again, first.ID)
	}
	if again := c.summary(c.submit(append(args, "--detach")...)); again.State != first.State || again.Words != 3 {
		t.Errorf("a detached retry gave %+v", again)
	}
	c.submit(append(args, "--tokenizer=space")...).Fail(1, "differs from it in --tokenizer:")
	c.submit("--key", "k", in, c.s3("elsewhere")).Fail(1, "differs from it in OUT:")

	// Another job's result, of the very same size, now stands in OUT.
	c.pipe("x y x", "--overwrite", "-", c.s3("out")).Succeed()
	c.submit(args...).Fail(1, "already holds a result")
	c.remove("out")
	if again := c.summary(c.submit(args...)); again.ID == first.ID {
		t.Error("a result that is gone was returned")
	}
	c.get("out").MustBeResult(t, testenv.CountWords("a b a").Output(1))

	for _, changed := range []testenv.Files{{"part-r-00000": "a\t7\nb\t1\n"}, {"part-r-00001": "c\t1\n"}} {
		c.put("out", changed)
		c.submit(args...).Fail(1, "already holds a result")
		c.submit(append(args, "--overwrite")...).Succeed()
		c.get("out").MustBeResult(t, testenv.CountWords("a b a").Output(1))
	}

	c.put("in", testenv.Files{"a": "a b c"})
	c.submit(args...).Fail(1, "differs from it in its input files:")
}

func TestARefusedOutDoesNotUseUpTheKey(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.pipe("a", "--key=k", "-", c.put("taken", testenv.Files{"notes": "x"})).Fail(1, "choose a new or empty folder")
	c.pipe("a", "--key=k", "--detach", "-", c.s3("free")).Succeed()
}

func TestAKeyKnowsLocalInputByContent(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	files, want := testenv.Files{"a.txt": "a b a"}, testenv.CountWords("a b a piped").Output(1)
	out := filepath.Join(t.TempDir(), "out")
	first := c.summary(c.pipe("piped", "--json", "--key=k", files.Write(t), "-", out))
	for _, out := range []string{out, filepath.Join(t.TempDir(), "fresh-runner")} {
		if again := c.summary(c.pipe("piped", "--json", "--key=k", files.Write(t), "-", out)); again.ID != first.ID {
			t.Errorf("the retry ran job %s, want %s", again.ID, first.ID)
		}
		testenv.ReadFiles(t, out).MustBeResult(t, want)
	}
	c.pipe("other", "--key=k", files.Write(t), "-", "-").Fail(1, "differs from it in its input files:")
	c.pipe("piped", "--key=k", testenv.Files{"a.txt": "a b b"}.Write(t), "-", "-").Fail(1, "differs from it in its input files:")
}

func TestSubmitsRacingWithOneKeyShareOneJob(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	in := c.put("in", testenv.Files{"a": "a"})
	var submits []*testenv.Program
	for range 5 {
		submits = append(submits, c.submit("--json", "--key=k", in, c.s3("out")))
	}
	for _, submit := range submits {
		wantText(t, c.summary(submit).ID, c.summary(submits[0]).ID)
	}
}

func TestADetachedJobFinishesByItself(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	if id := c.pipe("a", "--detach", "-", c.s3("out")).Succeed(); strings.Count(id, "\n") != 1 {
		t.Errorf("printed %q, want the ID alone", id)
	}
	c.pipe("b", "-", c.s3("out")).Fail(1, "is being written by job")
	c.withWorkers().awaitClean("out")
	c.get("out").MustBeResult(t, testenv.CountWords("a").Output(1))
}

func TestTimeoutHoldsWithAndWithoutSubmit(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.pipe("a", "--detach", "--timeout=3s", "-", c.s3("detached")).Succeed()
	c.pipe("a", "--timeout=3s", "-", c.s3("watched")).Fail(1, "--timeout")
	c.withWorkers().awaitClean("detached", "watched")
	c.get("detached").MustEqual(t, nil)
}

func TestTimeoutStopsARunningTaskAfterSubmitIsKilled(t *testing.T) {
	t.Parallel()
	c := newCluster(t).with("WORDMILL_LEASE=3s")
	stuck, _ := c.slowReads("/in/", time.Hour)
	mapper := stuck.start("mapworker")
	mapper.Await("worker ready")
	submit := c.submit("--timeout=4s", c.put("in", testenv.Files{"a": "a"}), c.s3("out"))
	id := jobID(submit)
	submit.Kill()
	c.awaitClean("out")
	wantShown(t, askJobctl[shownJob](c, "status", id).Error, "--timeout")
}
