package words

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	uax29 "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
	"github.com/wordmill/wordmill/internal/job"
)

func compile(t rapid.TB, settings options) *Rules {
	t.Helper()
	rules, err := Compile(settings.settings())
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func wordsOf(t rapid.TB, rules *Rules, text string, sizes ...int) []string {
	t.Helper()
	return wordsWithin(t, job.Line, rules, text, sizes...)
}

func wordsWithin(t rapid.TB, span job.Span, rules *Rules, text string, sizes ...int) (found []string) {
	t.Helper()
	drop := rules.Drop()
	scanner := rules.NewScannerWithin(span, func(batch Batch) error {
		_ = batch.Text[:len(batch.Text)+Padding]
		for i, pos := range batch.Positions {
			times := 1
			if batch.Counts != nil {
				times = int(batch.Counts[i])
			}
			if word := batch.Text[pos.Start:pos.End]; drop == nil || !drop(word) {
				found = append(found, slices.Repeat([]string{string(word)}, times)...)
			}
		}
		return nil
	})
	scanBlocks(t, scanner, text, sizes)
	return found
}

// scanBlocks scans a text in blocks of the sizes given, the last of which repeats.
func scanBlocks(t rapid.TB, scanner Scanner, text string, sizes []int) {
	t.Helper()
	for held, atEnd := "", false; !atEnd; {
		size := len(text)
		if len(sizes) > 0 {
			size = min(size, max(sizes[0], len(held)/2))
		}
		if len(sizes) > 1 {
			sizes = sizes[1:]
		}
		for size < len(text) && !utf8.RuneStart(text[size]) {
			size++
		}
		block := padded(held + text[:size])
		text, atEnd = text[size:], size == len(text)
		consumed, err := scanner.Scan(block, atEnd)
		if err != nil {
			t.Fatal(err)
		}
		held = string(block[consumed:])
	}
}

// naiveReplace makes every replacement in a whole text, one character at a time.
func naiveReplace(text string) string {
	var out []byte
	for _, r := range text {
		if chars.Load().IsReplaced(r) {
			out = append(out, replacementAfter(out, r)...)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// libraryWords asks the library about each piece of a line between blanks.
func libraryWords(line string) (found []string) {
	for field := range strings.FieldsFuncSeq(naiveReplace(line), func(r rune) bool { return strings.ContainsRune(" \t\f", r) }) {
		for segments := uax29.FromString(field); segments.Next(); {
			word := strings.TrimFunc(segments.Value(), isTrimmed)
			if strings.ContainsFunc(word, chars.Load().IsLetterOrDigit) {
				found = append(found, norm.NFC.String(word))
			}
		}
	}
	return found
}

// naiveWords applies the settings a line at a time, with the libraries' plainest calls.
func naiveWords(s options, text string) (found []string) {
	respell := func(word string) string {
		if s.Lowercase {
			word = strings.ToLower(word)
		}
		if s.Tokenizer == job.Unicode {
			word = norm.NFC.String(word)
		}
		return word
	}
	stops := strings.Fields(respell(string(s.StopWords)))
	if s.Tokenizer == job.Unicode {
		stops = strings.Fields(respell(norm.NFC.String(string(s.StopWords))))
	}
	regex := regexp.MustCompile(s.Regex)
	for _, line := range lineEnd.Split(text, -1) {
		var row []string
		switch s.Tokenizer {
		case job.Unicode:
			row = libraryWords(line)
		case job.Whitespace:
			row = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\f' })
		case job.Space:
			row = strings.Split(line, " ")
		default:
			// Package regexp knows \w and \b only in ASCII, so it searches a text in which Z stands for the other characters of words.
			searched, characters := line, []rune(line)
			if strings.Contains(strings.ToLower(s.Regex), `\b`) {
				searched = strings.Map(func(r rune) rune {
					if r >= utf8.RuneSelf && unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Join_Control) {
						return 'Z'
					}
					return r
				}, line)
			}
			for _, match := range regex.FindAllStringSubmatchIndex(searched, -1) {
				if match = match[min(2, len(match)-2):]; match[0] >= 0 {
					row = append(row, string(characters[utf8.RuneCountInString(searched[:match[0]]):utf8.RuneCountInString(searched[:match[1]])]))
				}
			}
		}
		row = slices.DeleteFunc(row, func(word string) bool { return word == "" })
		for i := range row {
			row[i] = respell(row[i])
		}
		for n := max(s.NGram, 1); len(row) >= n; row = row[1:] {
			if !slices.ContainsFunc(row[:n], func(word string) bool { return slices.Contains(stops, word) }) {
				found = append(found, strings.Join(row[:n], " "))
			}
		}
	}
	return found
}

func textsOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "pieces"), "")
		if rapid.IntRange(0, 5).Draw(t, "long") == 3 {
			text = strings.Repeat(text, 1+2*chunkSize/(1+len(text)))
		}
		return text
	})
}

