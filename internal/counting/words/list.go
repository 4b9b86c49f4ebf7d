package words

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"iter"
	"runtime/debug"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/words/bpe"
	"github.com/wordmill/wordmill/internal/job"
)

// These limit a job's lists, in bytes: MaxListSize its stop words and its dictionary, and MaxPhrasesSize its phrases.
const (
	MaxListSize    = 16 << 20
	MaxPhrasesSize = 256 << 20
)

// Lists holds the lists of words that travel with a job, by their digests.
type Lists map[string][]byte

// Free drops the lists. The garbage collector does not see the tables of counts, so it would give back the memory of large ones too late.
func (l Lists) Free() {
	const large = 4 << 20
	size := 0
	for _, list := range l {
		size += len(list)
	}
	if clear(l); size > large {
		debug.FreeOSMemory()
	}
}

// Add keeps a list, and returns its digest. An empty list is as none, and has no digest.
func (l Lists) Add(list []byte) (digest string) {
	if len(list) > 0 {
		digest = Digest(list)
		l[digest] = list
	}
	return digest
}

// processOverhead is what a process needs besides its lists.
const processOverhead = 128 << 20

// Digest names a list by its content.
func Digest(list []byte) string { return fmt.Sprintf("%x", sha256.Sum256(list)) }

// ListFiles names the files of a job's lists, and says how to read them.
type ListFiles struct {
	Dictionary, StopWords, Phrases []string
	// Tokenizer is a model's file, if the job has one.
	Tokenizer string
	// Lines yields the lines of a file in UTF-8. It refuses a CSV file unless the list takes commas.
	Lines func(path string, takesCommas bool) iter.Seq2[[]byte, error]
	// Memory is the most that a list may take, together with what is compiled from it.
	Memory int64
}

// listKind is the list of one flag.
type listKind struct {
	flag        string
	paths       []string
	limit       int
	takesCommas bool
	// parse turns the lines of one file into its entries. Each of both ends with a LF. It may overwrite the lines.
	parse  func(lines []byte) ([]byte, error)
	digest *string
}

// ReadLists reads the files, and returns c with their lists.
func ReadLists(c job.Counting, files ListFiles) (Settings, error) {
	lists := Lists{}
	for _, kind := range []listKind{
		{"--dictionary", files.Dictionary, MaxListSize, false, parseDictionary, &c.Dictionary},
		{"--stopwords", files.StopWords, MaxListSize, true, parseStopWords, &c.StopWords},
		{"--phrases", files.Phrases, MaxPhrasesSize, false, parsePhrases, &c.Phrases},
	} {
		list, err := files.read(kind)
		if err != nil {
			return Settings{}, fmt.Errorf("%s %w", kind.flag, err)
		}
		*kind.digest = lists.Add(list)
	}
	if c.Tokenizer == job.ModelFile {
		vocabulary, err := readVocabulary(files.Tokenizer, files.Memory)
		if err != nil {
			return Settings{}, fmt.Errorf("--tokenizer %w", err)
		}
		c.Vocabulary, c.TokensSpanWords = lists.Add(vocabulary.Encode()), !bpe.NewCuts(vocabulary).CutsAfterWords()
	}
	c.DictionaryHasSpaces = hasSpaces(lists[c.Dictionary])
	return Settings{c, lists}, nil
}

// read joins the entries of a list's files, in order, each followed by a LF. The digest of the
// result identifies a job that has a key, so a list that means the same must keep the same bytes.
func (f ListFiles) read(kind listKind) (list []byte, _ error) {
	// Past this size the list gets all its room at once, since growing in steps would take twice as much.
	const small = 1 << 20
	var size, need int64
	for _, path := range kind.paths {
		start := len(list)
		for line, err := range f.Lines(path, kind.takesCommas) {
			if err != nil {
				return nil, err
			}
			// A file that was joined from several has byte order marks in the middle.
			if line = bytes.Trim(bytes.TrimPrefix(line, []byte("\uFEFF")), whitespace.bytes); len(line) == 0 {
				continue
			}
			size, need = size+int64(len(line)+1), need+int64(2*len(line)+bytesPerEntry)
			switch {
			case size > int64(kind.limit):
				return nil, fmt.Errorf("%s: the list may have at most %d MiB, all of its files together", path, kind.limit>>20)
			case need > f.Memory:
				continue // The rest is only measured, so that the message can name enough memory.
			case size > small && size > int64(cap(list)):
				// Unlike slices.Grow, make leaves the pages untouched until they are used.
				list = append(make([]byte, 0, size+min(int64(kind.limit), f.Memory/2)), list...)
			}
			list = append(append(list, line...), '\n')
		}
		if need > f.Memory {
			continue
		}
		found, err := kind.parse(list[start:])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		list = append(list[:start], found...)
	}
	if need > f.Memory {
		// Reading the input may take half of a task's memory.
		return nil, fmt.Errorf("%s: the list takes more memory than the job has: raise --memory to %dMiB", kind.paths[0], (2*need+processOverhead)>>20)
	}
	return list, nil
}

func appendEntry(list []byte, entry string) []byte { return append(append(list, entry...), '\n') }

func trimBlanks(text string) string { return strings.Trim(text, whitespace.bytes) }

// entries yields the entries of a list that ReadLists made.
func entries(list []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(list) {
			if !yield(bytes.TrimSuffix(line, []byte("\n"))) {
				return
			}
		}
	}
}
