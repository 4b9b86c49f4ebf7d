package summary

import (
	"testing"

	"github.com/wordmill/wordmill/internal/job"
)

func TestRecordsAreKnownByWhatWasReadAndNotByTheField(t *testing.T) {
	read := func(documents, records int64) job.Counters {
		return job.Counters{ReadCounters: job.ReadCounters{Documents: documents, Records: records}}
	}
	for name, c := range map[string]struct {
		input      string
		counters   job.Counters
		noun, span string
	}{
		"a folder of WET files":    {"crawl", read(5, 5), "value", "one document"},
		"WET files, not read yet":  {"crawl/*.wet.gz", read(0, 0), "value", "one document"},
		"plain text":               {"books", read(2, 0), "line", "one line"},
		"plain text, not read yet": {"books", read(0, 0), "line", "one line"},
		"both":                     {"all", read(7, 5), "value", "one document in records, and one line in plain text"},
	} {
		status := job.Status{Spec: job.Spec{Inputs: []string{c.input}, Counting: job.Counting{Tokenizer: job.NoTokenizer}}, Counters: c.counters}
		if noun, span := Noun(status), Span(status); noun != c.noun || span != c.span {
			t.Errorf("%s: got a %s within %s", name, noun, span)
		}
	}
}
