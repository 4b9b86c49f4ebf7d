package main

import (
	"github.com/wordmill/wordmill/internal/client"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/words"
)

// countingFlags say what counts as a word.
type countingFlags struct {
	Tokenizer words.Tokenizer `enum:"whitespace,space,java-split" default:"whitespace" help:"How a line is cut into words: whitespace, space or java-split."`
}

func (f countingFlags) apply(r *client.Request) error {
	r.Counting = job.Counting{Tokenizer: f.Tokenizer}
	return nil
}
