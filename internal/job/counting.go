package job

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// MaxAttachment is the size of the largest file that travels with a job.
const MaxAttachment = words.MaxPhrasesSize

// Counting says how text becomes the words that are counted.
type Counting struct {
	// One of Tokenizer, Regex and Mapper finds the words of a line.
	Tokenizer words.Tokenizer `json:"tokenizer,omitempty"`
	// Regex makes words of its matches, or of its first group's.
	Regex string `json:"regex,omitempty"`
	// Mapper is the user's program: a path inside submit, a plain name on a cluster.
	Mapper string `json:"mapper,omitempty"`
	// MapperTimeout is how long it may go without reading or writing.
	MapperTimeout time.Duration `json:"mapper_timeout,omitempty"`

	Lowercase bool `json:"lowercase,omitempty"`
	// NGram is how many words in a row are counted as one. Zero means one.
	NGram int `json:"ngram,omitempty"`
	// ShortestNGram, unless zero, is below NGram, and all lengths from one to the other are counted.
	ShortestNGram int `json:"shortest_ngram,omitempty"`
	// MinLength leaves out the words that have fewer characters.
	MinLength int `json:"min_length,omitempty"`
	// Span is empty unless the user chose one. Spec.Span knows the default.
	Span words.Scope `json:"span,omitempty"`

	// Documents counts a word once for each document that holds it.
	Documents bool `json:"documents,omitempty"`
	// ByFile makes a group of each file. A file below WorkingDir is named by its path from there.
	ByFile     bool     `json:"by_file,omitempty"`
	WorkingDir Location `json:"working_dir,omitempty"`

	// Dictionary, StopWords and Phrases are the digests of attachments.
	Dictionary string `json:"dictionary,omitempty"`
	StopWords  string `json:"stop_words,omitempty"`
	Phrases    string `json:"phrases,omitempty"`
	// DictionaryHasSpaces is true if a word in the dictionary holds a space, so that text must not be cut there.
	DictionaryHasSpaces bool `json:"dictionary_has_spaces,omitempty"`
}

// Digest names an attachment by its content.
func Digest(attachment []byte) string { return fmt.Sprintf("%x", sha256.Sum256(attachment)) }

// AttachLists reads the files of the dictionary and of the stop words, and records the lists
// in c. It returns the attachments that must travel with the job, by digest.
func (c *Counting) AttachLists(dictionaryFiles, stopWordFiles []string) (map[string][]byte, error) {
	dictionary, err := words.ReadDictionary(dictionaryFiles...)
	if err != nil {
		return nil, fmt.Errorf("--dictionary %w", err)
	}
	stopWords, err := words.ReadStopWords(stopWordFiles...)
	if err != nil {
		return nil, fmt.Errorf("--stopwords %w", err)
	}
	attachments := map[string][]byte{}
	attach := func(list []byte) (digest string) {
		if len(list) > 0 {
			digest = Digest(list)
			attachments[digest] = list
		}
		return digest
	}
	c.Dictionary, c.StopWords, c.DictionaryHasSpaces = attach(dictionary), attach(stopWords), words.HasSpaces(dictionary)
	return attachments, nil
}

// AttachPhrases reads the files of phrases, and adds them to c and to what AttachLists returned.
func (c *Counting) AttachPhrases(files []string, attachments map[string][]byte) error {
	phrases, err := words.ReadPhrases(files...)
	if err != nil {
		return fmt.Errorf("--phrases %w", err)
	}
	if len(phrases) > 0 {
		c.Phrases = Digest(phrases)
		attachments[c.Phrases] = phrases
	}
	return nil
}

// Settings returns c as package words needs it, given the content of its attachments by digest.
func (c Counting) Settings(rules Rules, attachments map[string][]byte) words.Settings {
	return words.Settings{
		Regex: c.Regex, Tokenizer: c.Tokenizer, Dictionary: attachments[c.Dictionary], Lowercase: c.Lowercase,
		StopWords: attachments[c.StopWords], MinLength: c.MinLength, NGram: c.NGram, ShortestNGram: c.ShortestNGram,
		Phrases: attachments[c.Phrases], FirstRelease: rules == FirstRules,
	}
}

