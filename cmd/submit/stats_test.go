package main

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

const statsHeader = "group\tdocuments\tbytes\twords\tmin\tp50\tp90\tp99\tmax\n"

func TestStatisticsEqualANaiveProgram(t *testing.T) {
	t.Parallel()
	random, words := rand.New(rand.NewPCG(1, 0)), []string{"the", "mill", "—", "мельница", "a_rather_long_word_indeed", strings.Repeat("ж", 80)}
	var records strings.Builder
	texts := map[string][]string{}
	for range 700 {
		var text []string
		for range random.IntN(1 << random.IntN(9)) {
			text = append(text, words[random.IntN(len(words))])
		}
		group := []string{"", "b", "c", "c", "c", "c"}[random.IntN(6)]
		texts[group] = append(texts[group], strings.Join(text, " "))
		fmt.Fprintf(&records, `{"g": %q, "text": %q}`+"\n", group, strings.Join(text, " "))
	}
	in := testenv.Files{"a.jsonl": records.String()}.Write(t)
	for name, length := range map[string]func(string) int{
		"whitespace":  func(text string) int { return len(strings.Fields(text)) },
		"unicode":     func(text string) int { return len(strings.Fields(text)) - strings.Count(text, "—") },
		"cl100k_base": func(text string) int { return len(tokensOf(t, text)) },
	} {
		want := statsHeader
		for _, group := range slices.Sorted(maps.Keys(texts)) {
			var lengths []int
			total := 0
			for _, text := range texts[group] {
				lengths = append(lengths, length(text))
				total += lengths[len(lengths)-1]
			}
			slices.Sort(lengths)
			at := func(percent float64) int { return lengths[int(math.Ceil(percent*float64(len(lengths))/100))-1] }
			want += fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", group, len(lengths), len(strings.Join(texts[group], "")), total, lengths[0], at(50), at(90), at(99), at(100))
		}
		for _, size := range []string{"20KB", "1GB"} {
			wantText(t, submit(t, "", "--stats", "--field=text", "--by=g", "--tokenizer", name, "--split-size", size, in, "-").succeeded(t), want)
		}
	}
}

func TestStatisticsOfFilesAndLines(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a.txt": "one two\r\n\r\nthree", "b.txt": "four\n"}.Write(t)
	wantText(t, submit(t, "", "--stats", "--split-size=3", in, "-").succeeded(t), statsHeader+"\t2\t21\t4\t1\t1\t3\t3\t3\n")
	wantText(t, submit(t, "", "--stats", "--split-size=3", "--input-format=lines", "--format=jsonl", in, "-").succeeded(t),
		`{"group":"","documents":4,"bytes":16,"words":4,"min":0,"p50":1,"p90":2,"p99":2,"max":2}`+"\n")
	wantText(t, submit(t, `{"g": ["a\tb", "c"], "text": "x y"}`, "--stats", "--field=text", "--by=g", "-", "-").succeeded(t),
		statsHeader+"a\\tb\t1\t3\t2\t2\t2\t2\t2\t2\nc\t1\t3\t2\t2\t2\t2\t2\t2\n")
	wantText(t, submit(t, "", "--stats", "--field=text", "-", "-").succeeded(t), statsHeader+"\t0\t0\t0\t0\t0\t0\t0\t0\n")
}

func TestAnAuditIsNoCount(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"items.txt": "a b\n"}.Write(t)
	for i, audit := range []string{"--stats", "--overlap=" + dir + "/items.txt"} {
		for _, flag := range []string{
			"--top=1", "--sort=count", "--min-count=2", "--format=parquet", "--reducers=2", "--count=documents",
			"--stopwords=x", "--min-length=2", "--phrases=x", "--mapper=x", "--input-format=counts", "--tokenizer=java-split",
		} {
			name, _, _ := strings.Cut(flag, "=")
			submit(t, "", audit, flag, "-", "-").refused(t, 2, name, "because")
		}
		out := fmt.Sprint(dir, "/out", i)
		submit(t, "a b", audit, "--compress=gzip", "--reducers=auto", "-", out).succeeded(t)
		submit(t, "", "--input-format=counts", out, "-").refused(t, 1, "holds no counts")
	}
}
