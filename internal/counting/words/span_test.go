package words

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
)

func TestWhatEachScopeJoins(t *testing.T) {
	t.Parallel()
	const text = "\n a b\r\nc \n \t\r\nd\re\n\n\nf\n"
	for _, c := range []struct {
		settings options
		span     job.Span
		want     string
	}{
		{options{Tokenizer: job.Whitespace, NGram: 2}, job.Line, "a b"},
		{options{Tokenizer: job.Whitespace, NGram: 2}, job.Paragraph, "a b|b c|d e"},
		{options{Tokenizer: job.Unicode, NGram: 2}, job.Document, "a b|b c|c d|d e|e f"},
		{options{Tokenizer: job.NoTokenizer}, job.Line, " a b|c |d|e|f"},
		{options{Tokenizer: job.NoTokenizer}, job.Paragraph, " a b c |d e|f"},
		{options{Tokenizer: job.NoTokenizer}, job.Document, " a b c   \t d e   f"},
		{options{Regex: `b c|e +f|^d`}, job.Paragraph, "b c|d"},
		{options{Regex: `b c|e +f|^d`}, job.Document, "b c|e   f"},
		{options{Tokenizer: job.Whitespace, Lowercase: true, Phrases: []byte("A B\nb c\nc d\nd e\n")}, job.Line, "a b"},
		{options{Tokenizer: job.Whitespace, Phrases: []byte("b  c\nc d\nb c\n")}, job.Paragraph, "b c"},
	} {
		for size := 1; size <= len(text); size++ {
			if got := strings.Join(wordsWithin(t, c.span, compile(t, c.settings), text, size), "|"); got != c.want {
				t.Errorf("%+v within a %s, in blocks of %d: got %q, want %q", c.settings, c.span, size, got, c.want)
			}
		}
	}
}

func TestNoSpanDependsOnTheBlocks(t *testing.T) {
	t.Parallel()
	var all []*Rules
	for _, s := range []options{
		{Tokenizer: job.Space, NGram: 3, ShortestNGram: 1}, {Tokenizer: job.Unicode, NGram: 2, MinLength: 2}, {Tokenizer: job.NoTokenizer, Lowercase: true},
		{Tokenizer: job.Whitespace, Lowercase: true, Phrases: []byte("a a\nⱥ a\na ⱥ\n")},
		{Regex: `\S +\S`, NGram: 2}, {Tokenizer: job.Unicode, Phrases: []byte("a\na a\na'a a\n")},
	} {
		all = append(all, compile(t, s))
	}
	rapid.Check(t, func(t *rapid.T) {
		rules, span := rapid.SampledFrom(all).Draw(t, "rules"), rapid.SampledFrom([]job.Span{job.Line, job.Paragraph, job.Document}).Draw(t, "span")
		text := textsOf("a", "a ", "Ⱥ", "’", "\u00ad", "\u00a0", " ", "\t", "\r", "\n", "\n", "\r\n").Draw(t, "text")
		got := wordsWithin(t, span, rules, text, rapid.SliceOfN(rapid.IntRange(1, 9), 1, 9).Draw(t, "sizes")...)
		mustEqual(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(wordsWithin(t, span, rules, text))))
	})
}

func TestPhrasesOfAnyLengthAreFoundInALongText(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]string, 30_000)
	for i := range text {
		text[i] = []string{"a", "a", "a", "b", "a\x00", strings.Repeat("c", 40)}[random.IntN(6)]
	}
	text[20_000] = strings.Repeat("d", 100_000)
	for _, longest := range []int{3, 40, 3000} {
		var list string
		var want []string
		seen := map[string]bool{}
		for range 50 {
			phrase := text[random.IntN(10_000):][:1+random.IntN(longest)]
			joined := strings.Join(phrase, " ")
			for start := range len(text) - len(phrase) + 1 {
				if !seen[joined] && slices.Equal(text[start:][:len(phrase)], phrase) {
					want = append(want, joined)
				}
			}
			list, seen[joined] = list+joined+"\n", true
		}
		got := wordsWithin(t, job.Document, compile(t, options{Tokenizer: job.Whitespace, Phrases: []byte(list)}), strings.Join(text, "\n"), 5000)
		mustEqual(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	}
}

func TestThePartsOfPhrasesDoNotDependOnTheBlocks(t *testing.T) {
	t.Parallel()
	rules := compile(t, options{Tokenizer: job.Unicode, Lowercase: true, Phrases: []byte("C\nC++\nC#\nab\nab+\nC C\nテ\nab's\n")})
	count := func(text string, step int) map[string]uint64 {
		counts := map[string]uint64{}
		scanner := rules.NewScannerWithin(job.Paragraph, func(batch Batch) error {
			for i, pos := range batch.Positions {
				counts[string(batch.Text[pos.Start:pos.End])] += batch.Counts[i]
			}
			return nil
		})
		var block []byte
		for characters := []rune(text); ; characters = characters[step:] {
			step = min(step, len(characters))
			block = slices.Grow(append(block, string(characters[:step])...), Padding)
			consumed, err := scanner.Scan(block, step == len(characters))
			if block = block[consumed:]; err != nil || step == len(characters) {
				return counts
			}
		}
	}
	for shift := range 16 {
		text := strings.Repeat(" ", chunkSize-shift) + "C++e\u0301x C++éx C++和" + strings.Repeat(" ", chunkSize)
		if got := count(text, len(text)); !maps.Equal(got, map[string]uint64{"c": 2, "c++": 1}) {
			t.Errorf("%d bytes before the end of a chunk, got %v", shift, got)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text := textsOf("C", "ab", "+", "#", " ", ".", "'s", "テ", "和", "＋", "\n", "C++", "e\u0301x", "\u212a").Draw(t, "text")
		if got, want := count(text, rapid.IntRange(1, 5).Draw(t, "step")), count(text, len(text)); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
