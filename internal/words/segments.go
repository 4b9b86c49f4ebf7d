package words

import (
	"bytes"
	"iter"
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
	case isPlain(word), norm.NFC.QuickSpan(word) == len(word):
		return n.add(span)
	case len(word) > maxRespelled:
		return errRespelledTooLong
	}
	n.spelling = norm.NFC.Append(n.spelling[:0], word...)
	return n.addAs(span, n.spelling)
}

// isPlain reports whether a word keeps to ranges that NFC leaves as they are: below
// U+0300, and most Cyrillic and Han. It is many times as quick as the library.
func isPlain(word []byte) bool {
	for _, b := range word {
		if b >= 0xcc && b != 0xd0 && b != 0xd1 && (b < 0xe4 || b > 0xe9) {
			return false
		}
	}
	return true
}

// isLetterOrDigit also takes numerals that are letters, such as Ⅳ and 〇.
func isLetterOrDigit(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Nl, r)
}
