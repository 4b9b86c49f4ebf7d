package words

import (
	"bytes"
	"iter"
	"slices"
	"unicode"

	uax29 "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// segments yields the pieces between the UAX #29 word boundaries of a span of
// text. If more may follow, it keeps back the last two, which could yet be
// joined, as "don" and "'" are by a "t".
func segments(text []byte, within Span, complete bool) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		older, newer := Span{}, Span{}
		for found := uax29.FromBytes(text[within.Start:within.End]); found.Next(); {
			if older.End > 0 && !yield(older) {
				return
			}
			older, newer = newer, Span{within.Start + uint32(found.Start()), within.Start + uint32(found.End())}
		}
		if complete && (older.End == 0 || yield(older)) && newer.End > 0 {
			yield(newer)
		}
	}
}

// normalizer passes on, in NFC, the pieces of a text that hold a letter or a digit.
type normalizer struct {
	batcher
	spelling []byte
}

func (n *normalizer) addIfWord(span Span) error {
	word := n.batch.Text[span.Start:span.End]
	switch {
	case !bytes.ContainsFunc(word, isLetterOrDigit):
		return nil
	case norm.NFC.QuickSpan(word) == len(word):
		return n.add(span)
	}
	n.spelling = norm.NFC.Append(roomFor(n.spelling, word), word...)
	return n.addAs(span, n.spelling)
}

// isLetterOrDigit also takes numerals that are letters, such as Ⅳ and 〇.
func isLetterOrDigit(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Nl, r)
}

// roomFor empties a buffer and sizes it for a respelling of word, since growing
// by steps would hold a long word twice.
func roomFor(buffer, word []byte) []byte { return slices.Grow(buffer[:0], len(word)+2*Padding) }
