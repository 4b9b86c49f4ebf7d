//go:build unix

package e2e

import (
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAParquetResultOnS3IsSummedAndReplaced(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	text := testenv.Prose(5, 20<<10)
	c.pipe(text, "--format=parquet", "--reducers=3", "-", c.s3("out")).Succeed()
	wantText(t, c.submit("--input-format=counts", "--split-size=1KiB", c.s3("out"), "-").Succeed(), testenv.CountWords(text).String())
	c.pipe("a", "--overwrite", "-", c.s3("out")).Succeed()
	c.get("out").MustBeResult(t, testenv.CountWords("a").Output(1))
}
