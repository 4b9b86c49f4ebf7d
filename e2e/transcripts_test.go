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

var transcriptStep = regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`\n].*\n)*)")

func TestTheCommandsOnTheOutputPagesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"output.md", "audit.md", "ci.md", "hadoop.md", "hadoop.zh.md"} {
		t.Run(name, func(t *testing.T) {
			page, err := os.ReadFile(filepath.Join("..", "docs", name))
			must(t, err)
			if _, err := exec.LookPath("python3"); err != nil && strings.Contains(string(page), "python3") {
				testenv.Skip(t, "the example mapper needs python3")
			}
			dir := t.TempDir()
			must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
			steps := transcriptStep.FindAllStringSubmatch(string(page), -1)
			if len(steps) == 0 {
				t.Fatal("the page has no commands")
			}
			for _, step := range steps {
				if strings.Contains(step[2], "█") {
					continue // it needs a terminal, which the tests of submit have
				}
				shell := exec.Command("sh", "-c", step[1])
				shell.Dir, shell.Env = dir, []string{"PATH=" + testenv.Binaries(t) + ":" + os.Getenv("PATH")}
				wantText(t, testenv.Start(t, shell).Succeed(), step[2])
			}
		})
	}
}
