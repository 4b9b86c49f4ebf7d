package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestInputFlagsThatMakeNoSense(t *testing.T) {
	t.Parallel()
	for args, says := range map[string][]string{
		"--encoding klingon":                                  {"klingon", "gbk"},
		"--encoding iso-2022-kr":                              {"iso-2022-kr"},
		"--input-format xml":                                  {"--input-format", "parquet"},
		"--input-format text --field a":                       {"--input-format text", "--field"},
		"--input-format counts --field a":                     {"--input-format counts", "--field"},
		"--input-format lines --field a":                      {"--input-format lines", "--field"},
		"--field a --field b --field a":                       {`"a"`, "twice"},
		"--skip-bad-records":                                  {"--field"},
		"--input-format parquet --field a --skip-bad-records": {"jsonl, json, csv"},
		"--input-format parquet --field a --encoding gbk":     {"--encoding"},
		"--include [":                                         {"--include", "bracket"},
	} {
		submit(t, "", append(strings.Fields(args), "-", "-")...).refused(t, 2, says...)
	}
}

func TestTheSummaryCountsRecords(t *testing.T) {
	t.Parallel()
	const records = `{"text":"p \ud83d q"}` + "\n" + `{"text":null}` + "\n" + `{"id":1}` + "\n{"
	args := []string{"--field=text", "--skip-bad-records", "--split-size=9", "-"}
	got := submit(t, records, append(args, "-")...)
	wantText(t, got.succeeded(t), "p\t1\nq\t1\n\uFFFD\t1\n")
	if want := "records  1 counted, 2 skipped because the field is absent or null, 1 skipped as malformed\n"; !strings.Contains(got.stderr, want) {
		t.Errorf("%q does not say %q", got.stderr, want)
	}

	var s summary.JSON
	must(t, json.Unmarshal([]byte(submit(t, records, append(args, "--json", filepath.Join(t.TempDir(), "out"))...).succeeded(t)), &s))
	if s.Documents != 1 || s.Records != 1 || s.SkippedRecords != 2 || s.BadRecords != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestADatasetFolder(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"README.md": "# About", "a.json": `[{"title":"red","body":["fox"]}]`, "b.csv": "body;title\nhen;red"}.Write(t)
	got := submit(t, "", "--field=title", "--field=body", in, "-")
	wantText(t, got.succeeded(t), "fox\t1\nhen\t1\nred\t2\n")
	if !strings.Contains(got.stderr, "2 documents") || !strings.Contains(got.stderr, "README.md (passed over") {
		t.Errorf("got the summary %q", got.stderr)
	}
}

func TestRecordsNeedAField(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a.JSONL": `{"text": "a"}`}.Write(t)
	submit(t, "", "--dry-run", in, "-").refused(t, 1, "a.JSONL", "--field", `"text"`)
	submit(t, "{}", "--input-format=jsonl", "-", "-").refused(t, 1, "standard input", "--field")
	wantText(t, submit(t, "", "--input-format=text", in, "-").succeeded(t), "\"a\"}\t1\n{\"text\":\t1\n")
}

func TestNothingSpansRecordsOrFiles(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a.jsonl": `{"text":"a b"}` + "\n" + `{"text":"c d"}`, "b.jsonl": `{"text":"e f"}`}.Write(t)
	// Every way of counting must leave room for reading records in the least memory.
	for _, flags := range []string{"--ngram=2", "--ngram=2 --tokenizer=chinese --lowercase", "--regex=.+"} {
		got := submit(t, "", append(strings.Fields(flags), "--memory=112MiB", "--field=text", in, "-")...).succeeded(t)
		wantText(t, got, "a b\t1\nc d\t1\ne f\t1\n")
	}
}

// longWindow is a zstd frame with a window of 128 MiB and one raw block.
const longWindow = "\x28\xb5\x2f\xfd\x00\x88\x11\x00\x00x\n"

func TestTheMemoryThatARefusalAsksForWillDo(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"long.zst": longWindow}.Write(t)
	got := submit(t, "", "--memory=256MiB", "--concurrency=3", in, "-")
	got.refused(t, 1, "long.zst", "window is 128 MiB")
	asked := regexp.MustCompile(`\d+MiB`).FindString(got.stderr)
	wantText(t, submit(t, "", "--memory="+asked, "--concurrency=3", in, "-").succeeded(t), "x\t1\n")
}

