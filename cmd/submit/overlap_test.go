package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/testenv"
)

const overlapHeader = "item\tngrams\tfound\tcoverage\tdocument\tdocument_coverage\n"

// naiveOverlap takes the name of each document, and its words.
func naiveOverlap(item []string, n int, names []string, documents [][]string) (row wordmill.ItemOverlap) {
	if n = min(n, len(item)); n == 0 {
		return row
	}
	search := func(documents ...[]string) (found int, coverage float64) {
		covered := map[int]bool{}
		for at := range len(item) - n + 1 {
			gram := " " + strings.Join(item[at:at+n], " ") + " "
			if slices.ContainsFunc(documents, func(words []string) bool { return strings.Contains(" "+strings.Join(words, " ")+" ", gram) }) {
				found++
				for word := range n {
					covered[at+word] = true
				}
			}
		}
		return found, float64(len(covered)) / float64(len(item))
	}
	row.NGrams = len(item) - n + 1
	row.Found, row.Coverage = search(documents...)
	for i, document := range documents {
		if found, coverage := search(document); found > 0 && (coverage > row.DocumentCoverage || coverage == row.DocumentCoverage && names[i] < *row.Document) {
			row.Document, row.DocumentCoverage = &names[i], coverage
		}
	}
	return row
}

func TestOverlapEqualsANaiveProgram(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		random, n := rand.New(rand.NewPCG(seed, 0)), []int{1, 2, 3, 4, 6, 8, 9, 13}[seed%8]
		vocabulary := []string{"a", "b", "ab", "мельница", "an_unusually_long_word"}[:2+random.IntN(4)]
		// Texts borrow from earlier ones, and many start with one template, so that n-grams repeat often.
		pool := [][]string{strings.Fields("which of these is the one that the mill does not grind at all on most days")}
		text := func(most int) (words []string) {
			for length := random.IntN(most); len(words) < length; {
				switch earlier := pool[random.IntN(len(pool))]; random.IntN(6) {
				case 0:
					words = append(words, pool[0]...)
				case 1:
					from := random.IntN(len(earlier) + 1)
					words = append(words, earlier[from:min(from+random.IntN(20), len(earlier))]...)
				default:
					words = append(words, vocabulary[random.IntN(len(vocabulary))])
				}
			}
			pool = append(pool, words)
			return words
		}
		var items, documents [][]string
		var names []string
		var benchmark, corpus, want strings.Builder
		for range 90 {
			items = append(items, text(30))
			fmt.Fprintf(&benchmark, `{"q": "%s?"}`+"\n", strings.ToUpper(strings.Join(items[len(items)-1], " ")))
		}
		for range 25 {
			documents, names = append(documents, text(50)), append(names, fmt.Sprint(random.IntN(40)))
			fmt.Fprintf(&corpus, `{"id": %s, "text": "%s"}`+"\n", names[len(names)-1], strings.Join(documents[len(documents)-1], `,\n`))
		}
		for i, item := range items {
			row := naiveOverlap(item, n, names, documents)
			row.Item = i + 1
			must(t, json.NewEncoder(&want).Encode(row))
		}
		dir := testenv.Files{"test.jsonl": benchmark.String(), "corpus.jsonl": corpus.String()}.Write(t)
		got := submit(t, "", "--field=text", "--overlap", dir+"/test.jsonl", "--overlap-field=q", "--id=id", "--format=jsonl",
			fmt.Sprint("--ngram=", n), "--split-size", []string{"700", "2KB", "1MB"}[seed%3], dir+"/corpus.jsonl", "-").succeeded(t)
		for line := range strings.Lines(want.String()) {
			if !strings.Contains(got, line) {
				t.Fatalf("seed %d lacks %s", seed, line)
			}
		}
		wantText(t, got, want.String())
	}
}

func TestOverlapInPlainText(t *testing.T) {
	t.Chdir(testenv.Files{
		"items.txt":  "\uFEFFWhich grain makes dark bread?\r\n\r\n???\r\nWho turns the old stone\r\n",
		"docs/a.txt": strings.Repeat("filler ", 30_000) + "which grain\n\nmakes DARK bread", "docs/b.txt": "who turns the",
	}.Write(t))
	done := submit(t, "", "--overlap=items.txt", "--split-size=1KB", "--expect-none", "docs", "-")
	if wantText(t, done.stdout, overlapHeader+"1\t1\t1\t1\tdocs/a.txt\t1\n2\t0\t0\t0\t\t0\n3\t1\t0\t0\t\t0\n"); done.status != 3 || !strings.Contains(done.stderr, "with 1 of 3 items") {
		t.Errorf("the status is %d, and the summary is %s", done.status, done.stderr)
	}
	submit(t, "", "--overlap=items.txt", "--keep-case", "--expect-none", "docs", "-").succeeded(t)
	wantText(t, submit(t, "", "--overlap=items.txt", "--ngram=3", "docs/b.txt", "-").succeeded(t), overlapHeader+"1\t3\t0\t0\t\t0\n2\t0\t0\t0\t\t0\n3\t3\t1\t0.6\tdocs/b.txt\t0.6\n")
	wantText(t, submit(t, "so it turns the old mill", "--overlap=items.txt", "--ngram=3", "--tokenizer=cl100k_base", "-", "-").succeeded(t),
		overlapHeader+"1\t4\t0\t0\t\t0\n2\t1\t0\t0\t\t0\n3\t3\t1\t0.6\tstandard input\t0.6\n")
}

