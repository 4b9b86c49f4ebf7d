package words

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/bpe"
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
	if s.Tokenizer.IsModel() {
		size += bpe.Memory(s.vocabulary())
	}
	if s.Overlap != "" {
		size += benchmarkMemory(s.Lists[s.Overlap], s.Counting)
	} else if s.NGram > 1 {
		size += MaxLength
	}
	return size + phrasesMemory(s.Lists[s.Phrases])
}

// Rules are Settings that are ready for use. Any number of tasks may share them.
type Rules struct {
	// Memory is that of their Settings.
	Memory int64
	// Benchmark is set in a job that looks for overlap. Its scanners give only the n-grams of that.
	Benchmark *Benchmark

	// tokenizer finds the words. takesWhole says that it needs each line, paragraph or document in one piece.
	tokenizer             scannerMaker
	takesWhole            bool
	model                 *bpe.Model
	lowercase, normalizes bool
	// These come from the Tokenizer.
	separators              *separators
	cutsPieces, fastOnASCII bool
	// cacheMemory is what a pieceCache may grow to.
	cacheMemory int64
	// dividesWords says that words are divided into the parts of phrases.
	dividesWords bool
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
	// A word of the user's dictionary may reach across pieces.
	r.cutsPieces, r.fastOnASCII = tokenizer.cutsPieces && !s.DictionaryHasSpaces, tokenizer.fastOnASCII
	if r.lowercase || r.normalizes {
		r.spelling = spelling{chars.Load()}
	}
	if s.Tokenizer.IsModel() {
		r.model, err = loadModel(s)
		r.tokenizer = func(_ job.Span, sink Sink) Scanner { return newTokenScanner(r.model, sink) }
	} else {
		r.tokenizer, err = tokenizer.load(s, r.spelling)
	}
	if err != nil {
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
			r.tokenizer, r.dividesWords = keepingSigns(r.tokenizer), true
		}
		if r.phrases, err = newPhraseSet(s.Lists[s.Phrases], func(sink Sink) Scanner { return r.newTokenizer(job.Line, sink) }); err != nil {
			return nil, fmt.Errorf("--phrases: %w", err)
		}
	}
	if s.Overlap != "" {
		if r.Benchmark, err = newBenchmark(s.Lists[s.Overlap], max(s.NGram, 1), r.WithCache(mostCacheMemory).newWordScanner); err != nil {
			return nil, fmt.Errorf("--overlap: %w", err)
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
// crosses the span. These may include words that Drop leaves out. The sink must not change their text, which may be a cache's.
func (r *Rules) NewScannerWithin(span job.Span, sink Sink) Scanner {
	var sequences sequencer
	switch {
	case r.phrases != nil:
		if r.normalizes {
			sink = spellingRows(r.unspaced, sink)
		}
		sequences = newPhraseFinder(r.phrases, sink)
	case r.Benchmark != nil:
		sequences = newPhraseFinder(r.Benchmark.grams, sink)
	case r.longestNGram > 1:
		sequences = newNGramFinder(r.shortestNGram, r.longestNGram, r.leftOut, sink)
	case r.takesWhole:
		return withParagraphs(span, r.newTokenizer(span, sink))
	default:
		return r.newWordScanner(span, sink)
	}

	// Paragraphs are found before characters are replaced, so that they are the same under every tokenizer.
	if span != job.Line {
		return flushingScanner{withParagraphs(span, sequenceScanner{r.newWordScanner(span, sequences.add), sequences}), sequences}
	}
	if r.separators != nil {
		return flushingScanner{newLineMarker(r.separators, r.Respell(sequences.add)), sequences}
	}
	tokenizer := r.newTokenizer(span, sequences.add)
	lines := newLineDivider(sequenceScanner{tokenizer, sequences})
	if r.cutsPieces {
		lines = r.newPieceScanner(newLineMarker, newPieceCache(r, sequences.add).add, tokenizer, lines)
	}
	return flushingScanner{lines, sequences}
}

// newWordScanner finds single words, in order.
func (r *Rules) newWordScanner(span job.Span, sink Sink) Scanner {
	if r.cutsPieces {
		return r.NewPieceScanner(newPieceCache(r, sink).add, sink)
	}
	return r.newTokenizer(span, sink)
}

// newTokenizer does all the work for each word of a text, and remembers none of it.
func (r *Rules) newTokenizer(span job.Span, sink Sink) Scanner {
	if !r.normalizes {
		return r.tokenizer(span, r.Respell(sink))
	}
	if r.dividesWords {
		sink = dividing(sink)
	}
	return replacingScanner{r.spelling, r.tokenizer(span, r.Respell(sink))}
}

// CacheMemory returns how much of some spare memory a scanner can use to remember the words of pieces.
func (r *Rules) CacheMemory(spare int64) int64 {
	if !r.cutsPieces {
		return 0
	}
	return min(spare, mostCacheMemory)
}

// WithCache returns rules whose scanner may hold that much more than Memory says.
func (r *Rules) WithCache(memory int64) *Rules {
	caching := *r
	caching.cacheMemory = memory
	return &caching
}

// CountsPieces reports whether NewPieceScanner may take the place of NewScanner, if the order of the words does not matter.
func (r *Rules) CountsPieces() bool {
	return r.cutsPieces && r.phrases == nil && r.Benchmark == nil && r.longestNGram <= 1
}

// NewPieceScanner returns a Scanner that leaves the costly part of a text in pieces, for a PieceCutter. It hands the words of the rest to words.
func (r *Rules) NewPieceScanner(pieces, words Sink) Scanner {
	if r.model != nil {
		return &modelScanner{tokens: newTokenScanner(r.model, words), short: pieces}
	}
	tokenizer := r.newTokenizer(job.Line, words)
	return r.newPieceScanner(newSplitter, pieces, tokenizer, tokenizer)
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
