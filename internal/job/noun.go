package job

import (
	"fmt"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// Noun names one of the things that the job counts, such as "word", "3-gram" or "match".
func (s Spec) Noun() string {
	switch c := s.Counting; {
	case c.Phrases != "":
		return "phrase"
	case c.ShortestNGram != 0:
		return "n-gram"
	case c.NGram > 1:
		return fmt.Sprintf("%d-gram", c.NGram)
	case c.Regex != "":
		return "match"
	case c.Tokenizer != words.None:
		return "word"
	}
	hasFields := s.Reading.Field != ""
	if span := s.Span(hasFields); span != words.Document || !hasFields {
		return string(span)
	}
	return "value"
}
