//go:build unix

package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkSpeedChoosingWords races the flags that count only some of the words.
func BenchmarkSpeedChoosingWords(b *testing.B) {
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
