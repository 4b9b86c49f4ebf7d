package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestOutputIsHadoops(t *testing.T) {
	for _, c := range testenv.ConformanceCases(t) {
		for _, splitSize := range c.SplitSizes() {
			t.Run(c.Name+"/"+splitSize, func(t *testing.T) {
				t.Parallel()
				countInto(t, slices.Concat(c.Flags, []string{"--split-size", splitSize, c.In})...).MustBeResult(t, c.Expected)
			})
		}
	}
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

// countNaively follows Hadoop to the letter: lines first, then Java's own ways to split one.
func countNaively(tally testenv.Tally, tokenizer job.Tokenizer, text string) {
	lines := lineEnd.Split(strings.TrimPrefix(text, "\uFEFF"), -1)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	for _, line := range lines {
		var found []string
		switch {
		case tokenizer == job.Whitespace:
			found = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\f' })
		case tokenizer == job.Space:
			found = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
		case line == "" || strings.Trim(line, " ") != "":
			found = strings.Split(strings.TrimRight(line, " "), " ")
		}
		for _, word := range found {
			tally[word]++
		}
	}
}

func TestAnyJobEqualsTheNaiveCount(t *testing.T) {
	t.Parallel()
	fragments := []string{"a", "b", "é", "词", "😀", "\x00", "\v", "\uFEFF", strings.Repeat("long", 5), " ", " ", " ", "\t", "\f", "\n", "\r", "\r\n"}
	texts := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 60), 1, 3)
	type drawn struct {
		texts               [][]string
		tokenizer           job.Tokenizer
		splitSize, reducers int
	}
	jobs := rapid.Custom(func(t *rapid.T) drawn {
		return drawn{
			texts.Draw(t, "texts"),
			rapid.SampledFrom([]job.Tokenizer{job.Whitespace, job.Space, job.JavaSplit}).Draw(t, "tokenizer"),
			rapid.IntRange(2, 200).Draw(t, "split size"), rapid.IntRange(1, 9).Draw(t, "reducers"),
		}
	})
	for seed := range 60 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			j, files, tally := jobs.Example(seed), testenv.Files{}, testenv.Tally{}
			for i, parts := range j.texts {
				files[strconv.Itoa(i)] = strings.Join(parts, "")
				countNaively(tally, j.tokenizer, strings.Join(parts, ""))
			}
			t.Logf("%+q", fmt.Sprint(j))
			// The encoding is named, because a short text with zero bytes can look like UTF-16.
			countInto(t, "--encoding=utf-8", "--tokenizer", string(j.tokenizer), "--split-size", strconv.Itoa(j.splitSize),
				"--reducers", strconv.Itoa(j.reducers), files.Write(t)).MustBeResult(t, tally.Output(j.reducers))
		})
	}
}

func TestALongLineIsOrdinaryInput(t *testing.T) {
	t.Parallel()
	const repeats = 1 << 20 // a line of 20 MiB, longer than any buffer may grow
	in := testenv.Files{"line": strings.Repeat("one  two three_four ", repeats)}.Write(t)
	plain := fmt.Sprintf("one\t%d\nthree_four\t%[1]d\ntwo\t%[1]d\n", repeats)
	wantText(t, submit(t, "", in, "-").succeeded(t), plain)
	wantText(t, submit(t, "", "--tokenizer", "java-split", in, "-").succeeded(t), fmt.Sprintf("\t%d\n", repeats)+plain)
}

func TestTheLongestWord(t *testing.T) {
	t.Parallel()
	longest := strings.Repeat("w", words.MaxLength)
	in := testenv.Files{"fits": "a " + longest + " b", "too-long": "abc " + longest + "w b"}.Write(t)
	for _, splitSize := range []string{"3MiB", "1GiB"} {
		got := submit(t, "", "--split-size", splitSize, "--memory", "112MiB", in+"/fits", "-").succeeded(t)
		wantText(t, got, "a\t1\nb\t1\n"+longest+"\t1\n")
		submit(t, "", "--split-size", splitSize, in+"/too-long", "-").refused(t, 1, "too-long", "16 MiB", "offset 4")
	}
}

func TestStandardInputToStandardOutput(t *testing.T) {
	t.Parallel()
	text := testenv.Prose(1, 300<<10)
	wantText(t, submit(t, text, "-", "-").succeeded(t), testenv.CountWords(text).String())
	wantText(t, submit(t, "", "-", "-").succeeded(t), "")
}

func TestMostReducers(t *testing.T) {
	t.Parallel()
	text := testenv.Prose(2, 20<<10)
	countInto(t, "--reducers", "1024", "--split-size", "8KiB", testenv.Files{"a": text}.Write(t)).
		MustBeResult(t, testenv.CountWords(text).Output(1024))
}
