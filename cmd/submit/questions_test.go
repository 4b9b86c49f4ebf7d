package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/testenv"
)

// question is a choice of settings, which can be put to submit and to a naive counter.
type question struct {
	records                   bool
	tokenizer, regex, span    string
	lowercase, documents      bool
	stopWords, phrases        []string
	minLength                 int
	shortest, longest         int
	by, byFile, ranked, jsonl bool
	top, minCount             int
}

type document struct{ file, group, text string }

type resultRow struct {
	Group string `json:"group"`
	Word  string `json:"word"`
	Count int    `json:"count"`
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomText(random *rand.Rand, words int, gaps ...string) string {
	var text strings.Builder
	for range words {
		text.WriteString(oneOf(random, "a", "a", "a", "b", "b", "A", "of", "É", "éé", "the", "quite7long7a7word7indeed"))
		text.WriteString(oneOf(random, gaps...))
	}
	return text.String()
}

var everyGap = []string{" ", " ", " ", " ", " ", " ", " ", " ", "  ", "\t", "\n", "\n", "\r\n", "\r", "\n\n", "\r\n\r\n", "\n  \n", " \n "}

func randomQuestion(random *rand.Rand) question {
	sometimes := func() bool { return random.IntN(3) == 0 }
	q := question{
		records: random.IntN(2) == 0, tokenizer: oneOf(random, "whitespace", "space", "unicode", "none", ""),
		span: oneOf(random, "", "", "line", "paragraph", "document"), lowercase: sometimes(), documents: sometimes(),
		shortest: 1, longest: 1, ranked: sometimes(), jsonl: sometimes(), top: oneOf(random, 0, 0, 0, 1, 3), minCount: oneOf(random, 0, 0, 0, 2),
	}
	if q.tokenizer == "" {
		q.regex = oneOf(random, `\pL+`, `[ab] +[ab]`, `^\S+|\S+$`)
	}
	if random.IntN(2) == 0 {
		q.by = q.records && !sometimes()
		q.byFile = !q.by
	}
	if sometimes() {
		for range 1 + random.IntN(30) {
			// Each of the expressions finds a word in this start.
			start := "a b "
			if q.regex == "" {
				start = ""
			}
			q.phrases = append(q.phrases, strings.TrimSpace(start+randomText(random, oneOf(random, 1, 2, 2, 3, 4, 5), " ", " ", "  ")))
		}
		q.phrases = append(q.phrases, strings.Repeat("a ", 7)+"b", strings.Repeat("a ", 11)+"b", strings.Repeat("a ", 8)+"a")
		return q
	}
	if q.minLength = oneOf(random, 0, 0, 0, 2, 3); sometimes() {
		q.stopWords = []string{"of", "b"}
	}
	if q.tokenizer != "none" {
		q.longest = oneOf(random, 1, 2, 3, 5)
		q.shortest = oneOf(random, q.longest, 1+random.IntN(q.longest))
	}
	return q
}

func (q question) flags(t *testing.T) (flags []string) {
	list := func(entries []string) string {
		if entries == nil {
			return ""
		}
		return filepath.Join(testenv.Files{"list": strings.Join(entries, "\n")}.Write(t), "list")
	}
	for flag, value := range map[string]string{
		"tokenizer": q.tokenizer, "regex": q.regex, "span": q.span, "stopwords": list(q.stopWords), "phrases": list(q.phrases),
		"ngram": fmt.Sprintf("%d-%d", q.shortest, q.longest), "min-length": strconv.Itoa(q.minLength),
		"top": strconv.Itoa(q.top), "min-count": strconv.Itoa(q.minCount),
	} {
		if value != "" && value != "0" {
			flags = append(flags, "--"+flag+"="+value)
		}
	}
	for flag, set := range map[string]bool{
		"field=text": q.records, "lowercase": q.lowercase, "count=documents": q.documents,
		"by=lang": q.by, "by-file": q.byFile, "sort=count": q.ranked, "format=jsonl": q.jsonl,
	} {
		if set {
			flags = append(flags, "--"+flag)
		}
	}
	slices.Sort(flags)
	return flags
}

var anyLineEnd = regexp.MustCompile("\r\n|\r|\n")

// spans cuts a text into its spans, with a space for each line end inside one.
func (q question) spans(text string) (spans []string) {
	span, lines := q.span, anyLineEnd.Split(text, -1)
	if span == "" && q.records && q.regex == "" {
		span = "document"
	} else if span == "" && q.phrases != nil && q.regex == "" && q.tokenizer != "none" {
		span = "paragraph"
	}
	isBlank := func(line string) bool { return strings.Trim(line, " \t") == "" }
	switch span {
	case "document":
		for len(lines) > 0 && isBlank(lines[0]) {
			lines = lines[1:]
		}
		for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
			lines = lines[:len(lines)-1]
		}
		return []string{strings.Join(lines, " ")}
	case "paragraph":
		for lines = append(lines, ""); len(lines) > 0; {
			end := slices.IndexFunc(lines, isBlank)
			spans, lines = append(spans, strings.Join(lines[:end], " ")), lines[end+1:]
		}
		return spans
	}
	return lines
}

