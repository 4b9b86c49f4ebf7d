package words

import (
	"iter"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
)

func TestStopListsAsPeopleSaveThem(t *testing.T) {
	// A job with a key is known by the digest of its list, so these must keep their bytes.
	const unchanged = "the\nWe’ll\nthe\nstop,\n,\n，也\n1,000\n3,14\n|\n||\na|b\nnew york\n# articles, pronouns\n"
	for file, want := range map[string]string{
		unchanged:            unchanged,
		"a\r\n\r\n é \t\r\n": "a\né\n", "a\n\uFEFFé": "a\né\n",
		"a,and,the": "a\nand\nthe\n", "a, and,\nof , to,,\n": "a\nand\nof\nto\n", "的，了、和": "的\n了\n和\n",
		"a;and\nof\tto": "a\nand\nof\nto\n", "the\t10\nand,3\n": "the\nand\n",
		`['a', "we'll"]`: "a\nwe'll\n",
		" | A list, with a title\n\ni    | subject, singular\nme|object\n|\nmy\nminä  minun minut | I\nof the | a phrase": "i\nme\nmy\nminä\nminun\nminut\nof the\n",
		"le | 的": "le\n",
	} {
		if got, err := readStopWords(file); string(got) != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", file, got, err, want)
		}
	}
}

func TestDictionariesAsPeopleSaveThem(t *testing.T) {
	for file, want := range map[string]string{
		"云原生 3 n\r\n\u3000\n容器\t5\n凱特琳 nz\n磨坊\u30007 LOC\n2012":     "云原生\n容器\n凱特琳\n磨坊\n2012\n",
		"Blue Mill认证 2000\nBlue  Mill\nblue mill 5 n\nblue mill\t5": "Blue Mill认证\nBlue Mill\nblue mill\nblue mill\n",
		"北京大学 0\n清华 00 nt\n复旦\t0\tnt\n南开 10":                        "北京大学\t0\n清华\t0\n复旦\t0\n南开\n",
	} {
		if got, err := readDictionary(file); string(got) != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", file, got, err, want)
		}
	}
}

func TestTheLimitIsForAllFilesTogether(t *testing.T) {
	half := strings.Repeat("a", MaxListSize/2)
	if _, err := readStopWords(half, half); err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestUnmatchableStopWords(t *testing.T) {
	t.Parallel()
	const list = "the\nof the\nWe’ll\ne-mail\n。\n我们\n我们的\nt恤\nof the\n"
	for want, s := range map[string]options{
		"":       {Regex: ".+"},
		"of the": {Tokenizer: job.Whitespace, NGram: 2},
		"of the|e-mail|。|我们|我们的|t恤": {Tokenizer: job.Unicode},
		"of the|。|我们的":              {Tokenizer: job.Chinese, Lowercase: true},
	} {
		s.StopWords = []byte(list)
		if got, err := UnmatchableStopWords(s.settings()); strings.Join(got, "|") != want || err != nil {
			t.Errorf("%s gives %q and %v, want %q", s.Tokenizer, got, err, want)
		}
	}
}

func readStopWords(files ...string) ([]byte, error) {
	s, err := ReadLists(job.Counting{}, ListFiles{StopWords: files, Lines: linesOf, Memory: 1 << 30})
	return s.Lists[s.StopWords], err
}

func readDictionary(files ...string) ([]byte, error) {
	s, err := ReadLists(job.Counting{}, ListFiles{Dictionary: files, Lines: linesOf, Memory: 1 << 30})
	return s.Lists[s.Dictionary], err
}

// linesOf takes a file's content for its path.
func linesOf(content string, _ bool) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for line := range strings.SplitSeq(content, "\n") {
			if !yield([]byte(line), nil) {
				return
			}
		}
	}
}

func TestAListThatCannotFitIsMeasuredAndNotKept(t *testing.T) {
	list := strings.Repeat("the old mill by the river\n", 100_000)
	_, err := ReadLists(job.Counting{}, ListFiles{Phrases: []string{list}, Lines: linesOf, Memory: 1 << 20})
	if err == nil || !strings.HasSuffix(err.Error(), "raise --memory to 149MiB") {
		t.Errorf("got %.100v, want enough memory", err)
	}
}
