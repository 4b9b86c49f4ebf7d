package main

import (
	"strings"

	"github.com/wordmill/wordmill/internal/presenting/printable"
)

func describeUnmatchable(stopWords []string) string {
	if len(stopWords) == 0 {
		return ""
	}
	const mostShown, maxRunes = 5, 40
	var shown []string
	for _, word := range stopWords[:min(len(stopWords), mostShown)] {
		if runes := []rune(word); len(runes) > maxRunes {
			word = string(runes[:maxRunes]) + "…"
		}
		shown = append(shown, `"`+word+`"`)
	}
	names := strings.Join(shown, ", ")
	if more := len(stopWords) - len(shown); more > 0 {
		names += " and " + printable.Commas(more) + " more"
	}
	return row("unused", printable.Count(len(stopWords), "stop word")+" can never match, because the tokenizer makes no such word: "+names)
}