func (q question) words(span string) (words []string) {
	switch q.tokenizer {
	case "":
		words = regexp.MustCompile(q.regex).FindAllString(span, -1)
	case "space":
		words = strings.FieldsFunc(span, func(r rune) bool { return r == ' ' })
	case "none":
		if strings.TrimSpace(span) != "" {
			words = []string{span}
		}
	default:
		words = strings.Fields(span)
	}
	for i := range words {
		if q.lowercase {
			words[i] = strings.ToLower(words[i])
		}
	}
	return words
}

// keys lists all that is counted in a text.
func (q question) keys(text string) (keys []string) {
	leftOut := func(word string) bool {
		return slices.Contains(q.stopWords, word) || utf8.RuneCountInString(word) < q.minLength
	}
	var phrases [][]string
	for _, phrase := range q.phrases {
		phrases = append(phrases, q.words(phrase))
	}
	for _, span := range q.spans(text) {
		words := q.words(span)
		for start := range words {
			for end := start + 1; end <= min(len(words), start+12); end++ {
				some := words[start:end]
				isNGram := q.phrases == nil && q.shortest <= len(some) && len(some) <= q.longest && !slices.ContainsFunc(some, leftOut)
				if isNGram || slices.ContainsFunc(phrases, func(phrase []string) bool { return slices.Equal(phrase, some) }) {
					keys = append(keys, strings.Join(some, " "))
				}
			}
		}
	}
	return keys
}

// answer is the naive counter.
func (q question) answer(documents []document) (rows []resultRow) {
	counts := map[resultRow]int{}
	for _, phrase := range q.phrases {
		if !q.by && !q.byFile {
			counts[resultRow{Word: strings.Join(q.words(phrase), " ")}] = 0
		}
	}
	for _, d := range documents {
		keys, group := q.keys(d.text), ""
		if slices.Sort(keys); q.documents {
			keys = slices.Compact(keys)
		}
		if q.by {
			group = d.group
		} else if q.byFile {
			group = d.file
		}
		for _, key := range keys {
			counts[resultRow{Group: group, Word: key}]++
		}
	}
	inOrder := slices.SortedFunc(maps.Keys(counts), func(a, b resultRow) int {
		if q.ranked || q.top > 0 {
			return cmp.Or(cmp.Compare(a.Group, b.Group), counts[b]-counts[a], byKey(a, b))
		}
		return byKey(a, b)
	})
	written := map[string]int{}
	for _, row := range inOrder {
		if row.Count = counts[row]; row.Count >= q.minCount && (q.top == 0 || written[row.Group] < q.top) {
			rows = append(rows, row)
			written[row.Group]++
		}
	}
	return rows
}

func byKey(a, b resultRow) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Word, b.Word))
}

// parse reads the lines of a part.
func (q question) parse(t *testing.T, part string) (rows []resultRow) {
	unescape := strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
	for line := range strings.Lines(part) {
		var row resultRow
		if q.jsonl {
			must(t, json.Unmarshal([]byte(line), &row))
		} else {
			if q.by || q.byFile {
				row.Group, line, _ = strings.Cut(line, "\t")
			}
			tab := strings.LastIndex(line, "\t")
			count, err := strconv.Atoi(line[tab+1 : len(line)-1])
			must(t, err)
			row = resultRow{unescape.Replace(row.Group), line[:tab], count}
		}
		rows = append(rows, row)
	}
	return rows
}

