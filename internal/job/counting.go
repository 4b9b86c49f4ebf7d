package job

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/wordmill/wordmill/internal/words"
)

// MaxAttachment is the size of the largest file that travels with a job.
const MaxAttachment = 16 << 20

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

	// Dictionary and StopWords are the digests of attachments.
	Dictionary string `json:"dictionary,omitempty"`
	StopWords  string `json:"stop_words,omitempty"`
}

// Digest names an attachment by its content.
func Digest(attachment []byte) string { return fmt.Sprintf("%x", sha256.Sum256(attachment)) }

// Check says, in terms of submit's flags, why the settings make no sense. A
// worker checks them again, since another release may have written them.
func (c Counting) Check() error {
	switch tokenizes := c.Regex == "" && c.Mapper == ""; {
	case tokenizes && !c.Tokenizer.Known():
		return fmt.Errorf("--tokenizer %.40q is unknown", c.Tokenizer)
	case !tokenizes && c.Tokenizer != "", c.Regex != "" && c.Mapper != "":
		return errors.New("--tokenizer, --regex and --mapper each say what a word is: choose one")
	case c.Dictionary != "" && c.Tokenizer != words.Chinese:
		return errors.New("--dictionary needs --tokenizer chinese")
	case c.NGram < 0 || c.NGram > words.MaxNGram:
		return fmt.Errorf("--ngram must be from 1 to %d", words.MaxNGram)
	case c.NGram > 1 && c.Mapper != "":
		return errors.New("a mapper's keys belong to no line, so --ngram cannot join them: let the mapper print the n-grams")
	case c.NGram > 1 && c.Tokenizer == words.JavaSplit:
		return errors.New("--ngram cannot join the empty words of java-split: choose --tokenizer space")
	case c.Mapper == "" && c.MapperTimeout != 0:
		return errors.New("--mapper-timeout needs --mapper")
	case c.Mapper != "" && c.MapperTimeout <= 0:
		return errors.New("--mapper-timeout must be positive")
	}
	if c.Regex != "" {
		if _, err := words.CompileRegex(c.Regex); err != nil {
			return fmt.Errorf("--regex: %w", err)
		}
	}
	return nil
}

// Separators lists the bytes after which a text may be cut without changing its counts.
func (c Counting) Separators() string {
	switch {
	case c.Mapper != "":
		return "\n" // a cut inside CRLF would add an empty line
	case c.Regex != "", c.NGram > 1:
		return "\n\r"
	}
	return c.Tokenizer.Separators()
}
