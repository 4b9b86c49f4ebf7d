// Package settings says which jobs this release can run. Every value and every combination of settings is
// checked here: by submit before it starts a job, and by a worker before each task. The messages name submit's flags.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/mapper"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/counting/words/regex"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/reading/where"
	"github.com/wordmill/wordmill/internal/result"
)

// maxLabel bounds the settings that are free text, since every task reads them with the job's status.
const maxLabel = 1024

// CheckNew says why a job cannot be submitted. Its Out is still the user's, and is empty for standard output.
func CheckNew(s job.Spec) error {
	_, badPattern := pathfilter.New("", s.Filter)
	return cmp.Or(badPattern, checkCounts(s), checkLabels(s), checkPlace(s))
}

// checkCounts checks all that decides the result.
func checkCounts(s job.Spec) error {
	return cmp.Or(checkChoices(s), checkReading(s.Reading), checkConditions(s.Reading), checkWords(s.Counting), checkModel(s.Counting), checkAudit(s), checkSequences(s.Counting), checkDocuments(s), checkWriting(s))
}

func checkReading(r job.Reading) error {
	if _, err := charset.ByLabel(r.Encoding); err != nil {
		return fmt.Errorf("--encoding: %w", err)
	}
	fields := r.FieldList()
	for i, field := range r.MoreFields {
		if r.Field == "" || field == "" {
			return errors.New("--field is empty")
		} else if slices.Contains(fields[:i+1], field) {
			return fmt.Errorf("--field %.60q is given twice, which would count its words twice", field)
		}
	}
	switch f := format.Named(r.InputFormat); {
	case len(fields) > job.MaxFields:
		return fmt.Errorf("--field may be given %d times at most", job.MaxFields)
	case f != nil && r.Field != "" && !f.HasRecords:
		return fmt.Errorf("--input-format %s has no fields: remove either that flag or --field", f.Name)
	case r.Records != "" && f != nil && !f.HasLists:
		return fmt.Errorf("--records applies only to JSON, and not to --input-format %s", f.Name)
	case r.AllowMissingField && r.Field == "":
		return errors.New("--allow-missing-field needs --field")
	case r.SkipBadRecords && (r.Field == "" || f != nil && !f.CanSkip):
		return fmt.Errorf("--skip-bad-records applies only to files that are read with --field as %s", orList(formatNames(func(f *format.Format) bool { return f.CanSkip })))
	case f != nil && f.AlwaysUTF8 && r.Encoding != "" && r.Encoding != charset.UTF8.Name:
		return fmt.Errorf("the text of --input-format %s is always UTF-8: remove --encoding", f.Name)
	}
	return nil
}

func checkConditions(r job.Reading) error {
	switch {
	case len(r.Where) > job.MaxConditions:
		return fmt.Errorf("--where may be given %d times at most", job.MaxConditions)
	case len(r.Where) > 0 && r.InputFormat == job.CountsInput:
		return errors.New("--input-format counts holds totals, not records, so it cannot be used with --where")
	}
	for _, condition := range r.Where {
		if err := where.Check(condition); err != nil {
			return err
		}
	}
	return nil
}

func checkWords(c job.Counting) error {
	switch {
	case c.Tokenizer != "" && (c.Regex != "" || c.Mapper != ""), c.Regex != "" && c.Mapper != "":
		return errors.New("--tokenizer, --regex and --mapper each say what a word is: choose one")
	case c.Dictionary != "" && c.Tokenizer != job.Chinese:
		return errors.New("--dictionary needs --tokenizer chinese")
	case c.Mapper == "" && c.MapperTimeout != 0:
		return errors.New("--mapper-timeout needs --mapper")
	case c.Mapper != "" && c.MapperTimeout <= 0:
		return errors.New("--mapper-timeout must be positive")
	case c.Regex != "":
		if err := regex.Check(c.Regex); err != nil {
			return fmt.Errorf("--regex: %w", err)
		}
	}
	return nil
}