// write stores the documents in a folder, and makes their names absolute.
func (q question) write(t *testing.T, documents []document) (folder string) {
	files := testenv.Files{}
	for _, d := range documents {
		text := d.text
		if q.records {
			record := map[string]string{"text": d.text, "lang": d.group}
			maps.DeleteFunc(record, func(field, value string) bool { return field == "lang" && value == "" })
			line, err := json.Marshal(record)
			must(t, err)
			text = string(line) + "\n"
		}
		files[d.file] += text
	}
	folder = files.Write(t)
	for i := range documents {
		documents[i].file = filepath.Join(folder, documents[i].file)
	}
	return folder
}

// check compares what submit writes with the naive answer.
func (q question) check(t *testing.T, documents []document, running ...string) {
	t.Helper()
	flags := append(q.flags(t), running...)
	parts := countInto(t, append(flags, q.write(t, documents))...).WithoutManifest()
	var got []resultRow
	for name, part := range parts {
		rows := q.parse(t, part)
		if got = append(got, rows...); !q.ranked && q.top == 0 && !slices.IsSortedFunc(rows, byKey) {
			t.Errorf("%q: %s is not in order", flags, name)
		}
	}
	if len(parts) > 2 {
		slices.SortFunc(got, byKey)
	}
	want := q.answer(documents)
	for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
		got, want = got[1:], want[1:]
	}
	if len(got)+len(want) > 0 {
		t.Errorf("%q: from the first difference, got %.200s, want %.200s", flags, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestEveryCombinationEqualsANaiveCounter(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 15))
			q := randomQuestion(random)
			var documents []document
			for i := range 1 + random.IntN(12) {
				file := i
				if q.records {
					file /= 5
				}
				text := oneOf(random, "", "", "\n", " \n ") + randomText(random, random.IntN(60), everyGap...)
				text += oneOf(random, "", "a b", strings.Repeat("a ", 13)+"b")
				group := oneOf(random, "", "en", "en", "en\t", "en\x00", "en\x01", "en us", "e\r\n", `en\t`, `"中"`)
				documents = append(documents, document{fmt.Sprintf("file %d", file), group, text})
			}
			q.check(t, documents, "--split-size", oneOf(random, "150", "400", "1000", "1MiB"), "--reducers", oneOf(random, "1", "1", "3"))
		})
	}
}

func TestADocumentThatIsLargerThanMemory(t *testing.T) {
	t.Parallel()
	// The n-grams of this text take about 70 MB, and the table gets less than a tenth of that.
	var text strings.Builder
	const distinct, longest = 40_000, 12
	for i := range 2 * distinct {
		fmt.Fprintf(&text, "%020d%s", i%distinct, []string{" ", " ", "\n"}[i%3])
	}
	in := testenv.Files{"large": text.String(), "small": fmt.Sprintf("%020d\n%020d", 7, 8)}.Write(t)
	var summary struct{ Words, Distinct int }
	out := filepath.Join(t.TempDir(), "out")
	printed := submit(t, "", "--count=documents", "--span=document", "--ngram", fmt.Sprint("1-", longest), "--min-count=2",
		"--memory=128MiB", "--split-size=100KB", "--reducers=2", "--sort=count", "--json", in, out).succeeded(t)
	must(t, json.Unmarshal([]byte(printed), &summary))
	if summary.Distinct != distinct*longest || summary.Words != distinct*longest+3 {
		t.Errorf("got %+v", summary)
	}
	wantText(t, testenv.ReadFiles(t, out)["part-r-00000"], fmt.Sprintf("%020[1]d\t2\n%020[1]d %020[2]d\t2\n%020[2]d\t2\n", 7, 8))
}

const twoLanguages = `{"lang": "en", "text": "a a b"}` + "\n" + `{"lang": "D\te", "text": "B c c"}` + "\n" + `{"text": "a"}` + "\n"

