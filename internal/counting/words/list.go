package words

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
)

// These limit a job's lists, in bytes: MaxListSize its stop words and its dictionary, and MaxPhrasesSize its phrases.
const (
	MaxListSize    = 16 << 20
	MaxPhrasesSize = 256 << 20
)

// Lists holds the lists of words that travel with a job, by their digests.
type Lists map[string][]byte

// Digest names a list by its content.
func Digest(list []byte) string { return fmt.Sprintf("%x", sha256.Sum256(list)) }

// ListFiles names the files of a job's lists.
type ListFiles struct{ Dictionary, StopWords, Phrases []string }

// ReadLists reads the files, and returns c with their lists.
func ReadLists(c job.Counting, files ListFiles) (Settings, error) {
	lists := Lists{}
	for _, kind := range []struct {
		flag   string
		paths  []string
		limit  int
		parse  func(lines []string) ([]string, error)
		digest *string
	}{
		{"--dictionary", files.Dictionary, MaxListSize, parseDictionary, &c.Dictionary},
		{"--stopwords", files.StopWords, MaxListSize, parseStopWords, &c.StopWords},
		{"--phrases", files.Phrases, MaxPhrasesSize, parsePhrases, &c.Phrases},
	} {
		list, err := readList(kind.paths, kind.limit, kind.parse)
		if err != nil {
			return Settings{}, fmt.Errorf("%s %w", kind.flag, err)
		}
		if *kind.digest = ""; len(list) > 0 {
			*kind.digest = Digest(list)
			lists[*kind.digest] = list
		}
	}
	c.DictionaryHasSpaces = hasSpaces(lists[c.Dictionary])
	return Settings{c, lists}, nil
}

var errNotUTF8 = errors.New("the file is not UTF-8 text: save it as UTF-8")

// largeListError holds the limit, in bytes, that a list has passed.
type largeListError int

func (limit largeListError) Error() string {
	return fmt.Sprintf("the list may have at most %d MiB, all of its files together", limit>>20)
}

// readList parses the files and joins their entries, in order, each followed by a LF. The digest of
// the result identifies a job that has a key, so a list that means the same must keep the same bytes.
func readList(paths []string, limit int, parse func(lines []string) ([]string, error)) (list []byte, err error) {
	for _, path := range paths {
		found, err := readEntries(path, limit, parse)
		for _, entry := range found {
			list = append(append(list, entry...), '\n')
		}
		if err == nil && len(list) > limit {
			err = largeListError(limit)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return list, nil
}

// readEntries leaves the path out of its errors, because the caller adds it.
func readEntries(path string, limit int, parse func(lines []string) ([]string, error)) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if len(data) > limit {
		return nil, largeListError(limit)
	}
	lines, err := decodeLines(data)
	if err != nil {
		return nil, err
	}
	return parse(lines)
}

const byteOrderMark = "\uFEFF"

// decodeLines returns the lines that are not blank, without the blanks around them.
// It takes UTF-8, or UTF-16 with a byte order mark, and any line ends.
func decodeLines(file []byte) (lines []string, err error) {
	text := file
	if !utf8.Valid(file) && !bytes.HasPrefix(file, []byte(byteOrderMark)) {
		text, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), file)
	}
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, errNotUTF8
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		// A file that was joined from several has byte order marks in the middle.
		if line = trimBlanks(strings.TrimPrefix(line, byteOrderMark)); line != "" {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func trimBlanks(text string) string { return strings.Trim(text, whitespace.bytes) }

// entries yields the entries of a list that readList made.
func entries(list []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(list) {
			if !yield(bytes.TrimSuffix(line, []byte("\n"))) {
				return
			}
		}
	}
}