// checkSequences checks the settings for n-grams and phrases.
func checkSequences(c job.Counting) error {
	flag := "--ngram"
	if c.Phrases != "" {
		flag = "--phrases"
	}
	switch {
	case c.NGram < 0 || c.NGram > words.MaxNGram:
		return fmt.Errorf("--ngram must be from 1 to %d", words.MaxNGram)
	case c.ShortestNGram < 0 || c.ShortestNGram != 0 && c.ShortestNGram >= c.NGram:
		return errors.New("--ngram takes the shorter length first, as in 1-3")
	case c.NGram <= 1 && c.Phrases == "":
	case c.NGram > 1 && c.Phrases != "":
		return errors.New("--phrases and --ngram each say which sequences of words are counted: choose one")
	case c.Mapper != "":
		return fmt.Errorf("%s needs the words of a line in order, which a mapper's output does not give: let the mapper print the sequences", flag)
	case c.Tokenizer == job.JavaSplit:
		return fmt.Errorf("%s cannot join the empty words of java-split: choose --tokenizer space, which finds the same words without the empty ones", flag)
	case c.NGram > 1 && c.Tokenizer == job.NoTokenizer:
		return errors.New("--ngram joins words, but --tokenizer none does not cut the text into words: choose another tokenizer")
	case c.Phrases != "" && (c.StopWords != "" || c.MinLength > 0):
		return errors.New("--phrases cannot be used with --stopwords or --min-length, because a phrase that has such a word would never be found")
	}
	return nil
}

// checkDocuments checks the settings that need to know where a word came from.
func checkDocuments(s job.Spec) error {
	r, c := s.Reading, s.Counting
	sums := r.InputFormat == job.CountsInput
	switch byField, needsText := r.By != "", c.ByFile || c.CountDocuments || c.Span != ""; {
	case byField && c.ByFile:
		return errors.New("--by and --by-file each say what a group is: choose one")
	case sums && (c.Tokenizer != job.Whitespace || c.NGram > 1):
		return errors.New("--input-format counts holds words, not text: it takes --lowercase, --stopwords and --min-length, but not --tokenizer, --regex, --ngram or --mapper")
	case c.Mapper != "" && (byField || needsText):
		return errors.New("--mapper cannot be used with --by, --by-file, --count documents or --span, because a mapper's output does not say which lines it came from")
	case sums && (needsText || c.Phrases != ""):
		return errors.New("--input-format counts holds totals, not documents, so it cannot be used with --by-file, --count documents, --phrases or --span; " +
			"to sum results that have groups, give --by " + result.GroupField)
	case sums && byField && r.By != result.GroupField:
		return errors.New("with --input-format counts, the only field to count by is the earlier result's own: give --by " + result.GroupField)
	}
	return nil
}

func checkWriting(s job.Spec) error {
	switch w := s.Writing; {
	case w.Compress == job.SnappyParts && w.Format != job.ParquetRows:
		return errors.New("--compress snappy needs --format parquet: for lines of text, choose gzip or zstd")
	case w.Top > 0 && !w.Ranked:
		return errors.New("--top sorts by count, so it cannot be used with --sort word")
	case s.Reducers < 0 || s.Reducers > job.MaxReducers:
		return fmt.Errorf("--reducers must be from 1 to %d, or auto", job.MaxReducers)
	}
	return nil
}

func checkLabels(s job.Spec) error {
	var conditions []string
	for _, condition := range s.Reading.Where {
		conditions = append(conditions, where.Spell(condition))
	}
	isLong := func(label string) bool { return len(label) > maxLabel }
	for flag, labels := range map[string][]string{"--name": {s.Name}, "--key": {s.Key}, "--by": {s.Reading.By}, "--records": {s.Reading.Records}, "--field": s.Reading.FieldList(), "--id": {s.Reading.ID}, "--where": conditions} {
		if slices.ContainsFunc(labels, isLong) {
			return fmt.Errorf("%s must not be longer than %d bytes", flag, maxLabel)
		}
	}
	return nil
}

// checkPlace checks the settings that depend on where the job runs, and where its result goes.
func checkPlace(s job.Spec) (err error) {
	switch program := s.Counting.Mapper; {
	case s.Out == "" && s.Writing.Format == job.ParquetRows && s.Parts() != 1:
		return errors.New("several Parquet files cannot be joined on standard output: leave out --reducers, or give a folder as OUT")
	case s.Key != "" && program != "":
		return errors.New("--key cannot be used with --mapper, because a changed mapper would go unnoticed and give stale counts; without --key, a retry runs the job again")
	case s.Key != "" && s.Embedded:
		return errors.New("--key needs --nats, because keys are stored in NATS")
	case program == "":
	case s.Embedded:
		_, err = mapper.OfCommand(program)
	case !mapper.IsPlainName(program):
		return fmt.Errorf("with --nats, --mapper takes the plain name of a program in the workers' --mapper-dir, but %q is not a plain file name", program)
	}
	return err
}
