//go:build unix

package e2e

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAnIncompleteResultInABucketIsRefused(t *testing.T) {
	t.Parallel()
	c := newCluster(t).embedded()
	tally := testenv.CountWords(testenv.Prose(1, 10<<10))
	out := filepath.Join(t.TempDir(), "out")
	c.submit("--reducers=3", testenv.Files{"a": testenv.Prose(1, 10<<10)}.Write(t), out).Succeed()
	whole := testenv.ReadFiles(t, out)
	for _, lost := range []string{"_SUCCESS", "part-r-00001", "part-r-00002"} {
		files := maps.Clone(whole)
		delete(files, lost)
		folder := c.put("without"+lost+"/monday", files)
		parent := strings.TrimSuffix(folder, "/monday")
		for _, input := range []string{folder, parent, parent + "/*"} {
			c.submit("--input-format=counts", input, "-").Fail(1, folder+"/ is not a complete result", "lacks "+lost)
		}
		c.submit("--input-format=counts", folder+"/part-*", "-").Succeed()
	}
	wantText(t, c.submit("--input-format=counts", c.put("whole", tally.Output(3)), "-").Succeed(), tally.String())
}

func TestADeltaTableInABucketGivesItsCurrentRows(t *testing.T) {
	t.Parallel()
	c := newCluster(t).embedded()
	table := c.put("lake/t", testenv.ReadFiles(t, "../cmd/submit/testdata/delta"))
	for _, input := range []string{table, strings.TrimSuffix(table, "/t"), table + "/*/*.parquet"} {
		wantText(t, c.submit("--field=text", "--by=lang", input, "-").Succeed(), "\tnone\t1\nd/e\tMühle\t1\nen\tmill\t1\nen\tnew\t1\n")
	}
	wantText(t, c.submit("--field=text", table+"/lang=en", "-").Succeed(), "mill\t1\nnew\t1\n")
}
