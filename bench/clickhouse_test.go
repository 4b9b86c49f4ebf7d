//go:build unix

package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// chDB is ClickHouse 26.7 as a library for Node.js, from ClickHouse's makers.
const chDB = "chdb@3.4.0"

// BenchmarkSpeedClickHouse prints one table that compares Wordmill with its fastest peer on several kinds of work.
func BenchmarkSpeedClickHouse(b *testing.B) {
	engine := findClickHouse(b)
	if engine == nil {
		testenv.Skip(b, "ClickHouse needs either clickhouse or npm on PATH")
	}
	const (
		byCount    = "count() DESC, word"
		statusCode = `^[^"]*"(?:[^"\\]|\\.)*" (\d{3}) `
	)
	text, shards, log := natural(b), jsonLines(b), accessLog(b)
	gzipped, records := compressedCopy(b, text, "gzip", ".gz"), naturalRecords(b, "json")
	lines, documents := clickHouseLines(text), clickHouseFile(records, "JSONEachRow")
	statuses := fmt.Sprintf("(SELECT extract(text, %s) AS word FROM %s WHERE word != '')", clickHouseString(statusCode), clickHouseLines(log))
	inRecords := func(work, in, format string) clickHouseRow {
		return clickHouseRow{work, []string{"--field=text", in}, engine.count(elements(clickHouseWords, clickHouseFile(in, format)), "word")}
	}

	var table strings.Builder
	for _, row := range []clickHouseRow{
		{"`natural.txt`", []string{text}, engine.words(text)},
		{"`code.txt`", []string{code(b)}, engine.words(code(b))},
		{"`prose.txt`", []string{prose(b)}, engine.words(prose(b))},
		{"`natural.txt` as one `.gz`", []string{gzipped}, engine.words(gzipped)},
		inRecords("The records as JSON Lines", records, "JSONEachRow"),
		inRecords("The records as CSV", naturalRecords(b, "csv"), "CSVWithNames"),
		inRecords("The records as Parquet", naturalRecords(b, "parquet"), "Parquet"),
		inRecords("The prose as eight gzipped JSONL files", shards+"/*.jsonl.gz", "JSONEachRow"),
		{
			"`--count documents` on the records", []string{"--field=text", "--count=documents", records},
			engine.count(elements("arrayDistinct("+clickHouseWords+")", documents), "word"),
		},
		{"`--sort count`", []string{"--sort=count", text}, engine.count(elements(clickHouseWords, lines), byCount)},
		{"All bigrams", []string{"--ngram=2", text}, engine.count(elements(clickHouseNGrams(2), lines), "word")},
		{"All 5-grams", []string{"--ngram=5", text}, engine.count(elements(clickHouseNGrams(5), lines), "word")},
		{"`--ngram 5 --top 100`", []string{"--ngram=5", "--top=100", text}, engine.count(elements(clickHouseNGrams(5), lines), byCount+" LIMIT 100")},
		{
			"Boilerplate: `--ngram 10 --count documents --top 100` on the records", []string{"--field=text", "--ngram=10", "--count=documents", "--top=100", records},
			engine.count(elements("arrayDistinct("+clickHouseNGrams(10)+")", documents), byCount+" LIMIT 100"),
		},
		{
			"Duplicate records: `--tokenizer none --min-count 2`", []string{"--field=text", "--tokenizer=none", "--min-count=2", records},
			engine.repeated(`replaceAll(trim(BOTH '\n' FROM text), '\n', ' ')`, documents),
		},
		{"Duplicate lines, likewise", []string{"--tokenizer=none", "--min-count=2", text}, engine.repeated("text", lines)},
		{"Status codes in `access.log`, with `--regex`", []string{"--regex", statusCode, "--sort=count", log}, engine.count(statuses, byCount)},
	} {
		if !regexp.MustCompile(*rows).MatchString(row.work) {
			continue
		}
		uses := measure(b, row.work, wordmill(b, "Wordmill", row.args...), row.peer)
		ours, theirs := uses[0], uses[1]
		fmt.Fprintf(&table, "| %s | %.2f s | %.2f s | %.2f× | %d MiB | %d MiB |\n",
			row.work, ours.wall.Seconds(), theirs.wall.Seconds(), theirs.wall.Seconds()/ours.wall.Seconds(), ours.peak>>20, theirs.peak>>20)
	}
	version, err := engine("SELECT version()").Output()
	must(b, err)
	fmt.Printf("\n| Work on %d cores | Wordmill | ClickHouse %s | Speed | Wordmill's memory | ClickHouse's memory |\n|---|--:|--:|--:|--:|--:|\n%s",
		runtime.NumCPU(), strings.TrimSpace(string(version)), &table)
}

