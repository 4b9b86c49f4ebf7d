package client

import (
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

// UnmatchableStopWords returns the entries of the stop list that can never match a word, such as phrases.
func (r Request) UnmatchableStopWords() ([]string, error) {
	if r.Reading.Format == job.CountsInput {
		return nil, nil // an earlier result can hold any word, and n-grams too
	}
	return words.UnmatchableStopWords(r.Counting.Settings(job.CurrentRules, r.Attachments))
}
