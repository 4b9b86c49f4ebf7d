package job

// Basis is the settings that decide what the rows of a result stand for. Counts can be added up only if they have the same basis.
type Basis struct {
	Tokenizer Tokenizer `json:"tokenizer,omitempty"`
	Regex     string    `json:"regex,omitempty"`
	// Mapper is the digest of the command, which may hold a secret. The lists of words are named by their digests too.
	Mapper     string   `json:"mapper,omitempty"`
	Dictionary string   `json:"dictionary,omitempty"`
	Phrases    string   `json:"phrases,omitempty"`
	Vocabulary string   `json:"vocabulary,omitempty" flag:"tokenizer"`
	Overlap    string   `json:"overlap,omitempty"`
	StopWords  []string `json:"stop_words,omitempty" flag:"stopwords"`
	Lowercase  bool     `json:"lowercase,omitempty"`
	MinLength  int      `json:"min_length,omitempty"`

	NGram         int `json:"ngram,omitempty"`
	ShortestNGram int `json:"shortest_ngram,omitempty" flag:"ngram"`
	// Span is the one that applied. It is empty for single words, which do not depend on it.
	Span Span `json:"span,omitempty"`
	// RowStopWords and RowMinLength are those of sums of n-grams or phrases, where they apply to whole rows and not to their words.
	RowStopWords []string `json:"row_stop_words,omitempty" flag:"stopwords"`
	RowMinLength int      `json:"row_min_length,omitempty" flag:"min-length"`

	CountDocuments bool   `json:"documents,omitempty" flag:"count"`
	By             string `json:"by,omitempty"`
	ByFile         bool   `json:"by_file,omitempty"`
}

// Differences names the flags in which another basis differs.
func (b Basis) Differences(other Basis) []string { return differingFlags(b, other) }

// Cut says which rows a result lacks. The zero value is for one that has them all.
type Cut struct {
	Top      uint64 `json:"top,omitempty"`
	MinCount uint64 `json:"min_count,omitempty"`
}

// Summed is what a job takes over from the manifests of the results that it sums.
type Summed struct {
	// Basis is that of the sum. It is nil if no input has a known one.
	Basis *Basis `json:"basis,omitempty"`
	Cut   Cut    `json:"cut,omitzero"`
}
