package words

import (
	"bytes"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDictionaryWord is far above any word, and far below a text named by mistake.
const maxDictionaryWord = 256

// ParseStopWords turns a file with a word on each line into Settings.StopWords.
func ParseStopWords(file []byte) ([]byte, error) {
	return parseList(file, func(line []byte) ([]byte, error) { return line, nil })
}

// ParseDictionary turns a file with a word on each line into Settings.Dictionary.
// It passes over the frequency and the tag that jieba's dictionaries add.
func ParseDictionary(file []byte) ([]byte, error) {
	return parseList(file, func(line []byte) ([]byte, error) {
		line = bytes.TrimSpace(line)
		if end := bytes.IndexFunc(line, unicode.IsSpace); end >= 0 {
			line = line[:end]
		}
		if len(line) > maxDictionaryWord {
			return nil, fmt.Errorf("%.20q… is no word: it is longer than %d bytes", line, maxDictionaryWord)
		}
		return line, nil
	})
}

// parseList takes UTF-8, or UTF-16 with a byte order mark, and any line ends.
func parseList(file []byte, wordOf func(line []byte) ([]byte, error)) (list []byte, err error) {
	text := file
	if !utf8.Valid(file) {
		text, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), file)
	}
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 || bytes.HasPrefix(file, byteOrderMark) && !utf8.Valid(file) {
		return nil, errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		// Lists that were joined have a mark in the middle.
		word, err := wordOf(bytes.Trim(bytes.TrimPrefix(line, byteOrderMark), whitespace.bytes))
		if err != nil {
			return nil, err
		}
		if len(word) > 0 {
			list = append(append(list, word...), '\n')
		}
	}
	return list, nil
}

var byteOrderMark = []byte("\uFEFF")