func TestManyCoresRefuseNothingThatFewWouldTake(t *testing.T) {
	t.Parallel()
	files := testenv.Files{}
	for i := range 12 {
		files[fmt.Sprint(i, ".txt")], files[fmt.Sprint(i, ".zst")] = "y", longWindow
	}
	stopWords := fileOf(t, "y\n"+strings.Repeat("a\n", 700_000))
	got := submit(t, "", "--memory=1GiB", "--concurrency=15", "--split-size=1", "--stopwords", stopWords, files.Write(t), "-")
	wantText(t, got.succeeded(t), "x\t12\n")
}

func TestALineTooLongForARegexIsNamed(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"long.log": "a\n" + strings.Repeat("word ", 4<<20)}.Write(t)
	submit(t, "", "--regex=x", in, "-").refused(t, 1, "long.log", "offset 2", "--regex")
}

func TestAWordOfAnEarlierResultCannotHoldALineEnd(t *testing.T) {
	t.Parallel()
	submit(t, `{"word":"a\nb","count":1}`, "--input-format=counts", "-", "-").refused(t, 1, "line end")
}

func TestAResultAddsToEarlierOnes(t *testing.T) {
	t.Parallel()
	// These words hold tabs, quotes and nothing at all.
	in := testenv.Files{"a": "a\tb  \"c\" 7\t7\n\n词\n"}.Write(t)
	sum := []string{"--input-format=counts", "--split-size=5"}
	for _, flags := range []string{"--reducers=3", "--compress=gzip", "--compress=zstd --sort=count", "--format=jsonl", "--format=jsonl --compress=gzip"} {
		out := filepath.Join(t.TempDir(), "out")
		submit(t, "", append(strings.Fields(flags), "--tokenizer=java-split", in, out)...).succeeded(t)
		sum = append(sum, out)
	}
	got := submit(t, "", append(sum, "-")...)
	wantText(t, got.succeeded(t), "\t10\n\"c\"\t5\n7\t7\t5\na\tb\t5\n词\t5\n")
	if strings.Contains(got.stderr, "_SUCCESS") {
		t.Errorf("the summary speaks of the markers: %s", got.stderr)
	}
}

func TestAnExplicitEncodingIsObeyed(t *testing.T) {
	t.Parallel()
	const wide = "h\x00i\x00"
	submit(t, wide, "-", "-").refused(t, 1, "--encoding utf-16le")
	wantText(t, submit(t, wide, "--encoding=utf-16le", "-", "-").succeeded(t), "hi\t1\n")
	wantText(t, submit(t, wide, "--encoding=UTF8", "-", "-").succeeded(t), wide+"\t1\n")
	parquet := filepath.Join(testenv.ModuleRoot(t), "internal/reading/input/testdata/polars.parquet")
	submit(t, "", "--encoding=utf-8", "--input-format=parquet", "--field=text", parquet, "-").succeeded(t)
}

func TestTheAdviceFitsTheInput(t *testing.T) {
	t.Parallel()
	submit(t, "\x1f\x8b\x08\x00", "-", "-").refused(t, 1, "standard input", "standard input is cut short")
	submit(t, "[{}, {}", "--field=text", "-", "-").refused(t, 1, "ends before its array does")
}

func TestAListThatCannotBeReadStillGivesASummary(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	got := submit(t, "a", "--json", "--stopwords", filepath.Join(dir, "absent"), "-", filepath.Join(dir, "out"))
	var summary summary.JSON
	if err := json.Unmarshal([]byte(got.stdout), &summary); err != nil || summary.State != "failed" || !strings.Contains(summary.Error, "absent") {
		t.Errorf("got %q (%v)", got.stdout, err)
	}
}

// A script may pass a variable that is not set.
func TestAnEmptyPatternExcludesNothing(t *testing.T) {
	t.Parallel()
	wantText(t, submit(t, "", "--exclude=", testenv.Files{"a": "x"}.Write(t), "-").succeeded(t), "x\t1\n")
}
