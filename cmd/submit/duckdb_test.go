package main

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// awkwardText has words that a reader might take for quotes, escapes, comments, numbers or nothing.
const awkwardText = "a a \"q q\" x,y \\N \\ NULL null 007 1e5 2020-01-01 #c \x01 a\x00b 词 😀 \u2028 ' {}\n"

// TestDuckDBReadsThePartsBackEqual runs the queries of docs/output.md.
func TestDuckDBReadsThePartsBackEqual(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("duckdb"); err != nil {
		testenv.Skip(t, "DuckDB is not installed")
	}
	page, err := os.ReadFile("../../docs/output.md")
	must(t, err)
	for _, e := range encodings {
		reader, text, tokenizer := "read_csv", awkwardText+testenv.Prose(1, 1<<10), "whitespace"
		want := testenv.CountWords(text)
		if strings.HasPrefix(e.suffixes, ".jsonl") {
			reader, text, tokenizer, want = "read_json", text+"\na\tb  \ufeffc\n", "java-split", testenv.Tally{}
			countNaively(want, "java-split", text)
		}
		dir := t.TempDir()
		// With so many reducers, some parts are empty.
		submit(t, text, append(e.flags, "--tokenizer", tokenizer, "--reducers=60", "-", filepath.Join(dir, "counts"))...).succeeded(t)

		query := regexp.MustCompile(`FROM ` + reader + `\([^;]*;`).Find(page)
		duckdb := exec.CommandContext(t.Context(), "duckdb", "-json", "-cmd", "SET autoinstall_known_extensions = false", "-c", string(query))
		duckdb.Dir = dir
		var rows []struct {
			Word  string
			Count json.Number
		}
		must(t, json.Unmarshal([]byte(testenv.Start(t, duckdb).Succeed()), &rows))
		got := testenv.Tally{}
		for _, row := range rows {
			count, err := row.Count.Int64()
			must(t, err)
			got[row.Word] += uint64(count)
		}
		if !maps.Equal(got, want) {
			t.Errorf("DuckDB read part-r-*%s as %q, want %q", e.suffixes, got, want)
		}
	}
}
