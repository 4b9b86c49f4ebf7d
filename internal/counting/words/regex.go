package words

import (
	"github.com/wordmill/wordmill/internal/counting/words/regex"
	"github.com/wordmill/wordmill/internal/job"
)

// regexScanner makes words of the matches that are not empty.
type regexScanner struct {
	matcher *regex.Matcher
	matches batcher
}

func newRegexScanner(expression *regex.Regex, span job.Span, sink Sink) Scanner {
	s := &regexScanner{matches: batcher{sink: sink}}
	// An empty batch lets the sink stop a long search that finds nothing to count.
	s.matcher = expression.NewMatcher(func() error { return sink(Batch{Text: s.matches.batch.Text}) })
	return newWholeScanner(span, s.search)
}

func (s *regexScanner) search(texts Batch) error {
	s.matches.start(texts.Text)
	for _, pos := range texts.Positions {
		err := s.matcher.Find(texts.Text[pos.Start:pos.End], func(start, end int) error {
			return s.matches.add(Position{pos.Start + uint32(start), pos.Start + uint32(end)})
		})
		if err != nil {
			return err
		}
	}
	return s.matches.flush()
}
