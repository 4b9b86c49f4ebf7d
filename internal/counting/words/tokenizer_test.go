package words

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
)

var tokenizers = []job.Tokenizer{job.Whitespace, job.Space, job.JavaSplit}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

// naiveCounts follows Java a line at a time.
func naiveCounts(tokenizer job.Tokenizer, text string) map[string]uint64 {
	lines := lineEnd.Split(text, -1)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	counts := map[string]uint64{}
	for _, line := range lines {
		var found []string
		switch {
		case tokenizer == job.Whitespace:
			found = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\f' })
		case tokenizer == job.Space:
			found = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
		case line == "" || strings.Trim(line, " ") != "":
			found = strings.Split(strings.TrimRight(line, " "), " ")
		}
		for _, word := range found {
			counts[word]++
		}
	}
	return counts
}

func countInto(counts map[string]uint64) Sink {
	return func(batch Batch) error {
		for i, pos := range batch.Positions {
			count := uint64(1)
			if batch.Counts != nil {
				count = batch.Counts[i]
			}
			counts[string(batch.Text[pos.Start:pos.End])] += count
		}
		return nil
	}
}

// padded follows text with padding that would make words if it were scanned.
func padded(text string) []byte {
	return slices.Clip([]byte(text + strings.Repeat("x ", Padding/2)))[:len(text)]
}

func scanInBlocks(t *rapid.T, scanner Scanner, text string) {
	sizes := rapid.OneOf(rapid.IntRange(0, 5), rapid.IntRange(0, len(text)))
	for block, atEnd := "", false; !atEnd; {
		size := min(sizes.Draw(t, "block size")+len(text)/8, len(text))
		block, text, atEnd = block+text[:size], text[size:], text == ""
		consumed, err := scanner.Scan(padded(block), atEnd)
		if err != nil {
			t.Fatal(err)
		}
		if block = block[consumed:]; strings.ContainsAny(block, " \r\n") || atEnd && block != "" {
			t.Fatalf("left %q, which is not just an unfinished word", block)
		}
	}
}

var texts = rapid.Custom(func(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{
		" ", " ", "\n", "\r", "\r\n", "\t", "\f", "\v", "\x00", "\u00a0", "\u0089", "a", "b", "word",
		strings.Repeat("long", 15), strings.Repeat("z", chunkSize-3), strings.Repeat("a ", chunkSize/2),
	})
	return strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "pieces"), "")
})

func TestAnyBlocksAndCutsGiveJavasWords(t *testing.T) {
	for _, tokenizer := range tokenizers {
		t.Run(string(tokenizer), rapid.MakeCheck(func(t *rapid.T) {
			text, got := texts.Draw(t, "text"), map[string]uint64{}
			cut := 1 + strings.LastIndexAny(text[:rapid.IntRange(0, len(text)).Draw(t, "cut")], TokenizerOf(job.Counting{Tokenizer: tokenizer}).Separators)
			scanner := scannerOf(tokenizer, countInto(got))
			scanInBlocks(t, scanner, text[cut:])
			scanInBlocks(t, scanner, text[:cut])
			if want := naiveCounts(tokenizer, text); !maps.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}))
	}
}

func TestJavaSplitsEmptyWords(t *testing.T) {
	for text, want := range map[string]uint64{
		"": 0, "\n": 1, "\r\n": 1, "\n\r": 2, "\r\r\n": 2, "   \n": 0, " a": 1, "a  b  ": 1, "a \n b": 1, "a\n\nb": 1,
	} {
		got := map[string]uint64{}
		if _, err := scannerOf(job.JavaSplit, countInto(got)).Scan(padded(text), true); err != nil || got[""] != want {
			t.Errorf("%q has %d empty words (%v), want %d", text, got[""], err, want)
		}
	}
}

func TestSinkErrorEndsTheScan(t *testing.T) {
	full := errors.New("full")
	for _, tokenizer := range tokenizers {
		for _, text := range []string{"one two", "last"} {
			if _, err := scannerOf(tokenizer, func(Batch) error { return full }).Scan(padded(text), true); !errors.Is(err, full) {
				t.Errorf("%s on %q: got %v, want the sink's error", tokenizer, text, err)
			}
		}
	}
}

func BenchmarkScan(b *testing.B) {
	text := padded(strings.Repeat("It was the best of times, it was the worst of times,\nit was the age of wisdom\n", 3000))
	for _, tokenizer := range tokenizers {
		b.Run(string(tokenizer), func(b *testing.B) {
			scanner := scannerOf(tokenizer, func(Batch) error { return nil })
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := scanner.Scan(text, true); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func scannerOf(tokenizer job.Tokenizer, sink Sink) Scanner {
	rules, err := Compile(options{Tokenizer: tokenizer}.settings())
	if err != nil {
		panic(err)
	}
	return rules.NewScanner(sink)
}
