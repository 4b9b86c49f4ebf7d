package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// resultOf counts a text into a new folder.
func resultOf(t *testing.T, text string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	submit(t, text, append(flags, "-", out)...).succeeded(t)
	return out
}

func sum(t *testing.T, args ...string) result {
	t.Helper()
	return submit(t, "", slices.Concat([]string{"-q", "--input-format=counts"}, args, []string{"-"})...)
}

func sumInto(t *testing.T, args ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	submit(t, "", slices.Concat([]string{"--input-format=counts"}, args, []string{out})...).succeeded(t)
	return out
}

// firstManifest is the first version of the format, which every later release must read.
const firstManifest = `{
  "version": 1,
  "edition": 3,
  "reading": {
    "on_invalid": "fail"
  },
  "counting": {
    "tokenizer": "unicode",
    "lowercase": true
  },
  "grouped": false,
  "ranked": true,
  "cut": {
    "top": 1
  },
  "totals": {
    "documents": 1,
    "words": 3,
    "distinct": 2,
    "written": 1
  },
  "parts": [
    {
      "name": "part-r-00000",
      "size": 4
    }
  ]
}
`

func TestTheManifestSaysHowAResultWasMade(t *testing.T) {
	t.Parallel()
	want := testenv.Files{testenv.ManifestName: firstManifest, "part-r-00000": "a\t2\n", "_SUCCESS": ""}
	for _, running := range []string{"--split-size=2", "--reducers=3", "--overwrite"} {
		testenv.ReadFiles(t, resultOf(t, "A b a", "--tokenizer=unicode", "--lowercase", "--top=1", running)).MustEqual(t, want)
	}
	sum(t, "--top=2", want.Write(t)).refused(t, 1, "cut by --top 1")

	for says, manifest := range map[string]string{"newer release": `{"version":2,"parts":{}}`, "is damaged": firstManifest[:99]} {
		want[testenv.ManifestName] = manifest
		sum(t, want.Write(t)).refused(t, 1, says)
	}
}

func TestACutResultIsUsedOnlyWhereThatIsExact(t *testing.T) {
	t.Parallel()
	for _, cut := range []string{"--top=1", "--min-count=3"} {
		first, second := resultOf(t, "a a a b b", cut), resultOf(t, "c c c b b", cut)
		sum(t, first, second).refused(t, 1, "cut by "+strings.ReplaceAll(cut, "=", " "), "too low")
		sum(t, first, fileOf(t, "b\t2\n")).refused(t, 1, "too low")
		sum(t, sumInto(t, "--format=jsonl", first), second+"/part-*").refused(t, 1, "too low")
		wantText(t, sum(t, first+"/part-*", second+"/part-*").succeeded(t), "a\t3\nc\t3\n")
	}
	wantText(t, sum(t, resultOf(t, "a b", "--top=2"), resultOf(t, "a a", "--min-count=2")).succeeded(t), "a\t3\nb\t1\n")

	const text = "a a a a b b b c c D d"
	stop := "--stopwords=" + fileOf(t, "a")
	for _, c := range []struct {
		cut     string
		allowed []string
		refused []string
	}{
		{"--top=2", []string{"--top=1", "--top=2", "--top=2 --min-count=4"}, []string{"--top=3", "--min-count=2", "--top=2 " + stop, "--top=1 --lowercase"}},
		{"--min-count=3", []string{"--top=2", "--min-count=4", "--min-count=3 " + stop}, []string{"--top=3", "--min-count=2", "--top=2 " + stop}},
	} {
		cut := resultOf(t, text, c.cut)
		for _, flags := range c.allowed {
			wantText(t, sum(t, append(strings.Fields(flags), cut)...).succeeded(t), submit(t, text, append(strings.Fields(flags), "-", "-")...).succeeded(t))
		}
		for _, flags := range c.refused {
			sum(t, append(strings.Fields(flags), cut)...).refused(t, 1, "was cut by")
		}
	}
}

