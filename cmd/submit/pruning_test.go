package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestOnlyAJobThatGainsPrunesAndItLeavesOutDistinct(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"text": strings.Repeat(testenv.Prose(1, 1<<20)+"\n", 17)}.Write(t)
	summarize := func(flags string) (s summary.JSON, result testenv.Files) {
		out := filepath.Join(t.TempDir(), "out")
		must(t, json.Unmarshal([]byte(submit(t, "", append(strings.Fields(flags), "--json", in, out)...).succeeded(t)), &s))
		if strings.Contains(flags, "--dry-run") {
			return s, nil
		}
		return s, testenv.ReadFiles(t, out)
	}

	whole, ranking := summarize("--ngram 3 --sort count")
	top, got := summarize("--ngram 3 --top 50")
	wantText(t, got["part-r-00000"], strings.Join(strings.SplitAfterN(ranking["part-r-00000"], "\n", 51)[:50], ""))
	if !top.Pruned || top.Distinct != nil || top.Words != whole.Words || top.ShuffleBytes > top.InputBytes/10 || whole.Pruned || whole.Distinct == nil {
		t.Errorf("with --top the summary is %+v, and without it %+v", top, whole)
	}

	// Each line is a record here, and each of its n-grams counts once.
	_, ranking = summarize("--input-format lines --count documents --ngram 3 --sort count")
	top, got = summarize("--input-format lines --count documents --ngram 3 --top 50")
	wantText(t, got["part-r-00000"], strings.Join(strings.SplitAfterN(ranking["part-r-00000"], "\n", 51)[:50], ""))
	if !top.Pruned {
		t.Error("the count of documents was not pruned")
	}

	for flags, want := range map[string]bool{
		"--ngram 5 --min-count 500": true, "--ngram 5 --top 9 --tokenizer unicode --lowercase": true, "--ngram 5 --min-count 2": false,
		"--top 100 --lowercase": false, "--ngram 5 --top 9 --tokenizer chinese": false, "--ngram 5 --top 9 --by-file": false,
		// The input is one document of short lines.
		"--ngram 5 --top 9 --count documents": false, "--tokenizer none --min-count 2": false,
	} {
		if s, _ := summarize("--dry-run " + flags); (s.SketchTasks > 0) != want {
			t.Errorf("%s: there are %d sketch tasks", flags, s.SketchTasks)
		}
	}
	in = testenv.Files{"text": strings.Repeat(testenv.Prose(1, 1<<20)+"\n", 10)}.Write(t)
	if s, _ := summarize("--dry-run --ngram 5 --top 9"); s.SketchTasks > 0 {
		t.Error("a job with little text is pruned")
	}
}

func TestDuplicatesArePrunedWithNoTraceInTheResult(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	var distinct uint64
	want := testenv.Tally{}
	for ; text.Len() < 17<<20; distinct++ {
		line, times := fmt.Sprintf("Line %d %s", distinct, strings.Repeat("of some length ", 30)), 1+max(0, int(distinct%500)-497)
		text.WriteString(strings.Repeat(line+"\n", times))
		if times > 1 {
			want[line] = uint64(times)
		}
	}
	in := testenv.Files{"text": text.String()}.Write(t)
	for _, input := range []string{in, "-"} {
		var s summary.JSON
		out, report := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "report.html")
		must(t, json.Unmarshal([]byte(submit(t, text.String(), "--tokenizer=none", "--span=line", "--min-count=2", "--reducers=2", "--json", "--report", report, input, out).succeeded(t)), &s))
		if page, err := os.ReadFile(report); err != nil || !strings.Contains(string(page), printable.Commas(distinct)) {
			t.Errorf("the report lacks the number of different lines (%v)", err)
		}
		testenv.ReadFiles(t, out).MustBeResult(t, want.Output(2))
		if isStreamed := input == "-"; (s.SketchTasks == 0) != isStreamed {
			t.Errorf("%s has %d sketch tasks", input, s.SketchTasks)
		}
		if s.Pruned || s.Distinct == nil || *s.Distinct != distinct || s.Words != uint64(strings.Count(text.String(), "\n")) {
			t.Errorf("the summary of %s is %+v, want %d distinct lines", input, s, distinct)
		}
	}
}
