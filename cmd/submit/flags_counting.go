package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/wordmill/wordmill/internal/cli"
	"github.com/wordmill/wordmill/internal/client"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/mapper"
	"github.com/wordmill/wordmill/internal/words"
)

const defaultMapperTimeout = time.Minute

// countingFlags say what counts as a word.
type countingFlags struct {
	Tokenizer     *words.Tokenizer `enum:"whitespace,space,java-split,unicode,chinese" placeholder:"NAME" help:"How a line is cut into words: whitespace, space, java-split, unicode or chinese (default: whitespace)."`
	Dictionary    string           `placeholder:"FILE" help:"More words for --tokenizer chinese, one on each line."`
	Regex         string           `placeholder:"RE" help:"Count the matches on each line, or those of the first group."`
	Lowercase     bool             `help:"Count words in lower case."`
	Stopwords     string           `placeholder:"FILE" help:"Leave out these words, one on each line, and the n-grams that hold one."`
	NGram         int              `name:"ngram" default:"1" placeholder:"N" help:"Count each N words in a row within a line, from 1 to 32 (default: 1)."`
	Mapper        string           `placeholder:"NAME" help:"Count what this program prints, as key TAB count, for the lines that it reads. A path; with --nats, a name in the workers' --mapper-dir."`
	MapperTimeout *time.Duration   `placeholder:"DURATION" help:"Fail the job if the mapper neither reads nor writes for this long (default: 1m)."`
}

func (f countingFlags) apply(r *client.Request) (err error) {
	c := f.settings()
	if err := f.check(c, r); err != nil {
		return cli.Usagef("%w", err)
	}
	r.Attachments = map[string][]byte{}
	if c.Dictionary, err = attach(r, "dictionary", f.Dictionary, words.ParseDictionary); err != nil {
		return err
	}
	c.StopWords, err = attach(r, "stopwords", f.Stopwords, words.ParseStopWords)
	r.Counting = c
	return err
}

// settings has the dictionary's name where its digest will be.
func (f countingFlags) settings() job.Counting {
	c := job.Counting{
		Tokenizer: valueOr(f.Tokenizer, ""), Regex: f.Regex, Mapper: f.Mapper,
		MapperTimeout: valueOr(f.MapperTimeout, 0), Lowercase: f.Lowercase, Dictionary: f.Dictionary,
	}
	if f.NGram != 1 {
		c.NGram = f.NGram
	}
	if c.Mapper != "" {
		c.MapperTimeout = valueOr(f.MapperTimeout, defaultMapperTimeout)
	} else if c.Regex == "" {
		c.Tokenizer = valueOr(f.Tokenizer, words.Whitespace)
	}
	return c
}

func (f countingFlags) check(c job.Counting, r *client.Request) error {
	switch {
	case f.NGram < 1:
		return fmt.Errorf("--ngram must be from 1 to %d", words.MaxNGram)
	case r.Reading.Format == job.CountsInput && (c.Tokenizer != words.Whitespace || c.NGram > 1):
		return errors.New("--input-format counts holds words, not text: it takes --lowercase and --stopwords, but not --tokenizer, --regex, --ngram or --mapper")
	case r.Key != "" && c.Mapper != "":
		return errors.New("--key cannot tell whether the workers' mapper has changed, and might return stale counts: drop it")
	}
	return c.Check()
}

// checkMapper refuses a mapper that no worker would run before any input is read.
func (f *flags) checkMapper() (err error) {
	switch name := f.Counting.Mapper; {
	case name == "":
	case f.NATS == "":
		_, err = mapper.AtPath(name)
	case !mapper.IsPlainName(name):
		err = fmt.Errorf("with --nats, --mapper takes the plain name of a program in the workers' --mapper-dir, and %q is none", name)
	}
	return err
}

// attach makes a list of words travel with the job, and returns its digest.
func attach(r *client.Request, flag, path string, parse func(file []byte) ([]byte, error)) (string, error) {
	if path == "" {
		return "", nil
	}
	list, err := readAttachment(path)
	if err == nil {
		list, err = parse(list)
	}
	if err == nil && len(list) > job.MaxAttachment {
		err = errLargeAttachment
	}
	if err != nil {
		return "", fmt.Errorf("--%s %s: %w", flag, path, err)
	}
	if len(list) == 0 {
		return "", nil
	}
	digest := job.Digest(list)
	r.Attachments[digest] = list
	return digest, nil
}

var errLargeAttachment = errors.New("a list of words may be 16 MiB at most")

// readAttachment leaves the path out of its errors, since the caller names it.
func readAttachment(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, job.MaxAttachment+1))
	if len(data) > job.MaxAttachment {
		return nil, errLargeAttachment
	}
	return data, errors.Unwrap(err)
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
