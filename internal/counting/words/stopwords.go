package words

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

var (
	// snowballComment is a bar that stands apart and is followed by text. Any other bar can be part of a word.
	snowballComment = regexp.MustCompile(`^\|\s.*\w|\s\|.*[^\s|]`)
	// numberWithCommas is one word, although it has commas.
	numberWithCommas = regexp.MustCompile(`^\d+(,\d+|(,\d{3})+(\.\d+)?)$`)
)

// parseStopWords reads lines that each hold one word, or several with commas, semicolons or tabs between them. A file may also be in Snowball's form.
func parseStopWords(lines []byte) (found []byte, _ error) {
	isSnowball := false
	for line := range entries(lines) {
		isSnowball = isSnowball || bytes.IndexByte(line, '|') >= 0 && snowballComment.Match(line)
	}
	for entry := range entries(lines) {
		line, words := string(entry), []string(nil)
		if isSnowball {
			line, _, _ = strings.Cut(line, "|")
			line = trimBlanks(line)
		}
		switch {
		case line == "":
		case isSnowball && (strings.Contains(line, "  ") || strings.Contains(line, "\t")):
			// Snowball sets the forms of one word in columns.
			words = strings.Fields(line)
		default:
			words = separated(line)
		}
		for _, word := range words {
			found = appendEntry(found, word)
		}
	}
	return found, nil
}

// listSeparators are what people and spreadsheets put between the words of one line.
const listSeparators = ",;\t，；、"

// separated returns the words between the separators of a line. It returns the whole line if
// that has fewer than two, because the Hadoop tokenizers make words such as "stop," and ",".
func separated(line string) []string {
	// The words of a comment must not become stop words.
	isComment := strings.HasPrefix(line, "# ")
	if !strings.ContainsAny(line, listSeparators) || isComment || numberWithCommas.MatchString(line) {
		return []string{line}
	}
	var items []string
	for item := range strings.FieldsFuncSeq(unwrap(line, "[", "]"), func(r rune) bool { return strings.ContainsRune(listSeparators, r) }) {
		if item = unwrap(unwrap(trimBlanks(item), `"`, `"`), "'", "'"); item != "" {
			items = append(items, item)
		}
	}
	switch {
	case len(items) < 2:
		return []string{line}
	case len(items) == 2 && strings.Trim(items[1], "0123456789") == "":
		return items[:1] // a word and its count, as in the output of --top
	}
	return items
}

// unwrap removes a pair of quotes or brackets from around a text.
func unwrap(text, opening, closing string) string {
	if len(text) >= 2 && strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing) {
		return text[1 : len(text)-1]
	}
	return text
}

// UnmatchableStopWords returns the stop words that the tokenizer never makes, such as phrases,
// once each and as they were written. It returns none if a regular expression or a mapper finds the words.
func UnmatchableStopWords(s Settings) (unmatchable []string, err error) {
	if s.StopWords == "" || s.Tokenizer == "" {
		return nil, nil
	}
	list := s.Lists[s.StopWords]
	s.StopWords, s.NGram, s.ShortestNGram = "", 1, 0
	rules, err := Compile(s)
	if err != nil {
		return nil, err
	}
	var want []byte
	var matched bool
	scanner := rules.NewScanner(func(batch Batch) error {
		for _, pos := range batch.Positions {
			matched = matched || bytes.Equal(batch.Text[pos.Start:pos.End], want)
		}
		return nil
	})
	// The dictionary is searched before words are put in lower case, so "t恤" can come from "T恤".
	caseMatters, allowsSpaces := s.Tokenizer == job.Chinese && s.Lowercase, s.DictionaryHasSpaces
	reported := wordSet{}
	for entry := range entries(list) {
		if want, err = rules.spellStopWord(entry); err != nil {
			return nil, err
		}
		matched = caseMatters && bytes.ContainsFunc(want, isASCIILetter) && (allowsSpaces || !hasSpaces(want))
		text := append(make([]byte, 0, len(entry)+Padding), entry...)
		if _, err := scanner.Scan(text, true); err != nil {
			return nil, err
		}
		if !matched && !reported.has(entry) {
			reported[string(entry)] = struct{}{}
			unmatchable = append(unmatchable, string(entry))
		}
	}
	return unmatchable, nil
}
