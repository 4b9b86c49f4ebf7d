//go:build unix

package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func BenchmarkSpeedCounting(b *testing.B) {
	in := prose(b)
	race(b, "`--lowercase --top 100`", append(duckDB(splitAtSpaces("lower("+blankedLine+")"), textFile(in), "n DESC, word LIMIT 100"),
		wordmill(b, "Wordmill", "--lowercase", "--top=100", in))...)

	lines := "(SELECT list_filter(" + splitAtSpaces(blankedLine) + ", lambda w: w <> '') AS words FROM " + textFile(in) + ")"
	race(b, "`--ngram 2`", append(duckDB("list_transform(range(1, len(words)), lambda i: words[i] || ' ' || words[i + 1])", lines, "word"),
		wordmill(b, "Wordmill", "--ngram=2", in))...)

	// No peer has this tokenizer, so its runs are only held equal to one with other splits.
	unicode := wordmill(b, "`unicode`", "--tokenizer=unicode", in)
	_, want := wordmill(b, "", "--tokenizer=unicode", "--split-size=100MB", in).run(b)
	unicode.want = &want
	race(b, "Tokenizers", wordmill(b, "`whitespace`", in), unicode)
}

// BenchmarkMoreCounting races the flags that count only some of the words.
func BenchmarkMoreCounting(b *testing.B) {
	in := prose(b)
	const expression = `\[(\d{4}) `
	race(b, "`--regex`", append(duckDB("regexp_extract_all(text, "+sqlString(expression)+", 1)", textFile(in), "word"),
		wordmill(b, "Wordmill", "--regex", expression, in))...)

	stopWords := strings.Fields("a an and as at be by for from in is it of on or that the to which with")
	file := filepath.Join(b.TempDir(), "stop.txt")
	must(b, os.WriteFile(file, []byte(strings.Join(stopWords, "\n")), 0o666))
	kept := "list_filter(" + splitAtSpaces(blankedLine) + ", lambda w: w NOT IN ('" + strings.Join(stopWords, "', '") + "'))"
	race(b, "`--stopwords`", append(duckDB(kept, textFile(in), "word"), wordmill(b, "Wordmill", "--stopwords", file, in))...)
}