func TestOnlyResultsThatWereCountedAlikeAreAdded(t *testing.T) {
	t.Parallel()
	plain, lower := resultOf(t, "A a"), resultOf(t, "A a", "--lowercase")
	for says, flag := range map[string]string{
		"--ngram": "--ngram=2", "--count": "--count=documents", "--tokenizer": "--tokenizer=unicode", "--lowercase": "--lowercase",
		"--stopwords": "--stopwords=" + fileOf(t, "b"), "their groups": "--by-file",
	} {
		other := resultOf(t, "A a", flag)
		sum(t, plain, other).refused(t, 1, "differ in "+says)
		sum(t, sumInto(t, plain), other).refused(t, 1, "differ in "+says)
		sum(t, plain, filepath.Join(other, "part-r-00000")).succeeded(t)
	}
	sum(t, resultOf(t, "a b", "--ngram=2"), resultOf(t, "a b", "--ngram=2", "--span=document")).refused(t, 1, "differ in --span")
	sum(t, "--lowercase", resultOf(t, "A a", "--count=documents")).refused(t, 1, "counts documents")
	sum(t, "--by=group", plain).refused(t, 1, "has no groups")

	wantText(t, sum(t, "--lowercase", plain, lower).succeeded(t), "a\t4\n")
	wantText(t, sum(t, sumInto(t, "--lowercase", plain), lower, testenv.CountWords("a").Output(2).Write(t)).succeeded(t), "a\t5\n")
	wantText(t, sum(t, "--hidden", plain, resultOf(t, `{"text":"a"}`, "--field=text", "--format=parquet")).succeeded(t), "A\t1\na\t2\n")
}

func TestAResultMustBeAsItsManifestSays(t *testing.T) {
	t.Parallel()
	whole := testenv.ReadFiles(t, resultOf(t, testenv.Prose(1, 2<<10), "--by-file", "--reducers=2"))
	for says, change := range map[string]func(testenv.Files){
		"lacks part-r-00001":             func(f testenv.Files) { delete(f, "part-r-00001") },
		"part-r-00000 has 0 bytes":       func(f testenv.Files) { f["part-r-00000"] = "" },
		"part-r-00002 is not one of its": func(f testenv.Files) { f["part-r-00002"] = "" },
	} {
		files := maps.Clone(whole)
		change(files)
		sum(t, files.Write(t)).refused(t, 1, says)
		sum(t, zipOf(t, files)).refused(t, 1, says)
	}
	want := sum(t, whole.Write(t)).succeeded(t)
	wantText(t, sum(t, zipOf(t, whole)).succeeded(t), want)
	whole["part-r-00001.zst"] = inZstd(t, whole["part-r-00001"])
	delete(whole, "part-r-00001")
	wantText(t, sum(t, whole.Write(t)).succeeded(t), want)

	// The hashes of these numbers have a common divisor.
	var numbers string
	for n := 101; n <= 200; n += 3 {
		numbers += fmt.Sprintln(n)
	}
	wantText(t, sum(t, testenv.CountWords(numbers).Output(1).Write(t)).succeeded(t), testenv.CountWords(numbers).String())
}

func zipOf(t *testing.T, files testenv.Files) string {
	t.Helper()
	var zipped strings.Builder
	w := zip.NewWriter(&zipped)
	must(t, errors.Join(w.AddFS(os.DirFS(files.Write(t))), w.Close()))
	return filepath.Join(testenv.Files{"a.zip": zipped.String()}.Write(t), "a.zip")
}

func TestASumKeepsGroupsAndZeros(t *testing.T) {
	t.Parallel()
	grouped := resultOf(t, twoLanguages, "--field=text", "--by=lang")
	wantText(t, sum(t, "--top=1", grouped).succeeded(t), "\ta\t1\nD\\te\tc\t2\nen\ta\t2\n")
	phrases := "--phrases=" + fileOf(t, "a b\nb\nnever")
	wantText(t, sum(t, resultOf(t, "a b", phrases), resultOf(t, "b", phrases)).succeeded(t), "a b\t1\nb\t2\nnever\t0\n")
}

func TestAResultIsNotCountedAsTextByMistake(t *testing.T) {
	t.Parallel()
	out := resultOf(t, "a")
	for _, in := range []string{out, filepath.Dir(out), out + "/*", filepath.Join(out, "part-r-00000"), resultOf(t, "a", "--format=jsonl"), zipOf(t, testenv.ReadFiles(t, out))} {
		submit(t, "", "-q", in, "-").refused(t, 1, "is a result", "--input-format counts")
	}
	wantText(t, submit(t, "", "--input-format=text", out, "-").succeeded(t), "1\t1\na\t1\n")
}
