package wordmill

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wordmill/wordmill/internal/counting/mapper"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/reading/planner"
)

const defaultMapperTimeout = time.Minute

func (j Job) setCounting(r *client.Request) error {
	// The settings are checked before any file is read. Until then, the names of the lists stand in for their digests.
	c := job.Counting{
		Tokenizer: words.Tokenizer(j.Tokenizer), Regex: j.Regex, Mapper: j.Mapper, MapperTimeout: j.MapperTimeout,
		Lowercase: j.Lowercase, MinLength: j.MinLength, Span: words.Scope(j.Span), Documents: j.CountDocuments, ByFile: j.ByFile,
		Dictionary: strings.Join(j.Dictionary, " "), StopWords: strings.Join(j.Stopwords, " "), Phrases: strings.Join(j.Phrases, " "),
	}
	if j.ShortestNGram != max(j.NGram, 1) {
		c.ShortestNGram = j.ShortestNGram
	}
	if c.ByFile && slices.ContainsFunc(j.Inputs, isRelativePath) {
		var err error
		if c.WorkingDir, err = job.ParseLocation("."); err != nil {
			return err
		}
	}
	r.Reading.GroupField = j.By
	if j.NGram != 1 {
		c.NGram = j.NGram
	}
	if c.Mapper != "" {
		c.MapperTimeout = cmp.Or(c.MapperTimeout, defaultMapperTimeout)
	} else if c.Regex == "" {
		c.Tokenizer = cmp.Or(c.Tokenizer, words.Whitespace)
	}
	r.Counting = c
	return invalid(cmp.Or(j.checkMapper(), j.checkCounting()))
}

func isRelativePath(input string) bool {
	location, err := job.ParseLocation(input)
	return err == nil && !location.IsS3() && !filepath.IsAbs(input) && input != planner.StandardInput
}

// attachLists reads the lists that travel with the job.
func (j Job) attachLists(r *client.Request) (err error) {
	if r.Attachments, err = r.Counting.AttachLists(j.Dictionary, j.Stopwords); err != nil || len(j.Phrases) == 0 {
		return err
	}
	if err := r.Counting.AttachPhrases(j.Phrases, r.Attachments); err != nil {
		return err
	}
	// A phrase that could never be found is refused here, before any input is read.
	_, err = words.Compile(r.Counting.Settings(job.CurrentRules, r.Attachments))
	return invalid(err)
}

func (j Job) checkCounting() error {
	switch {
	case slices.Contains(j.Dictionary, ""):
		return errors.New("--dictionary is empty")
	case slices.Contains(j.Phrases, ""):
		return errors.New("--phrases is empty")
	case len(j.By) > maxLabel:
		return fmt.Errorf("--by must not be longer than %d bytes", maxLabel)
	case slices.Contains(j.Stopwords, ""):
		return errors.New("--stopwords is empty")
	case j.Key != "" && j.Mapper != "":
		return errors.New("--key cannot be used with --mapper, because a changed mapper would go unnoticed and give stale counts; without --key, a retry runs the job again")
	}
	return nil
}

// checkMapper refuses, before any input is read, a mapper that no worker could run.
func (j Job) checkMapper() (err error) {
	switch {
	case j.Mapper == "":
	case j.embedded():
		_, err = mapper.OfCommand(j.Mapper)
	case !mapper.IsPlainName(j.Mapper):
		err = fmt.Errorf("with --nats, --mapper takes the plain name of a program in the workers' --mapper-dir, but %q is not a plain file name", j.Mapper)
	}
	return err
}
