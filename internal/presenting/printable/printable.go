// Package printable makes numbers easy to read, and users' text safe to show, in a terminal or on a page.
//
// Whatever is invisible, would break a line, would act as a terminal command or would change
// the direction of the text around it is written as an escape, such as \x1b or \u202e.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/job"
)

// joiners are invisible, but they belong to the spelling of Persian, Mongolian and the
// scripts of India, and to emoji. They affect only the letters next to them.
const joiners = "\u200c\u200d\u2060\u180e"

// Text returns text as one line.
func Text(text string) string {
	// Joiners with nothing to join would look like no text at all.
	joins := strings.Trim(text, joiners+" ") != ""
	var printable strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if char := text[:size]; unicode.IsGraphic(r) && utf8.ValidString(char) || joins && strings.ContainsRune(joiners, r) {
			printable.WriteString(char)
		} else {
			printable.WriteString(strings.Trim(strconv.Quote(char), `"`))
		}
		text = text[size:]
	}
	return printable.String()
}

// Message is like Text, but keeps the lines of a message that has several, such as a traceback.
func Message(message string) string {
	lines := strings.Split(message, job.QuotedLine)
	for i, line := range lines {
		lines[i] = Text(line)
	}
	return strings.Join(lines, job.QuotedLine)
}

// Shorten leaves out the middle of a text that has more than some number of characters. Paths often differ only at their ends.
func Shorten(text string, longest int) string {
	letters := []rune(text)
	if len(letters) <= longest {
		return text
	}
	start := longest / 3
	return string(letters[:start]) + "…" + string(letters[len(letters)-(longest-start-1):])
}
