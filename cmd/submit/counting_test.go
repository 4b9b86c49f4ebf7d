package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	uax29 "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/testenv"
)

// fileOf writes one file, and returns its path.
func fileOf(t testing.TB, content string) string {
	t.Helper()
	return testenv.Files{"file": content}.Write(t) + "/file"
}

func unicodeWords(line string) (found []string) {
	for segments := uax29.FromString(line); segments.Next(); {
		if strings.ContainsFunc(segments.Value(), func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nd) }) {
			found = append(found, norm.NFC.String(segments.Value()))
		}
	}
	return found
}

func TestAnyCountingEqualsTheNaiveOne(t *testing.T) {
	t.Parallel()
	const expression = `\b[a-z]+|北京|^.`
	fragments := []string{"a", "A", "The", "the", "Ⱥ", "É", "e\u0301", "1", "'", ".", ",", "北京", "喜欢", " ", " ", " ", " ", "\t", "\n", "\r", "\r\n"}
	// Of these fragments, the dictionary joins only the two pairs.
	hide, show := strings.NewReplacer("北京", "-P-", "喜欢", "-X-"), strings.NewReplacer("P", "北京", "X", "喜欢")
	finders := []struct {
		flag string
		find func(line string) []string
	}{
		{"--tokenizer=whitespace", strings.Fields},
		{"--tokenizer=space", func(line string) []string { return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' }) }},
		{"--tokenizer=unicode", unicodeWords},
		{"--tokenizer=chinese", func(line string) []string {
			return strings.Fields(show.Replace(strings.Join(unicodeWords(hide.Replace(line)), " ")))
		}},
		{"--regex=" + expression, func(line string) (found []string) {
			// Package regexp knows the boundaries of words only in ASCII.
			standIns := strings.NewReplacer("北", "X", "京", "Y", "é", "Z", "\u0301", "Z", "É", "Z", "Ⱥ", "Z", "喜", "Z", "欢", "Z")
			for _, match := range regexp.MustCompile(standIns.Replace(expression)).FindAllStringIndex(standIns.Replace(line), -1) {
				found = append(found, string([]rune(line)[match[0]:match[1]]))
			}
			return found
		}},
	}
	stopWords := fileOf(t, "\uFEFFThe\r\n\r\n喜欢\r\n")
	for seed := range 30 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			random, finder := rand.New(rand.NewPCG(uint64(seed), 7)), finders[seed%len(finders)]
			n, reducers := 1+random.IntN(3), 1+random.IntN(3)
			args := []string{finder.flag, "--ngram", strconv.Itoa(n), "--reducers", strconv.Itoa(reducers), "--split-size", strconv.Itoa(5 + random.IntN(200))}
			respell, stops := strings.Clone, ""
			if random.IntN(2) == 0 {
				args, respell = append(args, "--lowercase"), strings.ToLower
			}
			if random.IntN(2) == 0 {
				args, stops = append(args, "--stopwords", stopWords), "The 喜欢"
			}
			isStop := func(word string) bool { return slices.Contains(strings.Fields(respell(stops)), respell(word)) }

			files, tally := testenv.Files{}, testenv.Tally{}
			for _, name := range []string{"a", "b"} {
				for range 120 {
					files[name] += fragments[random.IntN(len(fragments))]
				}
				for _, line := range lineEnd.Split(files[name], -1) {
					for row := finder.find(line); len(row) >= n; row = row[1:] {
						if !slices.ContainsFunc(row[:n], isStop) {
							tally[respell(strings.Join(row[:n], " "))]++
						}
					}
				}
			}
			t.Logf("%q on %q", args, files)
			countInto(t, append(args, files.Write(t))...).MustBeResult(t, tally.Output(reducers))
		})
	}
}

func TestADictionaryAddsWords(t *testing.T) {
	t.Parallel()
	const text = "我们喜欢北京，喜欢云原生Go。"
	wantText(t, submit(t, text, "--tokenizer=chinese", "-", "-").succeeded(t), "Go\t1\n云\t1\n北京\t1\n原生\t1\n喜欢\t2\n我们\t1\n")
	got := submit(t, text, "--tokenizer=chinese", "--dictionary", fileOf(t, "\uFEFF云原生 3 n\r\n"), "--memory=112MiB", "-", "-").succeeded(t)
	wantText(t, got, "Go\t1\n云原生\t1\n北京\t1\n喜欢\t2\n我们\t1\n")
}

