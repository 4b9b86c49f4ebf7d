package chars

import (
	"cmp"
	"slices"
)

// replacement says how a character is spelled in a counted word.
type replacement struct {
	char rune
	with string
}

// lookalikes are the ways to type one punctuation mark that Unicode's compatibility mappings do not join.
var lookalikes = []replacement{
	{'\u00B4', "'"}, // acute accent
	{'\u02BC', "'"}, // modifier letter apostrophe
	{'\u055A', "'"}, // Armenian apostrophe
	{'\u05F3', "'"}, // Hebrew geresh
	{'\u05F4', `"`}, // Hebrew gershayim
	{'\u2010', "-"}, // hyphen
	{'\u2011', "-"}, // non-breaking hyphen
	{'\u2018', "'"}, // left single quotation mark
	{'\u2019', "'"}, // right single quotation mark
	{'\u201B', "'"}, // reversed single quotation mark
}

// invisible are the characters that only steer how a text is shown. The list
// leaves out the zero width space, which separates words, and the selectors
// that Mongolian spelling needs. The two joiners depend on their neighbours: see NeedsJoiner.
var invisible = []runeRange{
	{0x00AD, 0x00AD},   // soft hyphen
	{0x034F, 0x034F},   // combining grapheme joiner
	{0x061C, 0x061C},   // Arabic letter mark
	{0x0640, 0x0640},   // Arabic tatweel, which stretches a word to fill the line
	{0x17B4, 0x17B5},   // Khmer inherent vowels
	{0x200C, 0x200F},   // the joiners, and direction marks
	{0x202A, 0x202E},   // direction embeddings and overrides
	{0x2060, 0x206F},   // word joiner, invisible operators and direction isolates
	{0x3164, 0x3164},   // Hangul filler
	{0xFE00, 0xFE0F},   // variation selectors
	{0xFEFF, 0xFEFF},   // byte order mark
	{0xFFA0, 0xFFA0},   // half-width Hangul filler
	{0xFFF9, 0xFFFB},   // annotation marks
	{0x1BCA0, 0x1BCA3}, // shorthand formatting
	{0x1D173, 0x1D17A}, // musical formatting
	{0xE0000, 0xE0FFF}, // tags, and more variation selectors
}

// replacements is sorted by character, and has no entry for an invisible one.
var replacements = func() []replacement {
	all := slices.DeleteFunc(slices.Concat(lookalikes, compatibilityForms), func(each replacement) bool { return contains(invisible, each.char) })
	slices.SortFunc(all, func(a, b replacement) int { return cmp.Compare(a.char, b.char) })
	return all
}()

// IsReplaced reports whether r has a Replacement.
func (t *Table) IsReplaced(r rune) bool { return t.has(r, hasReplacement) }

// Replacement returns the spelling of a character for which IsReplaced is true.
// It is empty for an invisible character.
func Replacement(r rune) string {
	at, found := slices.BinarySearchFunc(replacements, r, func(each replacement, r rune) int { return cmp.Compare(each.char, r) })
	if !found {
		return ""
	}
	return replacements[at].with
}

// The two joiners are invisible, but in some scripts they are part of a word's spelling.
const (
	NonJoiner = '\u200C'
	Joiner    = '\u200D'
)

// joiningScripts are the blocks of the scripts that join their letters, or that build conjuncts as the Indic ones do.
var joiningScripts = []runeRange{
	{0x0600, 0x0DFF},   // Arabic to Sinhala
	{0x0F00, 0x109F},   // Tibetan and Myanmar
	{0x1700, 0x1C4F},   // Tagalog to Lepcha, with Khmer and Mongolian
	{0x2D30, 0x2D7F},   // Tifinagh
	{0xA800, 0xAAFF},   // Syloti Nagri to Meetei Mayek Extensions
	{0xABC0, 0xABFF},   // Meetei Mayek
	{0xFB50, 0xFDFF},   // Arabic presentation forms
	{0xFE70, 0xFEFC},   // more Arabic presentation forms
	{0x10A00, 0x11FFF}, // historic and minority scripts of both kinds
	{0x1E900, 0x1E95F}, // Adlam
}

// NeedsJoiner reports whether a Joiner or NonJoiner after r is part of the spelling.
func NeedsJoiner(r rune) bool { return contains(joiningScripts, r) }

func contains(ranges []runeRange, r rune) bool {
	return slices.ContainsFunc(ranges, func(each runeRange) bool { return each.first <= r && r <= each.last })
}
