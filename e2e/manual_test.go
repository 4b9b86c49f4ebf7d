//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestTheManualNamesEveryFlag(t *testing.T) {
	t.Parallel()
	flag, subcommand := regexp.MustCompile(`--[a-z][a-z-]*`), regexp.MustCompile(`(?m)^  ([a-z]+) .*\[flags\]$`)
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	var documented []string
	for _, page := range pages {
		text, err := os.ReadFile(page)
		must(t, err)
		documented = append(documented, flag.FindAllString(string(text), -1)...)
	}
	help := func(program string, args ...string) string {
		return testenv.Start(t, exec.Command(filepath.Join(testenv.Binaries(t), program), append(args, "--help")...)).Succeed()
	}
	helps := map[string]string{"submit": help("submit"), "mapworker": help("mapworker"), "reduceworker": help("reduceworker")}
	subcommands := subcommand.FindAllStringSubmatch(help("jobctl"), -1)
	if len(subcommands) == 0 {
		t.Fatal("the help of jobctl lists no commands")
	}
	for _, found := range subcommands {
		helps["jobctl "+found[1]] = help("jobctl", found[1])
	}
	for command, text := range helps {
		for _, name := range flag.FindAllString(text, -1) {
			if !slices.Contains(documented, name) {
				t.Errorf("no page names %s %s", command, name)
			}
		}
	}
}