func TestTheSummaryLeavesOutStopWords(t *testing.T) {
	t.Parallel()
	var summary summary.JSON
	printed := submit(t, "a b a c c c", "--stopwords", fileOf(t, "c"), "--json", "-", t.TempDir()).succeeded(t)
	must(t, json.Unmarshal([]byte(printed), &summary))
	if summary.Words != 3 || *summary.Distinct != 2 {
		t.Errorf("got %s", printed)
	}
}

func TestALongLineNeedsNoMoreMemory(t *testing.T) {
	t.Parallel()
	const repeats = 1 << 17 // a line of 17 MiB, longer than any buffer may grow
	long := strings.Repeat("w", 130)
	blanks, commas := fileOf(t, strings.Repeat("One "+long+" ", repeats)), fileOf(t, strings.Repeat("One,"+long+",", repeats))
	count := func(args ...string) result {
		return submit(t, "", append(args, "--memory=112MiB", "--split-size=5MiB", "-")...)
	}
	bigrams := fmt.Sprintf("one %s\t%d\n%[1]s one\t%[3]d\n", long, repeats, repeats-1)
	wantText(t, count("--ngram=2", "--lowercase", blanks).succeeded(t), bigrams)
	wantText(t, count("--ngram=2", "--lowercase", "--tokenizer=unicode", commas).succeeded(t), bigrams)
	count("--regex=One", blanks).refused(t, 1, "line", "16 MiB", "--regex")
}

func TestTheLongestNGram(t *testing.T) {
	t.Parallel()
	half := strings.Repeat("w", words.MaxLength/2)
	longest := half + " " + half[1:]
	wantText(t, submit(t, longest, "--ngram=2", "--memory=112MiB", "-", "-").succeeded(t), longest+"\t1\n")
	submit(t, longest+"w", "--ngram=2", "-", "-").refused(t, 1, "n-gram", "16 MiB")
}

func TestOnlyARespelledWordHasALowerLimit(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("É", 1<<19)
	wantText(t, submit(t, long+"A", "--lowercase", "--tokenizer=unicode", "-", "-").succeeded(t), strings.ToLower(long)+"a\t1\n")
	submit(t, long+"Ⱥ", "--lowercase", "-", "-").refused(t, 1, "1 MiB")
	submit(t, long+"e\u0301", "--tokenizer=unicode", "-", "-").refused(t, 1, "1 MiB")
}

func TestBadListsOfWords(t *testing.T) {
	t.Parallel()
	submit(t, "a", "--stopwords=absent.txt", "-", "-").refused(t, 1, "--stopwords absent.txt")
	submit(t, "a", "--stopwords", fileOf(t, "\xb5\xc4\n"), "-", "-").refused(t, 1, "not UTF-8")
	submit(t, "a", "--stopwords", fileOf(t, strings.Repeat("a", 16<<20+1)), "-", "-").refused(t, 1, "16 MiB")
	long := fileOf(t, strings.Repeat("a\n", 700_000))
	short := submit(t, "a", "--stopwords", long, "--memory=112MiB", "-", "-")
	short.refused(t, 1, "raise --memory to ")
	_, advice, _ := strings.Cut(short.stderr, "raise --memory to ")
	submit(t, "a", "--stopwords", long, "--memory="+strings.Fields(advice)[0], "-", "-").succeeded(t)
	submit(t, "a", "--tokenizer=chinese", "--dictionary", fileOf(t, strings.Repeat("词", 100)), "-", "-").refused(t, 1, "not a word")
}

