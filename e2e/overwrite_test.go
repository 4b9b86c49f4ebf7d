//go:build unix

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestOverwriteOnS3(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	old := testenv.CountWords("old words").Output(3)
	out := c.put("out", old)
	c.submit("--overwrite", c.s3("nowhere"), out).Fail(1, "matches no files")
	c.submit("--overwrite", out+"/part-r-00001", out).Fail(1, "inside OUT")
	c.submit("--overwrite", "--dry-run", c.put("in", testenv.Files{"a": "new"}), out).Succeed()
	c.get("out").MustEqual(t, old)

	c.submit("--overwrite", c.s3("in"), out).Succeed()
	c.get("out").MustBeResult(t, testenv.CountWords("new").Output(1))

	for _, name := range []string{"part-r-00000.bak", "deeper/part-r-00000"} {
		before := c.get("out")
		before[name] = "not ours"
		c.put("out", before)
		c.submit("--overwrite", c.s3("in"), out).Fail(1, name, "not a job's output")
		c.get("out").MustBeResult(t, before)
		c.minio.Delete(t, c.bucket, "out/"+name)
	}
	c.awaitClean("out")
}

func TestTheOldResultOnS3SurvivesAJobThatFails(t *testing.T) {
	t.Parallel()
	root := newClusterOn(t, startGuardedNATS(t, "").URL, testenv.SharedMinIO(t))
	as := func(user string) *cluster {
		return root.with("WORDMILL_NATS_USER="+user, "WORDMILL_NATS_PASSWORD="+secret)
	}
	as("admin").start("jobctl", "init").Succeed()
	c, old := as("submit"), testenv.CountWords("old words").Output(3)
	out := c.put("out", old)
	wantOld := func() {
		t.Helper()
		c.get("out").MustEqual(t, old)
	}

	as("worker").pipe("new", "--overwrite", "-", out).Fail(1, "Permissions Violation")
	wantOld()
	c.pipe("new", "--overwrite", "--timeout=1s", "-", out).Fail(1, "--timeout")
	wantOld()
	c.embedded().pipe("\xff", "--overwrite", "-", out).Fail(1, "not UTF-8")
	wantOld()

	// This job is cancelled as late as can be, while its reducer uploads the part.
	uploading, never := make(chan struct{}, 1), make(chan struct{})
	as("worker").behind(func(r *http.Request) testenv.Fault {
		if !writesPart.is(r) {
			return testenv.Fault{}
		}
		select {
		case uploading <- struct{}{}:
		default:
		}
		return testenv.Fault{Hold: never}
	}).withWorkers()
	cancelled := c.pipe("new", "--overwrite", "-", out)
	testenv.Eventually(t, "the part is being uploaded", func() bool { return len(uploading) > 0 })
	jobID(cancelled)
	cancelled.Signal(syscall.SIGINT)
	cancelled.Fail(130, "cancelled")
	wantOld()

	c.pipe("\xff", "--overwrite", "-", out).Fail(1, "not UTF-8")
	wantOld()
}

// withDeleteInOut adds to the shipped policy the right that --overwrite needs.
func withDeleteInOut(policy string) string {
	return strings.Replace(policy, `"s3:PutObject", "s3:AbortMultipartUpload"`, `"s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"`, 1)
}

func TestOverwriteUnderTheShippedPolicy(t *testing.T) {
	t.Parallel()
	c, policy := newCluster(t).with("WORDMILL_LEASE=3s"), readDeployFile(t, "s3-policy.json")
	limited, deleting := c.under(policy), c.under(withDeleteInOut(policy))
	limited.start("mapworker")
	reducer := limited.start("reduceworker")
	out := c.put("counts/out", testenv.CountWords("old words").Output(3))
	wantResult := func(text string) {
		t.Helper()
		c.awaitClean("counts/out")
		c.get("counts/out").MustBeResult(t, testenv.CountWords(text).Output(2))
	}
	detach := func(as *cluster, out string) *testenv.Program {
		id := as.pipe("detached", "--detach", "--overwrite", "--reducers=2", "-", out).Succeed()
		return c.start("jobctl", "wait", strings.TrimSpace(id))
	}

	deleting.pipe("attended", "--overwrite", "--reducers=2", "-", out).Succeed()
	wantResult("attended")

	// With nothing to replace, nobody has to delete.
	detach(deleting, c.s3("counts/new")).Succeed()
	c.awaitClean("counts/new")
	if log := reducer.Stderr.String(); strings.Contains(log, "WARN") {
		t.Errorf("the worker lacks some right:\n%s", log)
	}

	detach(deleting, out).Fail(1, "the reduce workers need the right to delete")
	wantResult("attended")
	// An embedded job knows all the rights that it will have, so it does not even read its input.
	limited.embedded().pipe("\xff", "--overwrite", "-", out).Fail(1, "--overwrite needs", "denied")
	limited.embedded().pipe("\xff", "-", c.s3("corpus/out")).Fail(1, "corpus/out", "denied")
	wantResult("attended")

	reducer.Signal(syscall.SIGTERM)
	reducer.Succeed()
	deleting.start("reduceworker")
	detach(limited, out).Succeed()
	wantResult("detached")
}

// exFAT and many FUSE mounts have neither an exclusive rename nor hard links. strace makes any file system act so.
func TestALocalOutNeedsNoExclusiveRenameAndNoHardLinks(t *testing.T) {
	t.Parallel()
	faults := []string{"-f", "-o", filepath.Join(t.TempDir(), "trace"), "-e", "trace=renameat2,linkat", "-e", "inject=renameat2:error=EINVAL", "-e", "inject=linkat:error=EPERM"}
	if runtime.GOARCH != "amd64" || exec.Command("strace", append(faults, "true")...).Run() != nil {
		testenv.Skip(t, "making system calls fail needs strace on amd64") // Elsewhere a plain rename is renameat2 too.
	}
	out := filepath.Join(t.TempDir(), "out")
	for _, run := range [][]string{{"first words"}, {"second words", "--overwrite"}} {
		submit := testenv.Command(t, nil, "submit", append(run[1:], "--reducers=2", testenv.Files{"a": run[0]}.Write(t), out)...)
		traced := exec.Command("strace", append(append(faults, submit.Path), submit.Args[1:]...)...)
		traced.Env = submit.Env
		testenv.Start(t, traced).Succeed()
		testenv.ReadFiles(t, out).MustBeResult(t, testenv.CountWords(run[0]).Output(2))
		if trace, err := os.ReadFile(faults[2]); err != nil || !strings.Contains(string(trace), "EPERM") {
			t.Errorf("no hard link was tried and refused: %v", err)
		}
	}
}
