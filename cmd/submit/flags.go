package main

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/protocol/setup"
)

// standardStream is standard input as an IN, and standard output as OUT.
const standardStream = "-"

type flags struct {
	cli.Common
	Paths []string `arg:"" optional:"" name:"IN... OUT" sep:"none" help:"IN is a file, folder, glob, s3://bucket/prefix, or - for standard input. OUT is a new or empty folder, an S3 prefix, or - for standard output."`

	// Job declares most of the flags. The next two set its fields in other terms, and the rest are not about the job.
	Job   wordmill.Job `embed:""`
	NGram nGramLengths `group:"Counting" name:"ngram" placeholder:"N|A-B" help:"Count sequences of N words, or of every length from A to B. A length is from 1 to 32 (default: 1)."`
	Count string       `group:"Counting" enum:"occurrences,documents" default:"occurrences" placeholder:"occurrences|documents" help:"Count how often each word occurs, or in how many documents. A document is a record, or else a file (default: occurrences)."`

	Detach bool `group:"Job" help:"Print the job's ID and exit without waiting. Needs --nats and an OUT on S3."`
	DryRun bool `group:"Job" help:"Show what the job would read and how many tasks it would have, but do not run it."`
	JSON   bool `group:"Job" name:"json" help:"Print the summary as one JSON object on standard output."`
	Quiet  bool `group:"Job" short:"q" help:"Print no progress and no summary."`

	setup.Services  `group:"Cluster"`
	setup.Resources `group:"Resources"`
}

// Validate is kong's hook. It checks what only a command line can get wrong. The library checks the rest.
func (f *flags) Validate(parsed *kong.Context) error {
	for _, flag := range parsed.Flags() {
		if err := checkNotZero(flag); err != nil {
			return err
		}
	}
	switch {
	case len(f.Paths) < 2:
		return errors.New("give at least one IN and then OUT; to print the counts, give - as OUT")
	case f.JSON && f.printsResult() && !f.DryRun:
		return errors.New("--json and an OUT of - would both write to standard output: give a folder as OUT")
	}
	return nil
}

// positiveFlags says what the flags take whose value must be above zero.
var positiveFlags = map[string]string{
	"top":            "at least 1; --sort count ranks every word",
	"concurrency":    "at least 1",
	"replicas":       "at least 1",
	"mapper-timeout": "positive",
}

// checkNotZero refuses a value that the library would take for "use the default". An empty one often comes
// from an unset shell variable: without --field the JSON itself is counted, and without --key a retry runs twice.
func checkNotZero(flag *kong.Flag) error {
	if !flag.Set {
		return nil
	}
	value := reflect.Indirect(flag.Target)
	if allowed, ok := positiveFlags[flag.Name]; ok && value.Int() <= 0 {
		return fmt.Errorf("--%s must be %s", flag.Name, allowed)
	}
	// An empty flag is the way to turn off a setting that comes from a variable, and an empty name changes nothing.
	if value.Kind() == reflect.String && value.IsZero() && len(flag.Envs) == 0 && flag.Name != "name" {
		return fmt.Errorf("--%s is empty", flag.Name)
	}
	return nil
}

func (f *flags) printsResult() bool {
	return len(f.Paths) > 1 && f.Paths[len(f.Paths)-1] == standardStream
}

// job says what the flags ask for. If OUT is "-", it is left to the caller to set a Writer.
func (f *flags) job(stdin io.Reader) wordmill.Job {
	j, last := f.Job, len(f.Paths)-1
	j.ShortestNGram, j.NGram, j.CountDocuments = f.NGram.shortest, f.NGram.longest, f.Count == "documents"
	j.Cluster, j.Memory, j.SpillDir = wordmill.Cluster(f.Services), int64(f.Memory), f.SpillDir
	if f.Concurrency != nil {
		j.Concurrency = *f.Concurrency
	}
	j.Inputs = f.Paths[:last]
	if slices.Contains(j.Inputs, standardStream) {
		j.Reader = stdin
	}
	if !f.printsResult() {
		j.Out = f.Paths[last]
	}
	return j
}
