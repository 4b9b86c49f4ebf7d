package job

import "github.com/wordmill/wordmill/internal/words"

// Counting says how text becomes the words that are counted.
type Counting struct {
	// Tokenizer cuts lines into words, unless Regex or Mapper does.
	Tokenizer words.Tokenizer `json:"tokenizer"`
	// Regex makes words of its matches, or of its first group's.
	Regex string `json:"regex,omitempty"`
	// Mapper is the user's program: a path inside submit, a plain name on a cluster.
	Mapper string `json:"mapper,omitempty"`

	Lowercase bool `json:"lowercase,omitempty"`
	// NGram is how many words in a row are counted as one. Zero means one.
	NGram int `json:"ngram,omitempty"`

	// Dictionary and StopWords are the digests of attachments.
	Dictionary string `json:"dictionary,omitempty"`
	StopWords  string `json:"stop_words,omitempty"`
}

// Separators lists the bytes after which a text may be cut without changing its counts.
func (c Counting) Separators() string { return c.Tokenizer.Separators() }
