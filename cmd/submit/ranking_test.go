package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestOutputFlagsThatMakeNoSense(t *testing.T) {
	t.Parallel()
	for args, says := range map[string]string{
		"--top 0": "at least 1", "--top -3": "at least 1", "--top many": "--top", "--top 5 --sort word": "--sort word",
		"--min-count -1": "--min-count", "--sort size": "count", "--format csv": "jsonl", "--compress xz": "zstd",
	} {
		submit(t, "a", append(strings.Fields(args), "-", "-")...).refused(t, 2, says)
	}
}

func TestMinCountIsOfTheTotals(t *testing.T) {
	t.Parallel()
	// No map task sees a word twice.
	wantText(t, submit(t, "a b c b a b ", "--min-count=2", "--split-size=2", "-", "-").succeeded(t), "a\t2\nb\t3\n")
}

func TestEveryEncodingGoesToStandardOutputAndMayBeEmpty(t *testing.T) {
	t.Parallel()
	for _, e := range encodings {
		printed := func(args ...string) string {
			return asTSV(t, e.suffixes, submit(t, "b a b c", slices.Concat(e.flags, args, []string{"-", "-"})...).succeeded(t))
		}
		wantText(t, printed("--top=2", "--reducers=3"), "b\t2\na\t1\n")
		wantText(t, printed("--reducers=5"), "c\t1\na\t1\nb\t2\n")
		wantText(t, printed("--sort=count", "--min-count=3"), "")
	}
}

func TestJSONLinesAreCompact(t *testing.T) {
	t.Parallel()
	wantText(t, submit(t, "<é>\t\"\\\x01", "--format=jsonl", "--tokenizer=space", "-", "-").succeeded(t), `{"word":"<é>\t\"\\\u0001","count":1}`+"\n")
}

func TestOverwriteReplacesAResultOfAnotherKind(t *testing.T) {
	t.Parallel()
	out, tally := t.TempDir(), testenv.CountWords("b a b")
	submit(t, "b a b", "--reducers=3", "--format=jsonl", "--compress=zstd", "-", out).succeeded(t)
	submit(t, "b a b", "--top=1", "-", out).refused(t, 1, "already holds")
	submit(t, "b a b", "--overwrite", "--top=1", "--compress=gzip", "-", out).succeeded(t)
	decoded(t, testenv.ReadFiles(t, out), ".gz").MustEqual(t, testenv.Files{"part-r-00000": "b\t2\n", "_SUCCESS": ""})
	submit(t, "b a b", "--overwrite", "-", out).succeeded(t)
	testenv.ReadFiles(t, out).MustBeResult(t, tally.Output(1))
}

func TestNGramsAreRanked(t *testing.T) {
	t.Parallel()
	got := submit(t, "To be or not to be\nor not", "--ngram=2", "--lowercase", "--top=3", "--min-count=2", "--reducers=4", "-", "-")
	wantText(t, got.succeeded(t), "or not\t2\nto be\t2\n")
	if !strings.Contains(got.stderr, "2 2-grams by count, each seen at least 2 times") {
		t.Errorf("the summary is %q", got.stderr)
	}
}

func TestTheLongestWordsAreRanked(t *testing.T) {
	t.Parallel()
	v, w := strings.Repeat("v", words.MaxLength), strings.Repeat("w", words.MaxLength)
	in := testenv.Files{"a": "z z z a " + w + " " + v, "b": w}.Write(t)
	got := submit(t, "", "--top=4", "--reducers=2", "--memory=112MiB", in, "-").succeeded(t)
	wantText(t, got, fmt.Sprintf("z\t3\n%s\t2\na\t1\n%s\t1\n", w, v))
}

func TestSummariesOfARanking(t *testing.T) {
	t.Parallel()
	args := []string{"--top=2", "--reducers=3", testenv.Files{"a": "x y x z"}.Write(t)}
	got := submit(t, "", append(args, "-")...)
	for _, phrase := range []string{"4 words, 3 distinct", "1 map, 3 reduce, 1 rank", "2 words by count"} {
		if !strings.Contains(got.stderr, phrase) {
			t.Errorf("the summary %q does not say %q", got.stderr, phrase)
		}
	}
	var s summary.JSON
	must(t, json.Unmarshal([]byte(submit(t, "", append(args, "--json", filepath.Join(t.TempDir(), "out"))...).succeeded(t)), &s))
	if s.Words != 4 || *s.Distinct != 3 || s.Written != 2 || s.Reducers != 3 || s.RankTasks != 1 || s.Parts != 1 || s.OutputBytes != 8 {
		t.Errorf("summary: %+v", s)
	}
}

type plannedJob struct {
	Reducers int
	Scratch  int64 `json:"scratch_estimate"`
}

func planJob(t *testing.T, args ...string) (p plannedJob) {
	t.Helper()
	must(t, json.Unmarshal([]byte(submit(t, "", append(args, "--dry-run", "--json")...).succeeded(t)), &p))
	return p
}

func TestRankedOutputGetsEnoughReducers(t *testing.T) {
	t.Parallel()
	in := filepath.Join(testenv.Files{"sparse": ""}.Write(t), "sparse")
	must(t, os.Truncate(in, 5<<30))
	for args, want := range map[string]int{
		"--min-count=2": 1, "--sort=count": 3, "--top=9": 3, "--top=9 --reducers=2": 2, "--top=9 --ngram=10": 26, "--ngram=10": 1,
	} {
		if got := planJob(t, append(strings.Fields(args), in, "-")...).Reducers; got != want {
			t.Errorf("%s gets %d reducers, want %d", args, got, want)
		}
	}
}

func TestTheEstimateOfScratchIsNearWhatAJobTakes(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a": testenv.Prose(5, 1<<20)}.Write(t)
	for _, flags := range []string{"--sort=word", "--sort=count", "--top=10"} {
		args := append(strings.Fields(flags), in, filepath.Join(t.TempDir(), "out"))
		estimate := planJob(t, args...).Scratch
		var s summary.JSON
		must(t, json.Unmarshal([]byte(submit(t, "", append(args, "--json")...).succeeded(t)), &s))
		if estimate < s.ShuffleBytes || estimate > 3*s.ShuffleBytes {
			t.Errorf("%s took %d bytes, and the estimate was %d", flags, s.ShuffleBytes, estimate)
		}
	}
	if plan := submit(t, "", "--dry-run", in, "-").succeeded(t); !strings.Contains(plan, "scratch  about ") {
		t.Errorf("the plan is %q", plan)
	}
}
