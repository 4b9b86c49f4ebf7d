package words

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// parsePhrases takes a phrase from each line. In an earlier result, each line ends with a tab and a count, which are dropped.
// Any other tab parts two columns, which no text would have side by side.
func parsePhrases(lines []byte) ([]byte, error) {
	if len(lines) == 0 {
		return nil, errors.New("the file holds no phrases")
	}
	found, hasCounts := lines[:0], bytes.IndexByte(lines, '\t') >= 0
	for line := range entries(lines) {
		phrase, count, _ := bytes.Cut(line, []byte("\t"))
		// A string of JSON, as jq prints it, has escapes that no text has.
		var plain string
		if phrase[0] == '"' && bytes.IndexByte(phrase, '\\') >= 0 && json.Unmarshal(phrase, &plain) == nil {
			phrase = []byte(withSingleSpaces(plain))
		}
		if hasCounts && len(count) == 0 || len(bytes.TrimLeft(count, "0123456789")) > 0 {
			return nil, fmt.Errorf("the file has tabs, so it holds a table, but the line %.60q is not a phrase with its count: give a file with nothing but a phrase on each line", line)
		}
		found = append(append(found, phrase...), '\n')
	}
	return found, nil
}

// A tokenizer that drops symbols makes "5" of both $5 and 5%. In a long phrase the other words
// still say what is meant, so that is refused only in a phrase of up to shortPhrase words.
const shortPhrase = 3

// isSymbol is true for the characters that change what a word stands for, and false for punctuation.
func isSymbol(r rune) bool {
	return strings.ContainsRune("#%@", r) || unicode.In(r, unicode.Sm, unicode.Sc, unicode.So) && !strings.ContainsRune("™®©|", r)
}

// checkSymbols refuses a short phrase whose row lacks a symbol that stands before or after one of its words, as in $5, 5% and .NET.
func checkSymbols(phrase, row []byte) error {
	isInside := func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) }
	isLost := func(r rune) bool { return isSymbol(r) && !bytes.ContainsRune(row, r) }
	for word := range bytes.FieldsSeq(phrase) {
		start, end := bytes.IndexFunc(word, isInside), max(bytes.LastIndexFunc(word, isInside), 0)
		if bytes.ContainsFunc(word[:max(start, 0)], isLost) || bytes.ContainsFunc(word[end:], isLost) || start == 1 && word[0] == '.' && !bytes.ContainsRune(row, '.') {
			return fmt.Errorf("the phrase %.60q would be counted as %.60q, which stands for other text too: take the symbols out of it, or count such phrases "+
				`as they are written in a job of their own, with --regex '[^\W_\p{Han}]+|\S' --span paragraph and no --tokenizer`, phrase, row)
		}
	}
	return nil
}
