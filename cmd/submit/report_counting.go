package main

import (
	"strings"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/presenting/printable"
)

// describeCounted gives the totals in terms of what the job counted.
func describeCounted(j wordmill.Job, s wordmill.Summary) string {
	if s.Pruned {
		return printable.Count(s.Words, s.Noun)
	}
	distinct := printable.Commas(s.Distinct) + " distinct"
	if s.Grouped {
		distinct += " within their groups"
	}
	if j.CountDocuments {
		return printable.Count(s.Words, s.Noun) + ", each once for a document, " + distinct + ","
	}
	return printable.Count(s.Words, s.Noun) + ", " + distinct + ","
}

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
