package input

import (
	"context"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// JSONSurvey tells a dataset of .json files from text that has some JSON among it.
// One name cannot tell, because both a C4 shard and a package.json end in .json.
type JSONSurvey struct {
	// sample is the .json file whose fields are shown: the first compressed one, or else the first.
	sample     *job.File
	compressed bool
	// hasDescriptions says that there is a README or a LICENSE, and hasOthers that there is any other file.
	hasDescriptions, hasOthers bool
}

// Add adds a file that is not empty.
func (s *JSONSurvey) Add(file job.File, k Kind) {
	switch {
	case s.hasOthers:
	case k.Suffix == ".json":
		if compressed := k.Compression != ""; s.sample == nil || compressed && !s.compressed {
			s.sample, s.compressed = new(file), compressed
		}
	case IsNamedAsDescription(file.Location):
		s.hasDescriptions = true
	default:
		s.hasOthers = true
	}
}

// Dataset returns one of the files if they are a dataset: all JSON, or compressed JSON with its descriptions.
func (s *JSONSurvey) Dataset() *job.File {
	if s.hasOthers || s.hasDescriptions && !s.compressed {
		return nil
	}
	return s.sample
}

// RefuseWithoutField says that a file of records needs --field, and lists the fields to choose from.
func RefuseWithoutField(ctx context.Context, files store.Store, file job.File, reading job.Reading) error {
	return refuseWithoutField(ctx, wholeFile(ctx, files, file), reading)
}

func refuseWithoutField(ctx context.Context, file source, reading job.Reading) error {
	choices, otherwise := "", ""
	if KindOf(file.Location, reading).Format != job.ParquetInput {
		otherwise = ". With --input-format text, every file is counted as plain text, including the field names and punctuation of JSON"
	}
	if file.Size > 0 {
		switch fields, err := listFields(ctx, file, reading); {
		case fields != "":
			choices = fmt.Sprintf(" (it has %s)", fields)
		case err != nil:
			return err
		}
	}
	return fmt.Errorf("%s holds records: name the field to count with --field%s%s", file.Location, choices, otherwise)
}
