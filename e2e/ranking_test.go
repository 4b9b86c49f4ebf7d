//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAClusterWritesWhatOneProcessDoes(t *testing.T) {
	t.Parallel()
	shared := newCluster(t).withWorkers()
	in := shared.put("in", testenv.Files{"a": testenv.Prose(7, 200<<10)})
	for name, flags := range map[string]string{
		"part-r-00000":           "--sort=count",
		"part-r-00000.gz":        "--top=300 --compress=gzip",
		"part-r-00000.jsonl.zst": "--sort=count --min-count=3 --format=jsonl --compress=zstd",
	} {
		t.Run(name, func(t *testing.T) {
			c, args := shared.in(t), append(strings.Fields(flags), in)
			part := c.embedded().submit(append(args, "-")...).Succeed()
			want, folder := testenv.Files{name: part, "_SUCCESS": ""}, filepath.Join(t.TempDir(), "out")
			c.submit(append(args, "--reducers=5", "--split-size=50KiB", c.s3(name))...).Succeed()
			c.get(name).MustBeResult(t, want)
			c.submit(append(args, folder)...).Succeed()
			testenv.ReadFiles(t, folder).MustBeResult(t, want)
			wantText(t, c.submit(append(args, "--reducers=2", "-")...).Succeed(), part)
		})
	}
	shared.awaitClean()
}

func TestKeyAndOverwriteWithARanking(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	paths := []string{c.put("in", testenv.Files{"a": "b a b c"}), c.s3("out")}
	c.submit(append(paths, "--reducers=3", "--compress=zstd")...).Succeed()

	args := slices.Concat(paths, []string{"--overwrite", "--key=top", "--json", "--format=jsonl", "--reducers=2"})
	first := c.summary(c.submit(append(args, "--top=1")...))
	if again := c.summary(c.submit(append(args, "--top=1")...)); again.ID != first.ID || again.Written != 1 || *again.Distinct != 3 {
		t.Errorf("the same request came to %+v, after %+v", again, first)
	}
	c.submit(append(args, "--top=2")...).Fail(1, "differs from it in --top:")
	c.get("out").MustBeResult(t, testenv.Files{"part-r-00000.jsonl": `{"word":"b","count":2}` + "\n", "_SUCCESS": ""})
	c.awaitClean("out")
}
