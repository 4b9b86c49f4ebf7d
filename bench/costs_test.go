//go:build unix

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkMoreCosts measures the ratios that the planner's table of costs is rounded from.
// Each is the CPU time that a further copy of a sample adds, which leaves out starting and sorting.
func BenchmarkMoreCosts(b *testing.B) {
	samples := b.TempDir()
	shell(b, samples, `set -e
		head -c 10000000 "$1" | iconv -c -f utf-8 -t utf-8 > text || test -s text
		gzip -k text; bzip2 -k text; xz -1 -k text; zstd -q text
		# Short pieces between blanks would be cut only in the first copy, so the lines are joined into paragraphs.
		for i in 1 2 3 4 5 6; do tr -d ' \t' < "$2/usr/share/games/fortunes/chinese" | paste -d '\0' - - - - - - - - - - - -; done |
			head -c 10000000 | iconv -c -f utf-8 -t utf-8 > chinese || test -s chinese
		duckdb -c "CREATE TABLE t AS SELECT string_agg(line, chr(10)) AS text
			FROM (SELECT unnest(l) AS line, generate_subscripts(l, 1) // 60 AS record FROM (SELECT split(content, chr(10)) AS l FROM read_text('text')))
			GROUP BY record; COPY t TO 'text.jsonl'; COPY t TO 'text.parquet'"`, prose(b), debianPackage(b, "fortunes-zh"))
	mapper, err := filepath.Abs("../examples/mappers/hashtags.py")
	must(b, err)

	fmt.Print("\n| Input and flags | CPU time for 10 MB of text | Against plain text |\n|---|--:|--:|\n")
	var plain time.Duration
	for _, c := range []struct {
		sample string
		copies int
		flags  []string
	}{
		{"text", 40, nil},
		{"text.zst", 10, nil},
		{"text.gz", 10, nil},
		{"text.xz", 3, nil},
		{"text.bz2", 2, nil},
		{"text.jsonl", 15, []string{"--field=text"}},
		{"text.parquet", 15, []string{"--field=text"}},
		{"text", 15, []string{"--tokenizer=unicode"}},
		{"chinese", 2, []string{"--tokenizer=chinese"}},
		{"text", 2, []string{"--regex=[A-Za-z]+"}},
		{"text", 10, []string{"--ngram=2"}},
		{"text", 10, []string{"--ngram=5"}},
		{"text", 2, []string{"--mapper=" + mapper}},
	} {
		cpuTime := func(copies int) time.Duration {
			in := b.TempDir()
			for i := range copies {
				must(b, os.Link(filepath.Join(samples, c.sample), filepath.Join(in, fmt.Sprint(i, c.sample))))
			}
			use, _ := wordmill(b, c.sample, slices.Concat(c.flags, []string{"--concurrency=1", in})...).run(b)
			return use.cpu
		}
		cost := (cpuTime(1+c.copies) - cpuTime(1)) / time.Duration(c.copies)
		if plain == 0 {
			plain = cost
		}
		fmt.Printf("| `%s` %s | %d ms | %.1f× |\n", c.sample, strings.Join(c.flags, " "), cost.Milliseconds(), float64(cost)/float64(plain))
	}
}
