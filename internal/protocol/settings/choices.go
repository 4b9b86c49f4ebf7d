package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/result"
)

// choices has the values of each flag that takes one of a list.
var choices = map[string][]string{
	"input-format": formatNames(func(*format.Format) bool { return true }),
	"on-invalid":   {string(job.FailOnInvalid), string(job.ReplaceInvalid)},
	"tokenizer":    tokenizerNames(),
	"span":         {string(job.Line), string(job.Paragraph), string(job.Document)},
	"format":       result.FormatNames(),
	"compress":     result.CodecNames(),
}

func formatNames(chosen func(*format.Format) bool) (names []string) {
	for _, f := range format.Formats {
		if chosen(f) {
			names = append(names, string(f.Name))
		}
	}
	return names
}

func tokenizerNames() (names []string) {
	for _, t := range words.Tokenizers {
		names = append(names, string(t.Name))
	}
	return names
}

// Choices lists the values of each flag that takes one of a list, as in "a, b or c". The keys are the flags' names, with _ for -.
func Choices() map[string]string {
	lists := map[string]string{}
	for flag, values := range choices {
		lists[strings.ReplaceAll(flag, "-", "_")] = orList(values)
	}
	return lists
}

func orList(values []string) string { return english.WordSeries(values, "or") }

func checkChoices(s job.Spec) error {
	c := s.Counting
	return cmp.Or(
		oneOf("input-format", s.Reading.InputFormat, true),
		oneOf("on-invalid", s.Reading.OnInvalid, false),
		oneOf("tokenizer", c.Tokenizer, c.Regex != "" || c.Mapper != ""),
		oneOf("span", c.Span, true),
		oneOf("format", s.Writing.Format, true),
		oneOf("compress", s.Writing.Compress, true),
	)
}

func oneOf[Value ~string](flag string, value Value, mayBeEmpty bool) error {
	if value == "" && mayBeEmpty || slices.Contains(choices[flag], string(value)) {
		return nil
	}
	return fmt.Errorf("--%s %.40q is unknown: choose %s", flag, value, orList(choices[flag]))
}
