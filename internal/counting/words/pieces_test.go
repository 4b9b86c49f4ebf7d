package words

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
)

// piecedTexts have pieces of many words, pieces around the longest that is remembered, and stretches that are all ASCII.
var piecedTexts = textsOf(" ", " ", "\n", "\r\n", "λόγος", "ΛΟΓΟΙ", "é", "e\u0301", "\u0301", "ﬁ", "Ⱥ", "'", ",", "a-b-c-d-e-f-g", "词",
	strings.Repeat("ж", maxPiece/2-1), strings.Repeat("ﷺ", 9), strings.Repeat("plain text ", 90))

func TestPiecesGiveTheNaiveWords(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := options{Tokenizer: job.Unicode, Lowercase: rapid.Bool().Draw(t, "lowercase"), NGram: rapid.IntRange(1, 2).Draw(t, "n")}
		rules, text := compile(t, s), rapid.OneOf(piecedTexts, awkwardTexts).Draw(t, "text")
		naive := naiveWords(s, text)
		mustEqual(t, wordsOf(t, rules, text, blockSizes.Draw(t, "sizes")...), naive)
		if !rules.CountsPieces() {
			return
		}

		pieces, got, want := map[string]uint64{}, map[string]uint64{}, map[string]uint64{}
		scanBlocks(t, rules.NewPieceScanner(countInto(pieces), countInto(got)), text, blockSizes.Draw(t, "sizes"))
		cutter := rules.NewPieceCutter(countInto(got))
		for piece, count := range pieces {
			if err := cutter.Add([]byte(piece), count); err != nil {
				t.Fatal(err)
			}
		}
		for _, word := range naive {
			want[word]++
		}
		if err := cutter.Flush(); err != nil || !maps.Equal(got, want) {
			t.Fatalf("got %v and %v, want %v", got, err, want)
		}
	})
}

func TestTheCacheOfPiecesMayFillUp(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, "«Λόγος%d» και%d,\n", i, i%100)
	}
	s := options{Tokenizer: job.Unicode, Lowercase: true}
	rules := compile(t, s).WithCache(1 << 20)
	mustEqual(t, wordsOf(t, rules, text.String(), 100_000), naiveWords(s, text.String()))
}