var (
	blockSizes = rapid.SliceOfN(rapid.OneOf(rapid.IntRange(1, 9), rapid.IntRange(1, 3*chunkSize)), 0, 9)
	// awkwardTexts have every class of UAX #29, and letters whose lower case or NFC has another length.
	awkwardTexts = textsOf(" ", " ", " ", " ", "\n", "\r", "\t", "\v", "a", "A", "a", "Zb", "J", "1", "20", ".", ",", ";", ":", "'", `"`, "_", "-", "@",
		"é", "É", "e\u0301", "\u030c", "İ", "Ⱥ", "\u212a", "\u0958", "’", "א", "カ", "ﾞ", "词", "\u200d", "\u00ad", "ℹ", "😀", "🇫", "\u00a0", "\u3000", "\u2028", "٣",
		"\u202f", "\u200c", "ر", "ﻻ", "ǆ", "ﬁ", "２", "，", "＿", "ｶ", "Antidisestablishmentarian")
)

func mustEqual(t rapid.TB, got, want []string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			t.Fatalf("from word %d, got %.80q, want %.80q", i, got[i:min(i+9, len(got))], want[i:min(i+9, len(want))])
		}
	}
}

func TestAnySettingsAndBlocksGiveTheNaiveWords(t *testing.T) {
	t.Parallel()
	for _, base := range []options{
		{Tokenizer: job.Whitespace}, {Tokenizer: job.Space}, {Tokenizer: job.Unicode},
		{Regex: `\pL+`}, {Regex: `(a*)|\d`}, {Regex: `^.|\b\w|.$`}, {Regex: `\B(.)(.)?`}, {Regex: `(?i)|\ba\Q.`},
	} {
		t.Run(string(base.Tokenizer)+base.Regex, rapid.MakeCheck(func(t *rapid.T) {
			s := base
			s.Lowercase = rapid.Bool().Draw(t, "lowercase")
			s.NGram = rapid.SampledFrom([]int{0, 1, 2, 2, 3, 7, MaxNGram}).Draw(t, "n")
			s.StopWords = []byte(rapid.SampledFrom([]string{"", "A\n", "a\nE\u0301\n1\n"}).Draw(t, "stop words"))
			text := awkwardTexts.Draw(t, "text")
			mustEqual(t, wordsOf(t, compile(t, s), text, blockSizes.Draw(t, "sizes")...), naiveWords(s, text))
		}))
	}
}

func TestTheASCIIPathEqualsTheLibrary(t *testing.T) {
	t.Parallel()
	rules := compile(t, options{Tokenizer: job.Unicode})
	check := func(text string) {
		var want []string
		for segments := uax29.FromString(text); segments.Next(); {
			if strings.ContainsFunc(segments.Value(), chars.Load().IsLetterOrDigit) {
				want = append(want, strings.Trim(segments.Value(), "_"))
			}
		}
		mustEqual(t, wordsOf(t, rules, text), want)
	}
	// Every byte between every two kinds of neighbour, then every short row of kinds.
	kinds := strings.Split("a1_.,:\"- \n", "")
	rows := []string{""}
	for range 5 {
		var longer []string
		for _, row := range rows {
			for _, kind := range kinds {
				longer = append(longer, row+kind)
			}
		}
		rows = longer
	}
	for b := range rune(utf8.RuneSelf) {
		for _, before := range kinds {
			for _, after := range kinds {
				rows = append(rows, before+string(b)+after)
			}
		}
	}
	check(strings.Join(rows, " "))
	check(strings.Join(rows, ""))
}

func FuzzUnicode(f *testing.F) {
	f.Add("Don't stop, cafe\u0301! 3,141.5 __init__ !ﾞ", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		s, text := options{Tokenizer: job.Unicode}, strings.ToValidUTF8(text, "")
		mustEqual(t, wordsOf(t, compile(t, s), text, 1+int(size)), naiveWords(s, text))
	})
}

func TestWordsOfExamples(t *testing.T) {
	for _, c := range []struct {
		settings   options
		text, want string
	}{
		{options{Tokenizer: job.Unicode}, "Don't stop, cafe\u0301! ___ 3.14 😀", "Don't|stop|café|3.14"},
		{options{Tokenizer: job.Unicode, Lowercase: true}, "J\u030c ΟΔΟΣ, ΣΟΣ Σ İSTANBUL", "ǰ|οδος|σος|σ|istanbul"},
		{options{Tokenizer: job.Whitespace, Lowercase: true}, "@AZ[ `az{ ПРИВЕТ ȺΣ!", "@az[|`az{|привет|ⱥς!"},
		{options{Tokenizer: job.Whitespace, NGram: 2, StopWords: []byte("of\n")}, "out of the way\nnext line", "the way|next line"},
		{options{Regex: `id=(\w*)`, Lowercase: true}, "id=A id= ID=b id=c", "a|c"},
	} {
		mustEqual(t, wordsOf(t, compile(t, c.settings), c.text), strings.Split(c.want, "|"))
	}
}

