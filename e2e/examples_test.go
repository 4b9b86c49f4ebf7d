//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestTheWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("actionlint"); err != nil {
		testenv.Skip(t, "checking the workflows needs actionlint on PATH")
	}
	workflows, _ := filepath.Glob("../.github/workflows/*.yml")
	if len(workflows) == 0 {
		t.Fatal("the repository has no workflows")
	}
	if output, err := exec.Command("actionlint", append(workflows, "../examples/ci/github-actions.yml")...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTheCIStepsRunAndRetry(t *testing.T) {
	t.Parallel()
	c := newCluster(t).under(readDeployFile(t, "s3-policy.json")).withWorkers()
	c.put("corpus", testenv.Files{"a": "a b a"})
	step := regexp.MustCompile(`(?s)submit --key .*?> summary.json`)
	for _, name := range []string{"github-actions.yml", "gitlab-ci.yml"} {
		example, err := os.ReadFile(filepath.Join("..", "examples", "ci", name))
		must(t, err)
		script := strings.NewReplacer("\n", " ", "s3://wordmill/", c.s3("")).Replace(step.FindString(string(example)))
		for range 2 {
			shell := exec.Command("sh", "-c", script)
			shell.Dir = t.TempDir()
			shell.Env = c.with("PATH="+testenv.Binaries(t), "GITHUB_RUN_ID=1", "CI_PIPELINE_ID=2").env
			testenv.Start(t, shell).Succeed()
		}
	}
	for _, out := range []string{"counts/1", "counts/2"} {
		c.get(out).MustBeResult(t, testenv.CountWords("a b a").Output(1))
	}
}

func TestTheCIGateNamesTheFiles(t *testing.T) {
	t.Parallel()
	step := regexp.MustCompile(`submit --expect-none .*`)
	for _, name := range []string{"github-actions.yml", "gitlab-ci.yml"} {
		example, err := os.ReadFile(filepath.Join("..", "examples", "ci", name))
		must(t, err)
		gate := func(text string) *testenv.Program {
			shell := exec.Command("sh", "-c", step.FindString(string(example)))
			shell.Dir = testenv.Files{"forbidden.txt": "Lorem ipsum\nTODO\n", "docs/a.md": "All is done.", "docs/b.md": text}.Write(t)
			shell.Env = []string{"PATH=" + testenv.Binaries(t)}
			return testenv.Start(t, shell)
		}
		wantText(t, gate("Lorem.\n\nIpsum.").Succeed(), "")
		failed := gate("It starts with *lorem\nipsum*.")
		failed.Fail(3, "--expect-none")
		wantText(t, failed.Stdout.String(), "docs/b.md\tlorem ipsum\t1\n")
	}
}
