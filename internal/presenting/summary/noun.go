package summary

import (
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
)

// Noun names one of the things that a job counts, such as "word", "3-gram" or "match".
func Noun(status job.Status) string {
	switch c := status.Spec.Counting; {
	case c.Phrases != "":
		return "phrase"
	case c.Tokenizer.IsModel() && c.NGram <= 1:
		return "token"
	case c.ShortestNGram != 0:
		return "n-gram"
	case c.NGram > 1:
		return fmt.Sprintf("%d-gram", c.NGram)
	case c.Regex != "":
		return "match"
	case c.Tokenizer != job.NoTokenizer:
		return "word"
	}
	switch traits := status.Spec.Traits(); {
	case !readsRecords(status):
		return string(traits.TextSpan)
	case traits.RecordSpan == job.Document:
		return "value"
	default:
		return string(traits.RecordSpan)
	}
}

// Span says what the n-grams, phrases or matches of a job do not cross, as in "one line".
func Span(status job.Status) string {
	switch traits, c := status.Spec.Traits(), status.Counters; {
	case !readsRecords(status):
		return "one " + string(traits.TextSpan)
	case c.Documents > c.Records && traits.TextSpan != traits.RecordSpan:
		return fmt.Sprintf("one %s in records, and one %s in plain text", traits.RecordSpan, traits.TextSpan)
	default:
		return "one " + string(traits.RecordSpan)
	}
}

// readsRecords goes by what the tasks have read. Until they have, it goes by the settings and the names of the inputs.
func readsRecords(status job.Status) bool {
	reading := status.Spec.Reading
	if c := status.Counters; c.Documents > 0 {
		return c.Records > 0
	}
	if chosen := format.Named(reading.InputFormat); chosen != nil {
		return chosen.HasRecords
	}
	byName := format.NewIdentifier(job.Spec{})
	return reading.Field != "" || slices.ContainsFunc(status.Spec.Inputs, func(input string) bool {
		return byName.Expect(job.File{Location: job.Location(input)}).HasRecords
	})
}
