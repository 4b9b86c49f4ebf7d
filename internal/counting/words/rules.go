package words

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
	"github.com/wordmill/wordmill/internal/counting/words/lexicon"
	"github.com/wordmill/wordmill/internal/counting/words/regex"
	"github.com/wordmill/wordmill/internal/job"
)

// Settings say what is counted: a job's settings, and the lists that they name.
type Settings struct {
	job.Counting
	Lists Lists
}

// Memory returns how many bytes the Rules and one of their scanners may hold. They do not hold the lists.
func (s Settings) Memory() int64 {
	stopWords := s.Lists[s.StopWords]
	size := int64(len(stopWords) + bytesPerEntry*bytes.Count(stopWords, []byte("\n")))
	if TokenizerOf(s.Counting).Name == job.Chinese {
		size += lexicon.Memory(s.Lists[s.Dictionary])
	}
	if TokenizerOf(s.Counting).normalizes || s.Lowercase {
		size += 6 * maxRespelled
	}
	if s.Regex != "" {
		size += regex.Memory
	}
	if s.NGram > 1 {
		size += MaxLength
	}
	return size + phrasesMemory(s.Lists[s.Phrases])
}

// Rules are Settings that are ready for use. Any number of tasks may share them.
type Rules struct {
	// Memory is that of their Settings.
	Memory int64

	// tokenizer finds the words. takesWhole says that it needs each line, paragraph or document in one piece.
	tokenizer             scannerMaker
	takesWhole            bool
	lowercase, normalizes bool
	// separators is set if the tokenizer only splits the text at them.
	separators *separators
	// spelling is set only if the rules lower-case or normalize, because its table takes time to build.
	spelling                    spelling
	leftOut                     wordFilter
	shortestNGram, longestNGram int
	phrases                     *phraseSet
	// unspaced says that the row of a phrase has no space between two Han characters.
	unspaced bool
}

// Compile loads what the settings need.
func Compile(s Settings) (_ *Rules, err error) {
	tokenizer, stopWords := TokenizerOf(s.Counting), s.Lists[s.StopWords]
	r := &Rules{
		lowercase: s.Lowercase, normalizes: tokenizer.normalizes, takesWhole: tokenizer.takesWhole, separators: tokenizer.splitsAt,
		shortestNGram: cmp.Or(s.ShortestNGram, s.NGram), longestNGram: s.NGram,
		Memory: s.Memory(), unspaced: s.Tokenizer == job.Chinese,
	}
	if r.lowercase || r.normalizes {
		r.spelling = spelling{chars.Load()}
	}
	if r.tokenizer, err = tokenizer.load(s, r.spelling); err != nil {
		return nil, err
	}
	r.leftOut = wordFilter{make(wordSet, bytes.Count(stopWords, []byte("\n"))), s.MinLength}
	for entry := range entries(stopWords) {
		word, err := r.spellStopWord(entry)
		if err != nil {
			return nil, fmt.Errorf("in the stop words, %w", err)
		}
		r.leftOut.stopWords[string(word)] = struct{}{}
	}
	if s.Phrases != "" {
		if r.normalizes {
			r.tokenizer = keepingSigns(r.tokenizer)
		}
		// Until they have their phrases, the rules find single words.
		if r.phrases, err = newPhraseSet(s.Lists[s.Phrases], func(sink Sink) Scanner { return r.NewScanner(r.inParts(sink)) }); err != nil {
			return nil, fmt.Errorf("--phrases: %w", err)
		}
	}
	return r, nil
}

// spellStopWord returns an entry of the stop list as the same word would come out of a text.
func (r *Rules) spellStopWord(word []byte) ([]byte, error) {
	if r.normalizes {
		word = r.spelling.spellEntry(word)
		kept := trim(word, Position{0, uint32(len(word))})
		word = word[kept.Start:kept.End]
	}
	if r.lowercase {
		return r.newLowerer(nil).lowered(word)
	}
	return word, nil
}

// NewScanner is NewScannerWithin for lines.
func (r *Rules) NewScanner(sink Sink) Scanner { return r.NewScannerWithin(job.Line, sink) }

// NewScannerWithin returns a Scanner that hands sink the words to count, none of which
// crosses the span. These may include words that Drop leaves out.
func (r *Rules) NewScannerWithin(span job.Span, sink Sink) Scanner {
	var sequences sequencer
	var add Sink
	switch {
	case r.phrases != nil:
		if r.normalizes {
			sink = spellingRows(r.unspaced, sink)
		}
		sequences = newPhraseFinder(r.phrases, sink)
		add = r.inParts(sequences.add)
	case r.longestNGram > 1:
		sequences = newNGramFinder(r.shortestNGram, r.longestNGram, r.leftOut, sink)
		add = sequences.add
	case r.takesWhole:
		return withParagraphs(span, r.tokenizer(span, r.Respell(sink)))
	default:
		return r.withReplacements(r.tokenizer(span, r.Respell(sink)))
	}
	if span == job.Line && r.separators != nil {
		return flushingScanner{newLineMarker(r.separators, r.Respell(add)), sequences}
	}
	var scanner Scanner = sequenceScanner{r.tokenizer(span, r.Respell(add)), sequences}
	if span == job.Line {
		scanner = newLineDivider(scanner)
	}
	// Paragraphs are found before characters are replaced, so that they are the same under every tokenizer.
	return flushingScanner{withParagraphs(span, r.withReplacements(scanner)), sequences}
}

// inParts returns the Sink for the words in which phrases are looked for.
func (r *Rules) inParts(sink Sink) Sink {
	if !r.normalizes {
		return sink
	}
	return dividing(sink)
}

func withParagraphs(span job.Span, next Scanner) Scanner {
	if span != job.Paragraph {
		return next
	}
	return &paragraphDivider{next: next}
}

// Phrases yields each of the phrases once, as its row spells it.
func (r *Rules) Phrases() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for row := range entries(r.phrases.text) {
			if r.normalizes {
				row = appendRow(nil, row, r.unspaced)
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (r *Rules) withReplacements(next Scanner) Scanner {
	if !r.normalizes {
		return next
	}
	return replacingScanner{r.spelling, next}
}

// Respell returns a Sink that puts words in lower case, if the rules say so, and hands
// them to sink. It is for words that come from a mapper or from an earlier result.
func (r *Rules) Respell(sink Sink) Sink {
	if !r.lowercase {
		return sink
	}
	return r.newLowerer(sink).add
}

func (r *Rules) newLowerer(sink Sink) *lowerer {
	return &lowerer{sink: sink, normalizes: r.normalizes, speller: speller{spelling: r.spelling}}
}

// Drop returns a test for the words that reached the sink but must be left out, or nil if
// there are none. Testing after the count costs one look-up for each distinct word, not for each word.
func (r *Rules) Drop() func(word []byte) bool {
	if r.longestNGram > 1 || r.leftOut.isEmpty() {
		return nil
	}
	return r.leftOut.has
}

// wordFilter holds the words that are left out.
type wordFilter struct {
	stopWords wordSet
	minLength int
}

func (f wordFilter) isEmpty() bool { return len(f.stopWords) == 0 && f.minLength == 0 }

func (f wordFilter) has(word []byte) bool {
	return len(word)/utf8.UTFMax < f.minLength && utf8.RuneCount(word) < f.minLength || f.stopWords.has(word)
}

type wordSet map[string]struct{}

func (s wordSet) has(word []byte) bool {
	if len(s) == 0 {
		return false
	}
	_, found := s[string(word)]
	return found
}
