// Package chars holds the facts about characters that decide what is counted.
//
// The standard library and golang.org/x/text choose their Unicode version by
// the version of Go. Two workers that were built with different versions would
// then spell one word in two ways. So this package carries its own tables, and
// a change to them needs a new job.Edition.
package chars

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

type (
	runeRange struct{ first, last rune }
	casePair  struct{ upper, lower rune }
)

// properties is a set of facts about one character.
type properties uint8

const (
	letter properties = 1 << iota
	// digit includes the numerals that are written as letters, such as Ⅳ and 〇.
	digit
	mark
	hasLowerCase
	hasReplacement
	inUnicode15
)

// Table answers questions about characters. It is safe for concurrent use.
type Table struct{ properties [utf8.MaxRune + 1]properties }

// hanPlanes are reserved for Han characters, so the ones that Unicode will add are letters already.
var hanPlanes = []runeRange{{0x20000, 0x2FFFD}, {0x30000, 0x3FFFD}}

// Load returns the table, which follows Unicode 17.0. The first call builds it.
var Load = sync.OnceValue(func() *Table {
	t := new(Table)
	t.add(letter, letters)
	t.add(digit, digits)
	t.add(mark, marks)
	rangetable.Visit(rangetable.Assigned("15.0.0"), func(r rune) { t.properties[r] |= inUnicode15 })
	for _, pair := range lowerCase {
		t.properties[pair.upper] |= hasLowerCase
	}
	t.add(letter, hanPlanes)
	t.add(hasReplacement, invisible)
	for _, each := range replacements {
		t.properties[each.char] |= hasReplacement
	}
	return t
})

func (t *Table) add(p properties, ranges []runeRange) {
	for _, each := range ranges {
		for r := each.first; r <= each.last; r++ {
			t.properties[r] |= p
		}
	}
}

func (t *Table) has(r rune, p properties) bool { return t.properties[r]&p != 0 }

// IsLetterOrDigit reports whether r is in category L, Nd or Nl.
func (t *Table) IsLetterOrDigit(r rune) bool { return t.has(r, letter|digit) }

// IsLetterOrMark reports whether r is in category L or M.
func (t *Table) IsLetterOrMark(r rune) bool { return t.has(r, letter|mark) }

// ToLower returns the simple lower-case mapping of r.
func (t *Table) ToLower(r rune) rune {
	if !t.has(r, hasLowerCase) {
		return r
	}
	at, _ := slices.BinarySearchFunc(lowerCase, r, func(pair casePair, r rune) int { return cmp.Compare(pair.upper, r) })
	return lowerCase[at].lower
}

// AppendNFC appends text to out in the Normalization Form C of Unicode 15.0.
//
// Unicode promises never to change the normal form of a character that it has
// assigned. The library is therefore given only characters that every version
// of it knows, and newer ones are copied as they are.
func (t *Table) AppendNFC(out, text []byte) []byte {
	for len(text) > 0 {
		known, newer := 0, 0
		for known < len(text) {
			r, size := utf8.DecodeRune(text[known:])
			if !t.has(r, inUnicode15) {
				newer = size
				break
			}
			known += size
		}
		// The library would compose the text with the end of out, so it is not shown that.
		out = append(out, norm.NFC.Append(out[len(out):], text[:known]...)...)
		out, text = append(out, text[known:known+newer]...), text[known+newer:]
	}
	return out
}

// IsNFC reports whether text is certainly in NFC. It may say no for a text that is.
func IsNFC(text []byte) bool {
	forms, previous := commonForms(), starter
	for _, r := range string(text) {
		// Two marks in a row may be in the wrong order.
		if int(r) >= len(forms) || forms[r] == unsure || forms[r] == nonStarter && previous == nonStarter {
			return norm.NFC.QuickSpan(text) == len(text)
		}
		previous = forms[r]
	}
	return true
}

// form says of a character that NFC never changes whether it is a starter.
type form uint8

const (
	unsure form = iota
	starter
	nonStarter
)

// commonForms covers the alphabets up to Tibetan. It is several times as fast as the library.
var commonForms = sync.OnceValue(func() *[0x1000]form {
	var forms [0x1000]form
	for r := range forms {
		switch char := string(rune(r)); {
		case norm.NFC.QuickSpanString(char) < len(char):
		case norm.NFC.PropertiesString(char).CCC() == 0:
			forms[r] = starter
		default:
			forms[r] = nonStarter
		}
	}
	return &forms
})

// IsHan reports whether r is in one of the blocks of Han characters.
func IsHan(r rune) bool {
	return r == '〇' || r == '々' || 0x3400 <= r && r <= 0x9FFF || 0xF900 <= r && r <= 0xFAFF || hanPlanes[0].first <= r && r <= hanPlanes[1].last
}

// otherWordCharacters are the connectors such as the underscore, the two joiners, and the letters in circles and squares.
var otherWordCharacters = []runeRange{
	{'_', '_'}, {NonJoiner, Joiner}, {0x203F, 0x2040}, {0x2054, 0x2054}, {0x24B6, 0x24E9}, {0xFE33, 0xFE34}, {0xFE4D, 0xFE4F}, {0xFF3F, 0xFF3F},
	{0x1F130, 0x1F149}, {0x1F150, 0x1F169}, {0x1F170, 0x1F189},
}

// WordCharacters returns what UTS #18 makes of \w, as sorted pairs of a first and a last character. The first call builds them.
var WordCharacters = sync.OnceValue(func() (pairs [][2]rune) {
	all := slices.Concat(letters, digits, marks, hanPlanes, otherWordCharacters)
	slices.SortFunc(all, func(a, b runeRange) int { return cmp.Compare(a.first, b.first) })
	for _, each := range all {
		if last := len(pairs) - 1; last >= 0 && each.first <= pairs[last][1]+1 {
			pairs[last][1] = max(pairs[last][1], each.last)
		} else {
			pairs = append(pairs, [2]rune{each.first, each.last})
		}
	}
	return pairs
})
