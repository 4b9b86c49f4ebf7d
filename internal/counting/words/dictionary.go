package words

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/words/lexicon"
)

// maxDictionaryWord is far longer than any word, and far shorter than a text that was named by mistake.
const maxDictionaryWord = 256

// dictionaryLine is a word, which may hold spaces, then an optional frequency and an optional tag.
// As in jieba, a tag is in lower case. After a frequency it may also be in upper case, as other tools write it.
var dictionaryLine = regexp.MustCompile(`^(.+?)(?: (\d+(?:\.\d+)?)(?: [a-z]+| [A-Z]+)?| [a-z]+)?$`)

// parseDictionary reads a user dictionary in jieba's format. An entry is a word, which ends in lexicon.Removed if its frequency is 0.
func parseDictionary(lines []byte) (found []byte, _ error) {
	for line := range entries(lines) {
		word, frequency := parseDictionaryLine(string(line))
		switch {
		case word == "":
		case len(word) > maxDictionaryWord:
			return nil, fmt.Errorf("%.20q… is not a word, because it is longer than %d bytes", word, maxDictionaryWord)
		case frequency != "" && strings.Trim(frequency, "0.") == "":
			found = appendEntry(found, word+lexicon.Removed)
		default:
			found = appendEntry(found, word)
		}
	}
	return found, nil
}

func parseDictionaryLine(line string) (word, frequency string) {
	if column, rest, hasColumns := strings.Cut(strings.TrimSpace(line), "\t"); hasColumns {
		word, frequency = withSingleSpaces(column), strings.Fields(rest)[0]
		return word, frequency
	}
	if line = withSingleSpaces(line); !strings.Contains(line, " ") {
		return line, ""
	}
	match := dictionaryLine.FindStringSubmatch(line)
	return match[1], match[2]
}

func withSingleSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }

// hasSpaces reports whether a word in a list holds a space. A text must not be
// cut at spaces if its dictionary has such a word.
func hasSpaces(list []byte) bool { return bytes.IndexByte(list, ' ') >= 0 }

// chineseDictionary is the built-in dictionary with the user's changes.
type chineseDictionary struct {
	*lexicon.Lexicon
	hasSpaces bool
}

func loadChineseDictionary(s Settings, spell spelling) (chineseDictionary, error) {
	list := spell.spellEntry(s.Lists[s.Dictionary])
	loaded, err := lexicon.Load(list)
	return chineseDictionary{loaded, hasSpaces(list)}, err
}
