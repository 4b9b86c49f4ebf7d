package report

import (
	"image"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/mattn/go-runewidth"
	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

// No font is known when a cloud is laid out. So the size of each word is estimated here, and the SVG tells
// the browser to fit the word to that width. A poor estimate stretches a word a little, but causes no overlap.
// Lengths in this file are thousandths of the font size.
const (
	em = 1000
	// A word that is wider than lineWidth is broken into lines, and is cut short after mostLines.
	lineWidth = 15 * em
	mostLines = 4
	// These leave room for the letters of any common font. Arabic and the scripts of South and South-East Asia need more.
	ascent, descent         = 940, 250
	tallAscent, tallDescent = 1150, 500
	// markHeight is added above and below for each further accent on one letter.
	markHeight = 250
)

// lettersByWidth groups common characters by their rough width in Arial and the fonts that resemble it.
var lettersByWidth = map[int]string{
	225: "ijl'|’‘", 280: ` !,./:;I[\]ft`, 340: "\"()-`r{}*“”", 500: "Jcksvxyz^",
	610: "FTZ+<=>~", 670: "ABEKPSVXY&", 725: "CDHNRUw", 790: "GOQ", 840: "Mm", 950: "W%@…—",
}

var latinWidths = func() map[rune]int {
	widths := map[rune]int{}
	for width, letters := range lettersByWidth {
		for _, letter := range letters {
			widths[letter] = width
		}
	}
	return widths
}()

// eastAsianWidths ignores the locale, which would make a cloud depend on the machine.
var eastAsianWidths = runewidth.Condition{StrictEmojiNeutral: true}

// letterWidth estimates the width of one letter with its accents.
func letterWidth(letter string) int {
	base := []rune(norm.NFD.String(letter))[0]
	switch width, known := latinWidths[base]; {
	case eastAsianWidths.StringWidth(letter) > 1 && !isTall(base):
		return em
	case known:
		return width
	case unicode.Is(unicode.Arabic, base):
		return 460
	case unicode.IsUpper(base), isTall(base):
		return 700
	}
	return 560
}

func isTall(r rune) bool {
	return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Hebrew, unicode.Common,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// line is a part of a word that is drawn as one piece of text.
type line struct {
	text  string
	width int
}

// shape is a word, broken into lines if it is long.
type shape struct {
	lines           []line
	ascent, descent int
	rightToLeft     bool
}

func newShape(word string) shape {
	s := shape{lines: breakLines(strings.TrimSpace(word)), ascent: ascent, descent: descent, rightToLeft: isRightToLeft(word)}
	if strings.ContainsFunc(word, isTall) {
		s.ascent, s.descent = tallAscent, tallDescent
	}
	marks, mostMarks := 0, 1
	for _, r := range norm.NFD.String(word) {
		if marks++; !unicode.In(r, unicode.Mn, unicode.Me) {
			marks = 0
		}
		mostMarks = max(mostMarks, marks)
	}
	s.ascent, s.descent = s.ascent+(mostMarks-1)*markHeight, s.descent+(mostMarks-1)*markHeight
	return s
}

// isRightToLeft goes by the first letter that has a direction, as a browser does.
func isRightToLeft(word string) bool {
	for _, r := range word {
		properties, _ := bidi.LookupRune(r)
		if class := properties.Class(); class == bidi.L || class == bidi.R || class == bidi.AL {
			return class != bidi.L
		}
	}
	return false
}

// breakLines breaks after a space or a slash if it can, and otherwise between two letters.
func breakLines(word string) (lines []line) {
	for word != "" {
		var fits, atBreak line
		for letters := graphemes.FromString(word); letters.Next(); {
			next := line{word[:letters.End()], fits.width + letterWidth(letters.Value())}
			if letters.Value() == " " {
				atBreak = fits
			}
			if next.width > lineWidth {
				break
			}
			if fits = next; letters.Value() == "/" {
				atBreak = fits
			}
		}
		if fits.text != word && atBreak.width > lineWidth/3 {
			fits = atBreak
		}
		if word = strings.TrimLeft(word[len(fits.text):], " "); word != "" && len(lines) == mostLines-1 {
			fits, word = line{fits.text + "…", fits.width + letterWidth("…")}, ""
		}
		lines = append(lines, fits)
	}
	return lines
}

// size returns the room that the shape takes at a font size, in the same unit.
func (s shape) size(fontSize int) image.Point {
	widest := 0
	for _, l := range s.lines {
		widest = max(widest, l.width)
	}
	return image.Pt(scale(widest, fontSize), len(s.lines)*s.lineHeight(fontSize))
}

func (s shape) lineHeight(fontSize int) int {
	return scale(s.ascent, fontSize) + scale(s.descent, fontSize)
}

// scale converts a length for a font size, and rounds up.
func scale(length, fontSize int) int { return (length*fontSize + em - 1) / em }
