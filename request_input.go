package wordmill

import (
	"cmp"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/planner"
)

func (j Job) setInputs(r *client.Request) error {
	inputs := slices.Clone(j.Inputs)
	switch named := slices.Contains(inputs, planner.StandardInput); {
	case named && j.Reader == nil:
		return setup.Invalidf(`the input "-" stands for Job.Reader, which is nil`)
	case !named && j.Reader != nil:
		inputs = append(inputs, planner.StandardInput)
	case len(inputs) == 0:
		return setup.Invalidf("there is nothing to count: set Job.Inputs or Job.Reader")
	}
	for _, input := range inputs {
		if _, err := parseLocation(input); err != nil {
			return err
		}
	}
	filter := planner.Filter{Include: j.Include, Exclude: j.Exclude}
	if err := filter.Validate(); err != nil {
		return invalid(err)
	}
	r.Selection = planner.Selection{Inputs: inputs, Stdin: j.Reader, Hidden: j.Hidden, Filter: filter}
	return nil
}

func (j Job) setReading(r *client.Request) error {
	r.Reading = job.Reading{OnInvalid: job.OnInvalid(cmp.Or(j.OnInvalid, FailOnInvalid)), SkipBadRecords: j.SkipBadRecords}
	if j.InputFormat != AutoInput {
		r.Reading.Format = job.InputFormat(j.InputFormat)
	}
	if slices.Contains(j.Fields, "") {
		return setup.Invalidf("--field is empty")
	}
	if slices.ContainsFunc(j.Fields, func(field string) bool { return len(field) > maxLabel }) {
		return setup.Invalidf("--field must not be longer than %d bytes", maxLabel)
	}
	if len(j.Fields) > 0 {
		r.Reading.Field, r.Reading.MoreFields = j.Fields[0], slices.Clone(j.Fields[1:])
	}
	encoding, err := charset.ByLabel(j.Encoding)
	if err != nil {
		return setup.Invalidf("--encoding: %w", err)
	}
	// An explicit utf-8 is stored too, because it turns off the check for UTF-16.
	if j.Encoding != "" {
		r.Reading.Encoding = encoding.Name
	}
	return nil
}
