package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// rankNaively gives the first lines of a tally by falling count.
func rankNaively(tally testenv.Tally, top int) string {
	ranked := slices.SortedFunc(maps.Keys(tally), func(a, b string) int {
		return cmp.Or(cmp.Compare(tally[b], tally[a]), cmp.Compare(a, b))
	})
	var lines strings.Builder
	for _, word := range ranked[:min(top, len(ranked))] {
		fmt.Fprintf(&lines, "%s\t%d\n", word, tally[word])
	}
	return lines.String()
}

// asTSV reads a part as its suffixes say.
func asTSV(t testing.TB, suffixes, part string) string {
	t.Helper()
	if suffixes != "" && suffixes != ".jsonl" && part == "" {
		t.Fatalf("no bytes are not a valid %s file", suffixes)
	}
	var plain io.Reader = strings.NewReader(part)
	switch {
	case strings.HasSuffix(suffixes, ".gz"):
		reader, err := gzip.NewReader(plain)
		must(t, err)
		plain = reader
	case strings.HasSuffix(suffixes, ".zst"):
		reader, err := zstd.NewReader(plain)
		must(t, err)
		defer reader.Close()
		plain = reader
	}
	data, err := io.ReadAll(plain)
	must(t, err)
	if !strings.HasPrefix(suffixes, ".jsonl") {
		return string(data)
	}
	var lines strings.Builder
	for line := range bytes.Lines(data) {
		var entry struct {
			Word  string
			Count uint64
		}
		must(t, json.Unmarshal(line, &entry))
		fmt.Fprintf(&lines, "%s\t%d\n", entry.Word, entry.Count)
	}
	return lines.String()
}

// encodings are the flags that give parts each of the suffixes.
var encodings = []struct {
	suffixes string
	flags    []string
}{
	{"", nil},
	{".gz", []string{"--compress=gzip"}},
	{".zst", []string{"--compress=zstd"}},
	{".jsonl", []string{"--format=jsonl"}},
	{".jsonl.gz", []string{"--format=jsonl", "--compress=gzip"}},
	{".jsonl.zst", []string{"--format=jsonl", "--compress=zstd"}},
}

// decoded gives an output the names and the lines of a plain one.
func decoded(t testing.TB, files testenv.Files, suffixes string) testenv.Files {
	t.Helper()
	files.MustBeResult(t, files.WithoutManifest())
	plain := testenv.Files{}
	for name, content := range files.WithoutManifest() {
		if name != "_SUCCESS" {
			var found bool
			if name, found = strings.CutSuffix(name, suffixes); !found {
				t.Fatalf("%s does not end in %s", name, suffixes)
			}
			content = asTSV(t, suffixes, content)
		}
		plain[name] = content
	}
	return plain
}

func TestAnyOutputEqualsTheNaiveOne(t *testing.T) {
	t.Parallel()
	fragments := []string{"a", "b", "c", "é", "词", "😀", "\x00", "\x1b", `"`, `\`, "\t", "\u2028", " ", " ", " ", " ", " ", "\n"}
	for seed := range 36 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			var text strings.Builder
			for range random.IntN(1 << random.IntN(15)) {
				text.WriteString(fragments[random.IntN(len(fragments))])
			}
			tokenizer := []job.Tokenizer{job.Whitespace, job.Space, job.JavaSplit}[random.IntN(3)]
			tally, minCount, encoding := testenv.Tally{}, random.Uint64N(4), encodings[seed%len(encodings)]
			countNaively(tally, tokenizer, text.String())
			maps.DeleteFunc(tally, func(_ string, count uint64) bool { return count < minCount })
			args := append([]string{
				testenv.Files{"in": text.String()}.Write(t), "--tokenizer", string(tokenizer), fmt.Sprint("--min-count=", minCount),
			}, encoding.flags...)

			reducers := func() int { return 1 + random.IntN(9) }
			var want testenv.Files
			switch top := 1 + random.IntN(len(tally)+2); seed / len(encodings) % 3 {
			case 0:
				fixed := reducers()
				want, reducers = tally.Output(fixed), func() int { return fixed }
			case 1:
				want, args = testenv.Files{"part-r-00000": rankNaively(tally, len(tally)), "_SUCCESS": ""}, append(args, "--sort=count")
			default:
				want, args = testenv.Files{"part-r-00000": rankNaively(tally, top), "_SUCCESS": ""}, append(args, fmt.Sprint("--top=", top))
			}
			run := func() testenv.Files {
				args := append(slices.Clone(args), fmt.Sprint("--reducers=", reducers()),
					fmt.Sprint("--split-size=", 1+text.Len()/(1+random.IntN(12))), fmt.Sprint("--concurrency=", 1+random.IntN(3)))
				t.Log(args)
				return countInto(t, args...)
			}
			first := run()
			decoded(t, first, encoding.suffixes).MustEqual(t, want)
			run().MustBeResult(t, first)
		})
	}
}