// Span returns what an n-gram, a phrase or a match may not cross, in records or else in plain text.
func (s Spec) Span(inRecords bool) words.Scope {
	switch c := s.Counting; {
	case c.Regex == "" && !c.joinsWords():
		return words.Line // No word holds a line end, so every span gives the same counts.
	case c.Span != "":
		return c.Span
	case inRecords && c.Regex == "" && s.Rules != FirstRules:
		return words.Document
	}
	return words.Line
}

// joinsWords reports whether what is counted can be several words of the text.
func (c Counting) joinsWords() bool {
	return c.NGram > 1 || c.Phrases != "" || c.Tokenizer == words.None
}

// Check says, in terms of submit's flags, why the settings make no sense. A
// worker checks them again, since another release may have written them.
func (c Counting) Check() error {
	return cmp.Or(
		c.checkWords(), c.checkNGrams(), c.checkPhrases(),
		oneOf("--span", c.Span, "", words.Line, words.Paragraph, words.Document),
	)
}

func (c Counting) checkWords() error {
	switch tokenizes := c.Regex == "" && c.Mapper == ""; {
	case tokenizes && !c.Tokenizer.Known():
		return fmt.Errorf("--tokenizer %.40q is unknown", c.Tokenizer)
	case !tokenizes && c.Tokenizer != "", c.Regex != "" && c.Mapper != "":
		return errors.New("--tokenizer, --regex and --mapper each say what a word is: choose one")
	case c.Dictionary != "" && c.Tokenizer != words.Chinese:
		return errors.New("--dictionary needs --tokenizer chinese")
	case c.MinLength < 0:
		return errors.New("--min-length cannot be negative")
	case c.Mapper == "" && c.MapperTimeout != 0:
		return errors.New("--mapper-timeout needs --mapper")
	case c.Mapper != "" && c.MapperTimeout <= 0:
		return errors.New("--mapper-timeout must be positive")
	}
	if c.Regex != "" {
		if err := words.CheckRegex(c.Regex); err != nil {
			return fmt.Errorf("--regex: %w", err)
		}
	}
	return nil
}

func (c Counting) checkNGrams() error {
	switch {
	case c.NGram < 0 || c.NGram > words.MaxNGram:
		return fmt.Errorf("--ngram must be from 1 to %d", words.MaxNGram)
	case c.NGram > 1 && c.Mapper != "":
		return errors.New("--ngram needs the words of a line in order, which a mapper's output does not give: let the mapper print the n-grams")
	case c.NGram > 1 && c.Tokenizer == words.JavaSplit:
		return errors.New("--ngram cannot join the empty words of java-split: choose --tokenizer space, which finds the same words without the empty ones")
	case c.NGram > 1 && c.Tokenizer == words.None:
		return errors.New("--ngram joins words, but --tokenizer none does not cut the text into words: choose another tokenizer")
	case c.ShortestNGram < 0 || c.ShortestNGram != 0 && c.ShortestNGram >= c.NGram:
		return errors.New("--ngram takes the shorter length first, as in 1-3")
	}
	return nil
}

func (c Counting) checkPhrases() error {
	switch {
	case c.Phrases == "":
	case c.NGram > 1:
		return errors.New("--phrases and --ngram each say which sequences of words are counted: choose one")
	case c.StopWords != "" || c.MinLength > 0:
		return errors.New("--phrases cannot be used with --stopwords or --min-length, because a phrase that has such a word would never be found")
	case c.Mapper != "":
		return errors.New("--phrases needs the words of a line in order, which a mapper's output does not give")
	case c.Tokenizer == words.JavaSplit:
		return errors.New("--phrases cannot join the empty words of java-split: choose --tokenizer space, which finds the same words without the empty ones")
	}
	return nil
}

// Separators lists the bytes after which a text may be cut without changing its counts.
func (c Counting) Separators() string {
	switch {
	case c.Mapper != "":
		return "\n" // a cut inside CRLF would add an empty line
	case c.Regex != "", c.joinsWords(), c.DictionaryHasSpaces:
		return "\n\r"
	}
	return c.Tokenizer.Separators()
}
