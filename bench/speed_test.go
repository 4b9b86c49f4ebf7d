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
		portable(b, in),
		c.job("Wordmill, through NATS and MinIO", c.upload(in)),
	}, otherPeers(b, in))...)
}

func BenchmarkSpeedCode(b *testing.B) {
	in, c := code(b), newCluster(b).startWorkers()
	race(b, "`code.txt`", slices.Concat(duckDBWords(in), []contender{
		wordmill(b, "Wordmill", in),
		portable(b, in),
		c.job("Wordmill, through NATS and MinIO", c.upload(in)),
	}, otherPeers(b, in))...)
}

// BenchmarkSpeedItself races Wordmill against itself. No peer runs in between,
// since on a virtual machine whoever follows one may pay for memory that has gone cold.
func BenchmarkSpeedItself(b *testing.B) {
	for _, in := range []string{prose(b), code(b)} {
		race(b, "`"+filepath.Base(in)+"`",
			wordmill(b, "`--concurrency 1`", "--concurrency=1", in), wordmill(b, "`--concurrency 2`", "--concurrency=2", in))
	}
	race(b, "Many files", wordmill(b, "`code.txt`", code(b)), wordmill(b, "`tree/`", tree(b)))
}

func BenchmarkSpeedFourLines(b *testing.B) {
	in, err := filepath.Abs("../examples/text/mill.txt")
	must(b, err)
	c := newCluster(b).startWorkers()
	race(b, "Four lines", append(duckDBWords(in),
		wordmill(b, "Wordmill", in), c.job("Wordmill, on a warm cluster", c.upload(in)))...)
}
