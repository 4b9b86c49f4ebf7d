package job

import (
	"strconv"
	"time"
	"unicode/utf8"
)

// Tokenizer names a rule for what a word is. Package words has the table of them.
type Tokenizer string

// The tokenizers.
const (
	Whitespace  Tokenizer = "whitespace"
	Space       Tokenizer = "space"
	JavaSplit   Tokenizer = "java-split"
	Unicode     Tokenizer = "unicode"
	Chinese     Tokenizer = "chinese"
	NoTokenizer Tokenizer = "none"
	CL100K      Tokenizer = "cl100k_base"
	O200K       Tokenizer = "o200k_base"
	// ModelFile stands for the tokenizer that Counting.Vocabulary names.
	ModelFile Tokenizer = "tokenizer.json"
)

// IsModel reports whether its words are the tokens of a language model.
func (t Tokenizer) IsModel() bool { return t == CL100K || t == O200K || t == ModelFile }

// Span is a stretch of text that an n-gram, a phrase or a match may not cross.
type Span string

// The spans.
const (
	Line Span = "line"
	// Paragraph ends at a blank line, which is one that holds only spaces, tabs and form feeds.
	Paragraph Span = "paragraph"
	// Document is all of a text file, or one value of a record.
	Document Span = "document"
)

// Counting says how text becomes the words that are counted.
type Counting struct {
	// One of Tokenizer, Regex and Mapper finds the words of a line.
	Tokenizer Tokenizer `json:"tokenizer,omitempty"`
	Regex     string    `json:"regex,omitempty"`
	// Mapper is the user's program: a command in an embedded job, and a plain name on a cluster.
	Mapper        string        `json:"mapper,omitempty"`
	MapperTimeout time.Duration `json:"mapper_timeout,omitempty"`

	Lowercase bool `json:"lowercase,omitempty"`
	// NGram is zero for single words. ShortestNGram is zero unless it is below NGram.
	NGram         int `json:"ngram,omitempty"`
	ShortestNGram int `json:"shortest_ngram,omitempty" flag:"ngram"`
	MinLength     int `json:"min_length,omitempty"`
	// Span is empty unless the user chose one. Traits has the one that applies.
	Span Span `json:"span,omitempty"`

	CountDocuments bool `json:"documents,omitempty" flag:"count"`
	// Stats asks for the statistics of each group's documents, in place of its words.
	Stats bool `json:"stats,omitempty"`
	// ByFile makes a group of each file. A result names a file below WorkingDir by its path from there.
	ByFile     bool     `json:"by_file,omitempty"`
	WorkingDir Location `json:"working_dir,omitempty"`

	// These are the digests of attachments. Overlap holds the items of a benchmark, which the job looks for in place of counting words.
	Dictionary string `json:"dictionary,omitempty"`
	StopWords  string `json:"stop_words,omitempty" flag:"stopwords"`
	Phrases    string `json:"phrases,omitempty"`
	Vocabulary string `json:"vocabulary,omitempty" flag:"tokenizer"`
	Overlap    string `json:"overlap,omitempty"`
	// TokensSpanWords is true if the vocabulary can join a letter with the space after it, so that text must not be cut there.
	TokensSpanWords bool `json:"tokens_span_words,omitempty" flag:"tokenizer"`
	// DictionaryHasSpaces is true if a word in the dictionary holds a space, so that text must not be cut there.
	DictionaryHasSpaces bool `json:"dictionary_has_spaces,omitempty" flag:"dictionary"`
}

// Attachments lists the digests of the files that travel with the job. Some may be empty.
func (c Counting) Attachments() []string {
	return []string{c.Dictionary, c.StopWords, c.Phrases, c.Vocabulary, c.Overlap}
}

// Audit is a kind of result that describes documents. It is empty for one that counts words.
type Audit string

// The kinds of audit.
const (
	StatsAudit   Audit = "stats"
	OverlapAudit Audit = "overlap"
)

// Audit says what the job's result holds.
func (c Counting) Audit() Audit {
	switch {
	case c.Stats:
		return StatsAudit
	case c.Overlap != "":
		return OverlapAudit
	}
	return ""
}

// NamesFiles reports whether the result may hold the names of files.
func (c Counting) NamesFiles() bool { return c.ByFile || c.Overlap != "" }

// FileName names a file in a result. A result is always
// UTF-8, so a name that is not is put in quotes, with escapes for its invalid bytes.
func (c Counting) FileName(file Location) string {
	name := string(file)
	if c.WorkingDir != "" {
		if relative, below := file.Below(c.WorkingDir); below {
			name = relative
		}
	}
	if !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
}