func TestCountingThatMakesNoSense(t *testing.T) {
	t.Parallel()
	const cluster = "--nats=nats://127.0.0.1:1 --scratch=s3://b/s "
	for args, phrase := range map[string]string{
		"--ngram=0":                        "1 to 32",
		"--ngram=33":                       "1 to 32",
		"--ngram=2 --tokenizer=java-split": "empty words",
		"--dictionary=d":                   "needs --tokenizer chinese",
		"--regex=(":                        "missing closing )",
		"--regex=":                         "--regex is empty",
		"--regex=" + strings.Repeat(".{1000}", 60):     "repeats too much",
		"--regex=a --tokenizer=whitespace":             "choose one",
		"--mapper-timeout=1s":                          "needs --mapper",
		"--mapper=absent.py":                           "does not exist",
		"--input-format=counts --ngram=2":              "holds words",
		"--input-format=counts --regex=a":              "holds words",
		"--input-format=counts --tokenizer=unicode":    "holds words",
		cluster + "--mapper=m --input-format=counts":   "holds words",
		cluster + "--mapper=m --regex=a":               "choose one",
		cluster + "--mapper=m --tokenizer=space":       "choose one",
		cluster + "--mapper=m --ngram=2":               "let the mapper",
		cluster + "--mapper=m --mapper-timeout=0s":     "positive",
		cluster + "--mapper=m --key=k":                 "stale",
		cluster + "--mapper=examples/mappers/count.py": "plain name",
	} {
		submit(t, "", append(strings.Fields(args), "-", "-")...).refused(t, 2, phrase)
	}
}

func TestEarlierCountsTakeLowerCaseAndStopWords(t *testing.T) {
	t.Parallel()
	got := submit(t, "Mill\t2\nȺ\t7\nThe\t5\nmill\t3\n", "--input-format=counts", "--lowercase", "--stopwords", fileOf(t, "THE"), "-", "-")
	wantText(t, got.succeeded(t), "mill\t5\nⱥ\t7\n")
}

func TestNGramsStayInsideARecord(t *testing.T) {
	t.Parallel()
	got := submit(t, `{"t":"a b"}`+"\n"+`{"t":"c d\ne"}`+"\n"+`{"t":"a b"}`, "--field=t", "--ngram=2", "-", "-")
	wantText(t, got.succeeded(t), "a b\t2\nc d\t1\nd e\t1\n")
}

func TestListsOfWordsAddUp(t *testing.T) {
	t.Parallel()
	lists := testenv.Files{"a,b": "的,了", "c": "和 | and", "d": "云原生", "e": "林小满 3 nr"}.Write(t)
	got := submit(t, "林小满的云原生和磨坊了", "--tokenizer=chinese", "--stopwords", lists+"/a,b", "--stopwords", lists+"/c",
		"--dictionary", lists+"/d", "--dictionary", lists+"/e", "-", "-")
	wantText(t, got.succeeded(t), "云原生\t1\n林小满\t1\n磨坊\t1\n")
	submit(t, "", "--stopwords", lists+"/c", "--stopwords=", "-", "-").refused(t, 2, "--stopwords is empty")
}

func TestNoSplitCutsADictionaryWordAtItsSpace(t *testing.T) {
	t.Parallel()
	text := fileOf(t, strings.Repeat("Blue Mill认证 Blue Mill认证\n", 10))
	got := submit(t, "", "--tokenizer=chinese", "--dictionary", fileOf(t, "Blue Mill认证 2000"), "--split-size=53", text, "-")
	wantText(t, got.succeeded(t), "Blue Mill认证\t20\n")
}

func TestTheSummaryNamesStopWordsThatCanNeverMatch(t *testing.T) {
	t.Parallel()
	list := fileOf(t, "a\nof the\n")
	if got := submit(t, "a b", "--stopwords", list, "-", t.TempDir()); !strings.Contains(got.stderr, `1 stop word can never match, because the tokenizer makes no such word: "of the"`) {
		t.Errorf("the summary is %q", got.stderr)
	}
	var summary struct {
		Unmatchable []string `json:"unmatchable_stop_words"`
	}
	must(t, json.Unmarshal([]byte(submit(t, "a b", "--stopwords", list, "--json", "-", t.TempDir()).succeeded(t)), &summary))
	if !slices.Equal(summary.Unmatchable, []string{"of the"}) {
		t.Errorf("--json names %q", summary.Unmatchable)
	}
}
