package job

import "github.com/wordmill/wordmill/internal/words"

// Counting says how text becomes the words that are counted.
type Counting struct {
	Tokenizer words.Tokenizer `json:"tokenizer"`
}

// Separators lists the bytes after which a text may be cut without changing its counts.
func (c Counting) Separators() string { return c.Tokenizer.Separators() }