func TestResultsWithGroupsAreSummed(t *testing.T) {
	t.Parallel()
	var results []string
	for _, format := range []string{"tsv", "jsonl"} {
		results = append(results, filepath.Join(t.TempDir(), format))
		submit(t, twoLanguages, "--field=text", "--by=lang", "--reducers=2", "--format", format, "-", results[len(results)-1]).succeeded(t)
	}
	sumAll := func(flags ...string) result {
		return submit(t, "", slices.Concat(flags, []string{"--input-format=counts", "--split-size=9"}, results, []string{"-"})...)
	}
	const all = "\ta\t2\nD\\te\tB\t2\nD\\te\tc\t4\nen\ta\t4\nen\tb\t2\n"
	wantText(t, sumAll().succeeded(t), all)
	wantText(t, sumAll("--by=group").succeeded(t), all)
	wantText(t, sumAll("--by=group", "--lowercase", "--top=1", "--format=jsonl", "--stopwords", fileOf(t, "a\nc")).succeeded(t),
		`{"group":"D\te","word":"b","count":2}`+"\n"+`{"group":"en","word":"b","count":2}`+"\n")
	submit(t, "a\t1\n", "-q", "--input-format=counts", "--by=group", "-", "-").refused(t, 1, "no group")
}

func TestTheSummaryNamesWhatWasCounted(t *testing.T) {
	t.Parallel()
	for says, flags := range map[string][]string{
		"3 matches, 2 distinct,":                        {"--regex=[bc]"},
		"3 values, 3 distinct,":                         {"--tokenizer=none"},
		"3 lines, 3 distinct,":                          {"--tokenizer=none", "--span=line"},
		"11 n-grams, 8 distinct,":                       {"--ngram=1-2"},
		"3 phrases, 1 distinct,":                        {"--phrases", fileOf(t, "a\nnever")},
		"7 words, 5 distinct within their groups,":      {"--by=lang"},
		"5 words, each once for a document, 4 distinct": {"--count=documents"},
	} {
		if got := submit(t, twoLanguages, append(flags, "--field=text", "-", "-")...).stderr; !strings.Contains(got, "Counted "+says) {
			t.Errorf("%q: got %q, want %q", flags, got, says)
		}
	}
}

func TestAListOfPhrasesAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	list := fileOf(t, "\uFEFFDon’t  STOP!\r\n\r\n don't stop \r\nnever seen")
	wantText(t, submit(t, "", "--tokenizer=unicode", "--lowercase", "--phrases", list, "-", "-").succeeded(t), "don't stop\t0\nnever seen\t0\n")
	submit(t, "a", "--phrases", fileOf(t, "\n"), "-", "-").refused(t, 1, "holds no phrases")
}

func TestQuestionsThatHaveNoAnswerAreRefused(t *testing.T) {
	t.Parallel()
	phrases := "--phrases=" + fileOf(t, "a b\n???\n")
	for says, flags := range map[string][]string{
		"such as 1-3":           {"--ngram=3-1"},
		"cannot be negative":    {"--min-length=-1"},
		"does not cut":          {"--tokenizer=none", "--ngram=2"},
		"--phrases and --ngram": {phrases, "--ngram=2"},
		"would never be found":  {phrases, "--min-length=2"},
		"empty words":           {phrases, "--tokenizer=java-split"},
		`in the phrase "???"`:   {phrases, "--tokenizer=unicode"},
		"--by and --by-file":    {"--field=text", "--by=id", "--by-file"},
		"use --by-file":         {"--by=id"},
		"which lines it came":   {"--mapper=cat", "--nats=nats://127.0.0.1:1", "--count=documents"},
		"totals, not documents": {"--input-format=counts", "--by-file"},
		"earlier result's own":  {"--input-format=counts", "--by=lang"},
	} {
		submit(t, "a", append(flags, "-", "-")...).refused(t, 2, says)
	}
	long := fmt.Sprintf(`{"text": "a", "id": "%070000d"}`, 1)
	submit(t, long, "-q", "--field=text", "--by=id", "-", "-").refused(t, 1, "4 KiB")
	submit(t, strings.Repeat("a\n", 9<<20), "-q", "--tokenizer=none", "--span=document", "-", "-").refused(t, 1, "smaller --span")
}