func TestABenchmarkThatCouldNeverMatchIsRefused(t *testing.T) {
	t.Parallel()
	const records = `{"question": "old mill", "answer": "yes"}` + "\n" + `{"question": "new mill"}` + "\n"
	dir := testenv.Files{"a.jsonl": records, "a.txt": records, "a.csv": "question,answer\nold mill,yes\nnew mill,no\n", "empty.txt": "\n", "none.txt": "", "list.json": `["old mill", "new mill"]`}.Write(t)
	search := func(file string, flags ...string) result {
		return submit(t, "the old mill", append(flags, "-q", "--overlap", dir+"/"+file, "-", "-")...)
	}
	for _, file := range []string{"a.jsonl", "a.txt", "a.csv"} {
		search(file).refused(t, 1, file, "--overlap-field")
		search(file, "--overlap-field=query").refused(t, 1, "query", `"question"`)
		wantText(t, search(file, "--overlap-field=question").succeeded(t), overlapHeader+"1\t1\t1\t1\tstandard input\t1\n2\t1\t0\t0\t\t0\n")
	}
	wantText(t, search("list.json").succeeded(t), search("a.csv", "--overlap-field=question").succeeded(t))
	search("a.jsonl", "--overlap-field=answer").refused(t, 1, "1 of its records")
	search("empty.txt").refused(t, 1, "no items")
	search("none.txt").refused(t, 1, "none.txt is empty")
	search("a.csv", "--overlap-field=question", "--id=url").refused(t, 1, `"url"`)
	search("a.csv", "--by-file").refused(t, 2, "--by-file")
	submit(t, "", "--id=id", "-", "-").refused(t, 2, "needs --overlap")
}

func TestWhatTheItemsOfABenchmarkAre(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{
		"nested.json":  `{"name": "quiz", "examples": [{"input": "old mill", "target": "a"}, {"input": ""}, {"input": "new mill"}]}`,
		"choice.jsonl": `{"question": "The", "choices": ["old", "mill"]}`,
		"commas.txt":   "the old,mill\nthe new,mill\nthe red,mill\n", "latin.txt": "caf\xe9 au lait\n",
	}.Write(t)
	search := func(file string, flags ...string) result {
		return submit(t, "the old mill", append(flags, "-q", "--overlap", dir+"/"+file, "-", "-")...)
	}
	const first = overlapHeader + "1\t1\t1\t1\tstandard input\t1\n"
	wantText(t, search("nested.json", "--overlap-field=examples.input").succeeded(t), first+"2\t0\t0\t0\t\t0\n3\t1\t0\t0\t\t0\n")
	search("nested.json", "--overlap-field=examples.input", "--overlap-field=examples.target").refused(t, 1, "several items")
	wantText(t, search("choice.jsonl", "--overlap-field=question", "--overlap-field=choices").succeeded(t), first)
	search("choice.jsonl", "--overlap-field=question", "--overlap-field=choises").refused(t, 1, "--overlap-field choises")
	search("commas.txt").refused(t, 1, "--overlap-lines")
	wantText(t, search("commas.txt", "--overlap-lines").succeeded(t), first+"2\t1\t0\t0\t\t0\n3\t1\t0\t0\t\t0\n")
	search("latin.txt").refused(t, 1, "save the benchmark")
}

func TestReportsOfAudits(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"items.txt": "one two three four <b>five\n"}.Write(t)
	const records = `{"id": "<i>", "text": "two three four"}` + "\n" + `{"id": ["b", "c"], "text": "one"}`
	for flags, want := range map[string][]string{
		"--stats --by=id": {"Data card", "<bdi>&lt;i&gt;</bdi><td>1<td>14 B<td>3<td>75.0%", "<dt>Words</dt><dd>4</dd>", "<td>2 to 3<td>1<td>33.3%"},
		"--id=id --ngram=2 --tokenizer=whitespace --overlap=" + dir + "/items.txt": {"one <mark>two three four</mark> &lt;b&gt;five", "60.0% by document <bdi>&lt;i&gt;</bdi>", "items.txt"},
	} {
		submit(t, records, append(strings.Fields(flags), "--field=text", "--report", dir+"/report.html", "-", "-")...).succeeded(t)
		page, err := os.ReadFile(dir + "/report.html")
		must(t, err)
		for _, part := range want {
			if !strings.Contains(string(page), part) {
				t.Errorf("the report of %s lacks %s", flags, part)
			}
		}
	}
}
