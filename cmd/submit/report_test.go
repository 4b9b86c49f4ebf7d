package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// wantInReport matches a pattern against the text of a report, in which each run of tags and white space is one space.
func wantInReport(t *testing.T, path, pattern string) {
	t.Helper()
	page, err := os.ReadFile(path)
	must(t, err)
	_, body, _ := strings.Cut(string(page), "<body>")
	if text := regexp.MustCompile(`(<[^>]*>|\s)+`).ReplaceAllString(body, " "); !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("nothing matches %q in %.3000s", pattern, text)
	}
}

func TestAReportNamesWhatWasCounted(t *testing.T) {
	t.Parallel()
	const records = `{"t":"a a a b","g":"x"}` + "\n" + `{"t":"a c","g":"y"}` + "\n" + `{"t":"c c","g":"y"}` + "\n"
	for flags, pattern := range map[string]string{
		"--reducers=3":      `Words 8 Different words 3 .* 1 a 4 500,000 2 c 3 375,000 3 b 1 125,000 .* 50% 1 word .* 90% 3 words .* once 1 word .* Fields t Tokenizer whitespace`,
		"--min-count=4":     `In the output 1 .* 1 a 4 500,000 Show .* vocabulary of 3 words.* Least count 4`,
		"--top=2":           `2 c 3 375,000 Show`,
		"--ngram=2":         `Most frequent 2-grams .* 1 a a 2 400,000 `,
		"--count=documents": `per million of the 3 documents .* 1 a 2 666,667 `,
		"--by=g --top=1":    `All groups x y .* 1 a x 3 375,000 2 c y 3 375,000 Show .* 4 words counted in this group.* 1 a 3 750,000 Show .* 1 c 3 750,000 Show`,
		"--regex=z":         `The output has no matches .* Nothing was counted`,
	} {
		path := filepath.Join(t.TempDir(), "report.html")
		submit(t, records, append(strings.Fields(flags), "--input-format=jsonl", "--field=t", "--report", path, "-", "-")...).succeeded(t)
		wantInReport(t, path, pattern)
	}
}

func TestABadReportIsRefusedBeforeTheCounting(t *testing.T) {
	t.Parallel()
	files := testenv.Files{"in/a.txt": "a", "notes.html": "<p>mine"}
	dir := files.Write(t)
	in, out := filepath.Join(dir, "in"), filepath.Join(dir, "out")
	for name, phrase := range map[string]string{
		"notes.html": "is not a report", "in": "not an ordinary file", "absent/r.html": "does not exist", "out/r.html": "OUT", "out": "OUT",
	} {
		submit(t, "", "--report", filepath.Join(dir, name), in, out).refused(t, 2, phrase)
	}
	submit(t, "", "--report=s3://bucket/r.html", in, out).refused(t, 2, "local file")
	submit(t, "", "--report=-", in, out).refused(t, 2, "local file")
	submit(t, "", "--report=r.html", "--detach", in, out).refused(t, 2, "jobctl report")
	submit(t, "", "--report", filepath.Join(in, "r.html"), in, out).refused(t, 1, "inside the input")
	submit(t, "", "--report=cloud.png", in, out).refused(t, 2, "cannot end in .png")
	page := fileOf(t, "a")
	submit(t, "", "--overwrite", "--report", page, page, out).refused(t, 1, "is also the --report")
	submit(t, "\xff", "--report", filepath.Join(dir, "r.html"), "-", "-").refused(t, 1, "UTF-8")
	testenv.ReadFiles(t, dir).MustEqual(t, files)
}

func TestAReportReplacesOnlyWhatItMay(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"a.txt": "first", "notes.html": "<p>mine"}.Write(t)
	path := filepath.Join(dir, "notes.html")
	submit(t, "", "--overwrite", "--exclude=*.html", "--report", path, dir, "-").succeeded(t)
	wantInReport(t, path, ` 1 first 1 `)
	if r := submit(t, "second", "--expect-none", "--report", path, "-", "-"); r.status != 3 {
		t.Errorf("got status %d: %s", r.status, r.stderr)
	}
	wantInReport(t, path, ` 1 second 1 `)
	if left := testenv.ReadFiles(t, dir); len(left) != 2 {
		t.Errorf("the folder holds %d files", len(left))
	}
}
