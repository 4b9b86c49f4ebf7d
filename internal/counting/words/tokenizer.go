package words

import (
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words/bpe"
	"github.com/wordmill/wordmill/internal/counting/words/regex"
	"github.com/wordmill/wordmill/internal/job"
)

// Tokenizer is a rule for what a word is.
type Tokenizer struct {
	Name job.Tokenizer
	// Meaning says to a reader of a report what it does.
	Meaning string
	// Separators are the bytes just after which a text may be cut, so that the two sides give the same words as the whole.
	Separators string
	// Cost is what it adds to the work for a byte of text. See planner.Work.
	Cost int64

	// splitsAt is set if it does nothing but split the text there.
	splitsAt *separators
	// cutsPieces says that it is costly, and that its words depend only on their piece. fastOnASCII says that it is costly only on other text.
	cutsPieces, fastOnASCII bool
	// normalizes says that it gives each word one spelling, and takesWhole that it needs each span in one piece.
	normalizes, takesWhole bool
	load                   func(Settings, spelling) (scannerMaker, error)
	// A language model has a vocabulary in place of load.
	builtIn []byte
}

type scannerMaker func(job.Span, Sink) Scanner

// Tokenizers lists those that a job can name.
var Tokenizers = []Tokenizer{
	// Java's StringTokenizer, which Hadoop's WordCount uses.
	splitting(job.Whitespace, "splits at white space, and keeps punctuation", whitespace),
	// StringUtils.split(line, " ") of commons-lang.
	splitting(job.Space, "splits at spaces only", spaceAndLineEnds),
	{
		// Java's line.split(" ").
		Name: job.JavaSplit, Meaning: "splits at each space, and keeps empty words", Separators: "\n",
		load: func(Settings, spelling) (scannerMaker, error) {
			return func(_ job.Span, sink Sink) Scanner { return newJavaSplitter(sink) }, nil
		},
	},
	{
		Name: job.Unicode, Meaning: "splits at Unicode word boundaries, and drops punctuation",
		Separators: whitespace.bytes, Cost: 1, cutsPieces: true, fastOnASCII: true, normalizes: true,
		load: func(_ Settings, spell spelling) (scannerMaker, error) {
			return func(_ job.Span, sink Sink) Scanner { return newUnicodeScanner(spell, sink) }, nil
		},
	},
	{
		Name: job.Chinese, Meaning: "splits Chinese with a dictionary, and other text at Unicode word boundaries",
		Separators: whitespace.bytes, Cost: 35, cutsPieces: true, normalizes: true,
		load: func(s Settings, spell spelling) (scannerMaker, error) {
			dictionary, err := loadChineseDictionary(s, spell)
			return func(_ job.Span, sink Sink) Scanner { return newChineseScanner(dictionary, spell, sink) }, err
		},
	},
	{
		Name: job.NoTokenizer, Meaning: "does not split the text into words", takesWhole: true,
		load: func(Settings, spelling) (scannerMaker, error) {
			return func(span job.Span, sink Sink) Scanner { return newWholeScanner(span, withoutBlanks(sink)) }, nil
		},
	},
	modelTokenizer(job.CL100K, "finds the tokens of GPT-4 and GPT-3.5", bpe.CL100K),
	modelTokenizer(job.O200K, "finds the tokens of GPT-4o and later models", bpe.O200K),
	modelTokenizer(job.ModelFile, "finds the tokens of a language model", nil),
}

// matching is the Tokenizer of a job with a regular expression. Its cost is for many short matches.
var matching = Tokenizer{
	Cost: 2, takesWhole: true,
	load: func(s Settings, _ spelling) (scannerMaker, error) {
		expression, err := regex.Compile(s.Regex)
		return func(span job.Span, sink Sink) Scanner { return newRegexScanner(expression, span, sink) }, err
	},
}

func splitting(name job.Tokenizer, meaning string, at *separators) Tokenizer {
	return Tokenizer{
		Name: name, Meaning: meaning, Separators: at.bytes, splitsAt: at,
		load: func(Settings, spelling) (scannerMaker, error) {
			return func(_ job.Span, sink Sink) Scanner { return newSplitter(at, sink) }, nil
		},
	}
}

// TokenizerOf returns the Tokenizer of settings that have been checked. A job with a mapper gets the first, and does not use it.
func TokenizerOf(c job.Counting) *Tokenizer {
	if c.Regex != "" {
		return &matching
	}
	// A dictionary may cut the same characters one way in a phrase and another way in a sentence, which would hide the phrase.
	if c.Tokenizer == job.Chinese && (c.Phrases != "" || c.Overlap != "") {
		c.Tokenizer = job.Unicode
	}
	return &Tokenizers[max(slices.IndexFunc(Tokenizers, func(t Tokenizer) bool { return t.Name == c.Tokenizer }), 0)]
}
