package worker

import (
	"testing"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

func TestTasksThatCountAlikeShareTheirRules(t *testing.T) {
	compile := func(stopWords string) *words.Rules {
		list := []byte(stopWords)
		rules, err := sharedRules.compile(job.Counting{StopWords: job.Digest(list)}, words.Settings{StopWords: list})
		if err != nil {
			t.Fatal(err)
		}
		return rules
	}
	first, other, again := compile("a\n"), compile("b\n"), compile("a\n")
	if again != first || other == first {
		t.Errorf("got rules at %p, %p and %p, want the first and the last alike", first, other, again)
	}

	list := []byte("a\n")
	counting := job.Counting{StopWords: job.Digest(list)}
	if older, err := sharedRules.compile(counting, counting.Settings(job.FirstRules, map[string][]byte{counting.StopWords: list})); err != nil || older == first {
		t.Errorf("got %p and %v, want other rules than %p for a job of the first release", older, err, first)
	}
}
