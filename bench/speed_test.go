//go:build unix

package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func BenchmarkSpeedNatural(b *testing.B) { raceEveryPeer(b, natural(b)) }
func BenchmarkSpeedProse(b *testing.B)   { raceEveryPeer(b, prose(b)) }
func BenchmarkSpeedCode(b *testing.B)    { raceEveryPeer(b, code(b)) }

func raceEveryPeer(b *testing.B, in string) {
	c := newCluster(b).startWorkers()
	race(b, "`"+filepath.Base(in)+"`", slices.Concat(clickHouseIfInstalled(b, in), []contender{
		wordmill(b, "Wordmill", in),
		portable(b, in),
		c.job("Wordmill, through NATS and MinIO", c.upload(in)),
	}, duckDBWords(in), otherPeers(b, in))...)
}

// BenchmarkSpeedItself races Wordmill against itself. No peer runs in between,
// since on a virtual machine whoever follows one may pay for memory that has gone cold.
func BenchmarkSpeedItself(b *testing.B) {
	raceCores(b, prose(b))
	raceCores(b, code(b))
	race(b, "Many files", wordmill(b, "`code.txt`", code(b)), wordmill(b, "`tree/`", "--exclude=_*", tree(b)))
	race(b, "A pipe", wordmill(b, "`prose.txt`", prose(b)), piped(b, "`cat prose.txt`", prose(b)))
}

// BenchmarkSpeedStreams shows what tasks gain by sharing one gzip stream. A split size keeps a stream with one task.
func BenchmarkSpeedStreams(b *testing.B) {
	for _, work := range [][]string{{prose(b)}, {natural(b)}, {code(b)}, {prose(b), "--tokenizer=unicode", "--lowercase"}, {natural(b), "--ngram=3"}} {
		work[0] = compressedCopy(b, work[0], "gzip", ".gz")
		title := fmt.Sprintf("`%s` %s", filepath.Base(work[0]), strings.Join(work[1:], " "))
		race(b, title, wordmill(b, "Shared", work...), wordmill(b, "One task", append(work, "--split-size=1TiB")...))
	}
}

// raceCores limits Go's threads, since even a single task would decompress and write on a second core.
func raceCores(b *testing.B, in string) {
	onCores := func(name, cores string) contender {
		return contender{name: name, command: func(out string) *exec.Cmd {
			return testenv.Command(b, []string{"GOMAXPROCS=" + cores}, "submit", in, "--quiet", out)
		}}
	}
	race(b, "`"+filepath.Base(in)+"`", onCores("One core", "1"), onCores("Two cores", "2"))
}

func BenchmarkSpeedFourLines(b *testing.B) {
	in, err := filepath.Abs("../examples/text/mill.txt")
	must(b, err)
	c := newCluster(b).startWorkers()
	race(b, "Four lines", append(duckDBWords(in),
		wordmill(b, "Wordmill", in), c.job("Wordmill, on a warm cluster", c.upload(in)))...)
}
