//go:build unix

package bench

import (
	"path/filepath"
	"slices"
	"testing"
)

func BenchmarkSpeedProse(b *testing.B) {
	in, c := prose(b), newCluster(b).startWorkers()
	race(b, "`prose.txt`", slices.Concat(duckDBWords(in), []contender{
		wordmill(b, "Wordmill", in),
		wordmill(b, "Wordmill, `--concurrency 1`", "--concurrency=1", in),
		portable(b, in),
		c.job("Wordmill, through NATS and MinIO", c.upload(in)),
	}, otherPeers(b, in))...)
}

func BenchmarkSpeedCode(b *testing.B) {
	in, c := code(b), newCluster(b).startWorkers()
	race(b, "`code.txt`", slices.Concat(duckDBWords(in), []contender{
		wordmill(b, "Wordmill", in),
		wordmill(b, "Wordmill, `--concurrency 1`", "--concurrency=1", in),
		wordmill(b, "Wordmill, on `tree/`", tree(b)),
		portable(b, in),
		c.job("Wordmill, through NATS and MinIO", c.upload(in)),
	}, otherPeers(b, in))...)
}

func BenchmarkSpeedFourLines(b *testing.B) {
	in, err := filepath.Abs("../examples/text/mill.txt")
	must(b, err)
	c := newCluster(b).startWorkers()
	race(b, "Four lines", append(duckDBWords(in),
		wordmill(b, "Wordmill", in), c.job("Wordmill, on a warm cluster", c.upload(in)))...)
}