var chinese = sync.OnceValues(func() (*Rules, error) {
	return Compile(options{Tokenizer: job.Chinese, Dictionary: []byte("云原生\n的了\nCOVID-19\n")}.settings())
})

func TestChineseWords(t *testing.T) {
	t.Parallel()
	rules, err := chinese()
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"我们喜欢北京":                     "我们|喜欢|北京",
		"我們喜歡臺北。":                    "我們|喜歡|臺北",
		"南京市长江大桥":                    "南京市|长江大桥",
		"研究生命的起源":                    "研究|生命|的|起源",
		"我用iPhone 15和GitHub，花了3.5元！": "我|用|iPhone|15|和|GitHub|花|了|3.5|元",
		"2023，2024：“T恤”、C++":         "2023|2024|T恤|C++",
		"云原生技术的了COVID-19":            "云原生|技术|的了|COVID-19",
	} {
		mustEqual(t, wordsOf(t, rules, text), strings.Split(want, "|"))
	}
}

func TestChineseWordsDependOnNoBlock(t *testing.T) {
	t.Parallel()
	rules, err := chinese()
	if err != nil {
		t.Fatal(err)
	}
	texts := textsOf(append(strings.Split("南 京 市 长 江 大 桥 研 究 生 命 哈 哈 T 恤 C + . 1 ， 。 \u0301 \uf900 \n", " "), " ", strings.Repeat("大桥", 20))...)
	withoutPieces := *rules
	withoutPieces.cutsPieces = false
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		mustEqual(t, wordsOf(t, rules, text, blockSizes.Draw(t, "sizes")...), wordsOf(t, &withoutPieces, text))
	})
	endless := strings.Repeat("哈", 3*maxPhrase+1)
	whole := wordsOf(t, rules, endless)
	mustEqual(t, wordsOf(t, rules, endless, 1000), whole)
	mustEqual(t, []string{strings.Join(whole, "")}, []string{endless})
}

func TestTheShortcutsHoldForEveryCharacter(t *testing.T) {
	t.Parallel()
	lower := compile(t, options{Lowercase: true}).newLowerer(nil)
	for r := range rune(0x20000) {
		char := []byte(string(r))
		if got, err := lower.lowered(char); err != nil || string(got) != string(chars.Load().ToLower(r)) {
			t.Errorf("the lower case of %U is %q (%v)", r, got, err)
		}
		if startsCommonHan(char[0]) && chars.Load().IsReplaced(r) {
			t.Errorf("the replacement of %U would be missed", r)
		}
		if isPlain(char) && (!norm.NFC.IsNormal(char) || !norm.NFC.Properties(char).BoundaryBefore()) {
			t.Errorf("NFC may change %U", r)
		}
	}
}

func TestLowerCaseKeepsEachWordsCount(t *testing.T) {
	got := map[string]uint64{}
	sink := compile(t, options{Lowercase: true}).Respell(countInto(got))
	err := sink(Batch{Text: padded("AȺİa"), Positions: []Position{{0, 1}, {1, 3}, {3, 5}, {5, 6}}, Counts: []uint64{1, 20, 300, 4000}})
	if want := (map[string]uint64{"a": 4001, "ⱥ": 20, "i": 300}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestASinkCanStopASearchThatFindsNothing(t *testing.T) {
	t.Parallel()
	stop := errors.New("stop")
	rules := compile(t, options{Regex: "(a*b)?", Lowercase: true, NGram: 2})
	line := padded(strings.Repeat("a", MaxLength))
	if _, err := rules.NewScanner(func(Batch) error { return stop }).Scan(line, true); !errors.Is(err, stop) {
		t.Errorf("got %v, want the sink's error", err)
	}
}

// options are Settings with their lists in place of the digests.
type options struct {
	Tokenizer                       job.Tokenizer
	Regex                           string
	Lowercase                       bool
	NGram, ShortestNGram, MinLength int
	Dictionary, StopWords, Phrases  []byte
}

func (o options) settings() Settings {
	lists := Lists{}
	attach := func(list []byte) (digest string) {
		if len(list) > 0 {
			digest = Digest(list)
			lists[digest] = list
		}
		return digest
	}
	return Settings{Lists: lists, Counting: job.Counting{
		Tokenizer: o.Tokenizer, Regex: o.Regex, Lowercase: o.Lowercase, NGram: o.NGram, ShortestNGram: o.ShortestNGram, MinLength: o.MinLength,
		Dictionary: attach(o.Dictionary), StopWords: attach(o.StopWords), Phrases: attach(o.Phrases), DictionaryHasSpaces: hasSpaces(o.Dictionary),
	}}
}
