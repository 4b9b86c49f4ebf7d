//go:build unix

package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/testenv"
)

var (
	tokensPython  = flag.String("tokens-python", "", "a Python that has tiktoken and tokenizers")
	tokenizerFile = flag.String("tokenizer", "", "a model's tokenizer.json, to race Hugging Face's tokenizers with")
)

// BenchmarkSpeedTokens compares the CPU time of a whole count with that of a reference for encoding alone.
func BenchmarkSpeedTokens(b *testing.B) {
	if *tokensPython == "" {
		testenv.Skip(b, "the references for tokens need -tokens-python")
	}
	// tiktoken would download its vocabulary, so it is given that of a Go library.
	ranks := filepath.Join(b.TempDir(), "ranks.txt")
	writeFile(b, ranks, func(w io.Writer) {
		library := testenv.Tiktoken(b, "cl100k_base")
		for rank := range 100_256 {
			_, _ = fmt.Fprintf(w, "%x\n", library.Decode([]int{rank}))
		}
	})
	prose := corpus(b, "prose.jsonl", func(path string) { shell(b, jsonLines(b), `gzip -dc ./*.gz > "$1"`, path) })
	records := naturalRecords(b, "json")

	var table strings.Builder
	for _, c := range []struct{ tokenizer, reference, in string }{{"cl100k_base", ranks, records}, {"cl100k_base", ranks, prose}, {*tokenizerFile, *tokenizerFile, records}} {
		if c.tokenizer == "" {
			continue
		}
		out := filepath.Join(b.TempDir(), "counts")
		printed, err := exec.Command(*tokensPython, "peers/tokens.py", c.reference, c.in, out).Output()
		must(b, err)
		theirs, err := time.ParseDuration(strings.TrimSpace(string(printed)))
		must(b, err)
		ours := wordmill(b, "Wordmill", "--field=text", "--tokenizer", c.tokenizer, c.in)
		ours.want = new(digest)
		eachLine(b, out, ours.want.add)
		use := measure(b, c.tokenizer, ours)[0]
		fmt.Fprintf(&table, "| `%s` on `%s` | %.2f s | %.1f s | %.1f× |\n",
			filepath.Base(c.tokenizer), filepath.Base(c.in), use.cpu.Seconds(), theirs.Seconds(), theirs.Seconds()/use.cpu.Seconds())
	}
	fmt.Printf("\n| CPU time | Wordmill | The reference | Speed |\n|---|--:|--:|--:|\n%s", &table)
}

// BenchmarkSpeedAudits compares each audit with the plain count under its tokenizer.
func BenchmarkSpeedAudits(b *testing.B) {
	records := naturalRecords(b, "json")
	// Their results differ, so each is measured by itself.
	compare := func(work string, plain, more []string) {
		times := func(args []string) float64 {
			return measure(b, work, wordmill(b, work, append(args, "--field=text")...))[0].wall.Seconds()
		}
		base, own := times(plain), times(slices.Concat(plain, more))
		fmt.Printf("| %s | %.2f s | %.2f s | %.1f× |\n", work, base, own, own/base)
	}
	shards := jsonLines(b) + "/*.jsonl.gz"
	overlap := func(leaked float64) []string {
		return []string{"--overlap", madeUpBenchmark(b, records, leaked), "--overlap-field=question", "--id=id"}
	}
	few, all := overlap(0.01), overlap(1)
	fmt.Print("\n| Work | The plain count | The audit | Its time |\n|---|--:|--:|--:|\n")
	compare("`--stats --by source`", []string{"--tokenizer=o200k_base", records}, []string{"--stats", "--by=source"})
	compare("`--overlap` on the records", []string{"--tokenizer=unicode", "--lowercase", records}, few)
	compare("`--overlap` on the records, if every item has leaked", []string{"--tokenizer=unicode", "--lowercase", records}, all)
	compare("`--overlap` on the prose", []string{"--tokenizer=unicode", "--lowercase", shards}, few)
}

// madeUpBenchmark takes 100,000 passages of 4 to 80 words from some records, and shuffles the words of all but a share of them.
func madeUpBenchmark(b *testing.B, records string, leaked float64) string {
	const items, shortest, longest = 100_000, 4, 80
	return corpus(b, fmt.Sprint("questions-", leaked, ".jsonl"), func(path string) {
		var texts [][]string
		eachLine(b, records, func(line []byte) {
			var record struct{ Text string }
			if must(b, json.Unmarshal(line, &record)); len(strings.Fields(record.Text)) > longest {
				texts = append(texts, strings.Fields(record.Text))
			}
		})
		writeFile(b, path, func(w io.Writer) {
			random := rand.New(rand.NewPCG(1, 2))
			for range items {
				text, length := texts[random.IntN(len(texts))], shortest+random.IntN(longest-shortest+1)
				words := slices.Clone(text[random.IntN(len(text)-length):][:length])
				if random.Float64() >= leaked {
					random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
				}
				must(b, json.NewEncoder(w).Encode(map[string]string{"question": strings.Join(words, " ")}))
			}
		})
	})
}
