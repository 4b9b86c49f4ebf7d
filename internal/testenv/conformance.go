package testenv

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Case is an input, and the output that Hadoop 3.4.2 gave for it.
type Case struct {
	Name string
	// In is the input folder.
	In       string
	Flags    []string
	Expected Files

	bytes int
}

// ConformanceCases reads testdata/conformance.
func ConformanceCases(t testing.TB) []Case {
	t.Helper()
	root := filepath.Join(ModuleRoot(t), "testdata", "conformance")
	entries, err := os.ReadDir(root)
	must(t, err)
	var cases []Case
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		flags, err := os.ReadFile(filepath.Join(dir, "flags"))
		must(t, err)
		c := Case{Name: entry.Name(), In: filepath.Join(dir, "in"), Flags: strings.Fields(string(flags))}
		c.Expected = ReadFiles(t, filepath.Join(dir, "expected"))
		for _, content := range ReadFiles(t, c.In) {
			c.bytes += len(content)
		}
		cases = append(cases, c)
	}
	return cases
}

// SplitSizes are worth trying on the case: the planner's own, and the smallest
// that keep the number of tasks modest.
func (c Case) SplitSizes() []string {
	const mostTasks = 100
	smallest := 1 + c.bytes/mostTasks
	return []string{"", strconv.Itoa(smallest), strconv.Itoa(smallest + 6)}
}
