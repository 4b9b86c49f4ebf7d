//go:build unix

package bench

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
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

func BenchmarkSpeedRecords(b *testing.B) {
	in := jsonLines(b)
	table := "read_ndjson(" + sqlString(in+"/*") + ", columns = {text: 'VARCHAR'})"
	race(b, "Gzipped JSONL", append(duckDB(splitAtSpaces(blankedText), table, "word"), wordmill(b, "Wordmill", "--field=text", in))...)

	if _, err := exec.LookPath("duckdb"); err != nil {
		testenv.Skip(b, "the Parquet corpus is written by DuckDB, which is not installed")
	}
	in = parquet(b)
	table = "read_parquet(" + sqlString(in) + ")"
	race(b, "Parquet", append(duckDB(splitAtSpaces(blankedText), table, "word"), wordmill(b, "Wordmill", "--field=text", in))...)
}

func BenchmarkSpeedCounting(b *testing.B) {
	in := prose(b)
	race(b, "`--lowercase --top 100`", append(duckDB(splitAtSpaces("lower("+blankedLine+")"), textFile(in), "n DESC, word LIMIT 100"),
		wordmill(b, "Wordmill", "--lowercase", "--top=100", in))...)

	lines := "(SELECT list_filter(" + splitAtSpaces(blankedLine) + ", lambda w: w <> '') AS words FROM " + textFile(in) + ")"
	race(b, "`--ngram 2`", append(duckDB("list_transform(range(1, len(words)), lambda i: words[i] || ' ' || words[i + 1])", lines, "word"),
		wordmill(b, "Wordmill", "--ngram=2", in))...)

	// No peer has this tokenizer, so its runs are only held equal to one with other splits.
	unicode := wordmill(b, "`unicode`", "--tokenizer=unicode", in)
	_, want := wordmill(b, "", "--tokenizer=unicode", "--split-size=100MB", in).run(b)
	unicode.want = &want
	race(b, "Tokenizers", wordmill(b, "`whitespace`", in), unicode)
}
