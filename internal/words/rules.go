package words

import (
	"bytes"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/wordmill/wordmill/internal/words/lexicon"
)

// Settings say what is counted. They apply in the order of the fields.
type Settings struct {
	// Regex, if set, finds the words in place of Tokenizer.
	Regex     string
	Tokenizer Tokenizer
	// Dictionary adds to the Chinese tokenizer's. It has a word and a LF for each entry.
	Dictionary []byte
	Lowercase  bool
	// StopWords is a list of the same form.
	StopWords []byte
	// NGram is up to MaxNGram. Zero means one.
	NGram int
}

// Memory is what the Rules and one of their scanners may hold.
func (s Settings) Memory() int64 {
	const perMapEntry = 64
	size := int64(2*len(s.StopWords) + perMapEntry*bytes.Count(s.StopWords, []byte("\n")))
	if s.Tokenizer == Chinese {
		size += lexicon.Memory(s.Dictionary)
	}
	if s.Tokenizer.normalizes() || s.Lowercase {
		size += 6 * maxRespelled
	}
	if s.NGram > 1 {
		size += MaxLength
	}
	return size
}

// Rules are Settings made ready for use. Any number of tasks may share them.
type Rules struct {
	tokenizer         func(Sink) Scanner
	lowercase, normal bool
	stopWords         wordSet
	nGram             int
}

// Compile loads what the settings need.
func Compile(s Settings) (*Rules, error) {
	r := &Rules{tokenizer: s.Tokenizer.NewScanner, lowercase: s.Lowercase, normal: s.Tokenizer.normalizes(), nGram: s.NGram}
	switch {
	case s.Regex != "":
		regex, err := CompileRegex(s.Regex)
		if err != nil {
			return nil, err
		}
		r.tokenizer = regex.newScanner
	case s.Tokenizer == Chinese:
		dictionary, err := lexicon.Load(s.Dictionary)
		if err != nil {
			return nil, err
		}
		r.tokenizer = func(sink Sink) Scanner { return newChineseScanner(dictionary, sink) }
	}
	var err error
	r.stopWords, err = r.spellAsText(s.StopWords)
	return r, err
}

// spellAsText gives the words of a list as they would come out of a text.
func (r *Rules) spellAsText(list []byte) (_ wordSet, err error) {
	set, lower := make(wordSet, bytes.Count(list, []byte("\n"))), lowerer{normal: r.normal}
	for line := range bytes.Lines(list) {
		word := bytes.TrimSuffix(line, []byte("\n"))
		if r.normal {
			word = norm.NFC.Bytes(word)
		}
		if r.lowercase {
			if word, err = lower.lowered(word); err != nil {
				return nil, fmt.Errorf("among the stop words, %w", err)
			}
		}
		set[string(word)] = struct{}{}
	}
	return set, nil
}

// NewScanner returns a Scanner that hands to sink what is to be counted, and
// perhaps words for Drop.
func (r *Rules) NewScanner(sink Sink) Scanner {
	tokenizer := func(sink Sink) Scanner { return r.tokenizer(r.Respell(sink)) }
	if r.nGram > 1 {
		return newNGramScanner(r.nGram, r.stopWords, tokenizer, sink)
	}
	return tokenizer(sink)
}

// Respell returns the way to sink for words that need no tokenizer.
func (r *Rules) Respell(sink Sink) Sink {
	if !r.lowercase {
		return sink
	}
	return (&lowerer{sink: sink, normal: r.normal}).add
}

// Drop returns a test for the words that reached the sink but are to be left out,
// or nil if there are none. Asking after the count costs once for each distinct word.
func (r *Rules) Drop() func(word []byte) bool {
	if r.nGram > 1 || len(r.stopWords) == 0 {
		return nil
	}
	return r.stopWords.has
}

type wordSet map[string]struct{}

func (s wordSet) has(word []byte) bool {
	if len(s) == 0 {
		return false
	}
	_, found := s[string(word)]
	return found
}
