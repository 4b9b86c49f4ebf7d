package chars

import (
	"cmp"
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// The tokens of language models depend on the versions of Unicode in tiktoken and in Hugging Face's tokenizers.
// Both take their categories from 16.0, and the latter has the normal forms of 9.0.

// Category is a class of characters in the patterns of those libraries.
type Category uint8

// The categories.
const (
	Upper    Category = iota // Lu and Lt
	Lower                    // Ll
	Caseless                 // Lm and Lo
	Mark
	Number
	Symbol // P and S
	WhiteSpace
)

type categoryRange struct {
	first, last rune
	category    Category
}

// InUnicode16 yields the characters of a category.
func InUnicode16(category Category) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for _, each := range categories16 {
			for r := each.first; each.category == category && r <= each.last; r++ {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// combining is a character with its canonical combining class.
type combining struct {
	char  rune
	class uint8
	known bool
}

// AppendNFC9 appends text to out in the Normalization Form C of Unicode 9.0.
// It takes the steps itself, because the library breaks up a run of over 30 marks.
func AppendNFC9(out, text []byte) []byte {
	known := rangetable.Assigned("9.0.0")
	var pending []combining
	var decomposed []byte
	for _, r := range string(text) {
		// No two characters compose across one that is in ASCII.
		if r < utf8.RuneSelf {
			out, pending = appendComposed(out, pending), pending[:0]
		}
		if r < utf8.RuneSelf || !unicode.Is(known, r) {
			pending = append(pending, combining{char: r, known: r < utf8.RuneSelf})
			continue
		}
		decomposed = norm.NFD.AppendString(decomposed[:0], string(r))
		for at, part := range string(decomposed) {
			pending = append(pending, combining{part, norm.NFD.Properties(decomposed[at:]).CCC(), true})
		}
	}
	return appendComposed(out, pending)
}

// appendComposed puts the marks of a decomposed text in order, and composes it.
func appendComposed(out []byte, text []combining) []byte {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && text[end].class != 0 {
			end++
		}
		slices.SortStableFunc(text[start:end], func(a, b combining) int { return cmp.Compare(a.class, b.class) })
		start = end
	}
	kept, starter := text[:0], -1
	for _, next := range text {
		if last := len(kept) - 1; starter >= 0 && next.known && kept[starter].known && (last == starter || kept[last].class < next.class) {
			composed := norm.NFC.String(string(kept[starter].char) + string(next.char))
			if r, size := utf8.DecodeRuneInString(composed); size == len(composed) {
				kept[starter].char = r
				continue
			}
		}
		if next.class == 0 {
			starter = len(kept)
		}
		kept = append(kept, next)
	}
	for _, each := range kept {
		out = utf8.AppendRune(out, each.char)
	}
	return out
}
