package main

import (
	"strings"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/presenting/cli"
)

// How many of the stop words that can never match are named in the text, and with --json.
const (
	stopWordsInText = 5
	stopWordsInJSON = 1000
)

// describeCounted gives the totals in terms of what the job counted.
func describeCounted(j wordmill.Job, s wordmill.Summary) string {
	if s.Pruned {
		return cli.Count(s.Words, s.Noun)
	}
	distinct := cli.Commas(s.Distinct) + " distinct"
	if j.By != "" || j.ByFile {
		distinct += " within their groups"
	}
	if j.CountDocuments {
		return cli.Count(s.Words, s.Noun) + ", each once for a document, " + distinct + ","
	}
	return cli.Count(s.Words, s.Noun) + ", " + distinct + ","
}

func describeUnmatchable(stopWords []string) string {
	if len(stopWords) == 0 {
		return ""
	}
	const maxRunes = 40
	var shown []string
	for _, word := range stopWords[:min(len(stopWords), stopWordsInText)] {
		if runes := []rune(word); len(runes) > maxRunes {
			word = string(runes[:maxRunes]) + "…"
		}
		shown = append(shown, `"`+word+`"`)
	}
	names := strings.Join(shown, ", ")
	if more := len(stopWords) - len(shown); more > 0 {
		names += " and " + cli.Commas(more) + " more"
	}
	return row("unused", cli.Count(len(stopWords), "stop word")+" can never match, because the tokenizer makes no such word: "+names)
}
