package job

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/reading/charset"
)

// Check says why this release could not count the job exactly as it asks. Every
// setting is checked here and nowhere else: submit calls it before it starts a
// job, and a worker before each task. The messages name submit's flags.
func (s Spec) Check() error {
	return cmp.Or(
		oneOf("the edition of the rules", s.Rules, FirstRules, CurrentRules),
		oneOf("the lane", s.Lane, "", SmallLane, BulkLane),
		s.checkMergeTasks(),
		s.checkSketch(),
		s.Reading.Check(),
		s.Counting.Check(),
		s.Writing.Check(),
		s.checkCombinations(),
		s.checkDocuments(),
	)
}

// checkCombinations refuses settings that are each known, but mean nothing together.
// A later release may give them a meaning, which this one would silently ignore.
func (s Spec) checkCombinations() error {
	switch r, c := s.Reading, s.Counting; {
	case r.Field != "" && r.Format != FormatByName && !r.Format.HasRecords():
		return fmt.Errorf("--input-format %s has no fields: remove either that flag or --field", r.Format)
	case r.SkipBadRecords && (r.Field == "" || r.Format == ParquetInput || r.Format == WETInput):
		return errors.New("--skip-bad-records applies only to JSON Lines, JSON, CSV and TSV that are read with --field")
	case r.Encoding != "" && r.Encoding != charset.UTF8.Name && (r.Format == ParquetInput || r.Format == WETInput):
		return fmt.Errorf("the text of --input-format %s is always UTF-8: remove --encoding", r.Format)
	case r.Format == CountsInput && (c.Tokenizer != words.Whitespace || c.NGram > 1):
		return errors.New("--input-format counts holds words, not text: it takes --lowercase, --stopwords and --min-length, but not --tokenizer, --regex, --ngram or --mapper")
	case s.Writing.Top > 0 && !s.Writing.Ranked:
		return errors.New("--top sorts by count, so it cannot be used with --sort word")
	case s.Reducers < 0 || s.Reducers > MaxReducers:
		return fmt.Errorf("--reducers must be from 1 to %d, or auto", MaxReducers)
	}
	return nil
}

var digestPattern = regexp.MustCompile(`^([0-9a-f]{64})?$`)

// CheckKnown fails with ErrNewerFormat unless this release understands all of a
// stored job. Since submit checked the job before storing it, whatever looks
// wrong here must be something that a later release allows.
func (s Status) CheckKnown() error {
	err := s.Spec.Check()
	// A digest becomes part of a location in scratch, so it must be nothing else.
	if c := s.Spec.Counting; !digestPattern.MatchString(c.Dictionary) || !digestPattern.MatchString(c.StopWords) || !digestPattern.MatchString(c.Phrases) {
		err = errors.New("a list of words is not named by its SHA-256 digest")
	}
	if !s.State.known() {
		err = fmt.Errorf("the state %.40q is unknown", s.State)
	}
	if err != nil {
		return fmt.Errorf("job %s was %w (%w)", s.Spec.ID, ErrNewerFormat, err)
	}
	return nil
}

func (s Spec) checkMergeTasks() error {
	if s.MergeTasks < 0 || s.MergeTasks > s.MapTasks {
		return fmt.Errorf("%d merge tasks cannot share the runs of %d map tasks", s.MergeTasks, s.MapTasks)
	}
	return nil
}

func oneOf[T comparable](setting string, value T, known ...T) error {
	if slices.Contains(known, value) {
		return nil
	}
	return fmt.Errorf("%s %.40q is unknown", setting, fmt.Sprint(value))
}