// BenchmarkSpeedBzip2 has no peer, because chDB cannot read bzip2.
func BenchmarkSpeedBzip2(b *testing.B) { raceCores(b, compressedCopy(b, natural(b), "bzip2", ".bz2")) }

var rows = flag.String("rows", "", "a regular expression for the rows of the table against ClickHouse")

type clickHouseRow struct {
	work string
	args []string
	peer contender
}

// clickHouse returns a command that runs a query and prints its rows.
type clickHouse func(query string) *exec.Cmd

// findClickHouse prefers the program on PATH, and otherwise installs chDB once. It returns nil if it can do neither.
func findClickHouse(b *testing.B) clickHouse {
	if _, err := exec.LookPath("clickhouse"); err == nil {
		return func(query string) *exec.Cmd { return exec.Command("clickhouse", "local", "--query", query) }
	}
	if _, err := exec.LookPath("npm"); err != nil {
		return nil
	}
	home := buildOnce(b, filepath.Join(cacheDir(b), chDB), func(path string) {
		must(b, os.Mkdir(path, 0o777))
		shell(b, path, `npm install --prefix . --ignore-scripts --no-audit --no-fund "$1"`, chDB)
	})
	return func(query string) *exec.Cmd {
		const script = `const [, library, query] = process.argv; process.stdout.write(require(library).query(query, "TSV"))`
		return exec.Command("node", "--eval", script, filepath.Join(home, "node_modules", "chdb"), query)
	}
}

// clickHouseIfInstalled is a list of one contender that counts the words of a file, or else an empty list.
func clickHouseIfInstalled(b *testing.B, in string) []contender {
	engine := findClickHouse(b)
	if engine == nil {
		return missing("ClickHouse")
	}
	return []contender{engine.words(in)}
}

func (c clickHouse) words(in string) contender {
	return c.count(elements(clickHouseWords, clickHouseLines(in)), "word")
}

// count counts the values in the column "word" of a table.
func (c clickHouse) count(table, order string) contender {
	return c.query(fmt.Sprintf("SELECT word, count() FROM %s GROUP BY word ORDER BY %s", table, order))
}

// repeated counts the values of an expression that are not blank, and keeps those that occur more than once.
func (c clickHouse) repeated(text, table string) contender {
	return c.query(fmt.Sprintf(`SELECT %s AS word, count() FROM %s GROUP BY word HAVING count() > 1 AND match(word, '[^ \t\f]') ORDER BY word`, text, table))
}

func (c clickHouse) query(query string) contender {
	return contender{
		name: "ClickHouse, less its start-up",
		command: func(out string) *exec.Cmd {
			return c(fmt.Sprintf("INSERT INTO FUNCTION file(%s, TSVRaw) %s", clickHouseString(out), query))
		},
		startUp: func() *exec.Cmd { return c("SELECT 1") },
	}
}

// clickHouseWords also splits at a vertical tab, which Hadoop does not. No corpus holds one.
const clickHouseWords = "splitByWhitespace(text)"

// elements is a table with a row for each element of an array expression.
func elements(array, table string) string {
	return fmt.Sprintf("(SELECT arrayJoin(%s) AS word FROM %s)", array, table)
}

func clickHouseNGrams(n int) string {
	return fmt.Sprintf("arrayMap(gram -> arrayStringConcat(gram, ' '), if(length(%s AS words) < %d, [], arrayShingles(words, %[2]d)))", clickHouseWords, n)
}

func clickHouseLines(path string) string { return clickHouseFile(path, "LineAsString") }

func clickHouseFile(path, format string) string {
	return fmt.Sprintf("file(%s, %s, 'text String')", clickHouseString(path), format)
}

func clickHouseString(text string) string { return sqlString(strings.ReplaceAll(text, `\`, `\\`)) }
