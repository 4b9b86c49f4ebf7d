package worker

import (
	"testing"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

func TestTasksThatCountAlikeShareTheirRules(t *testing.T) {
	compile := func(stopWords string) *words.Rules {
		list := []byte(stopWords)
		rules, err := sharedRules.compile(words.Settings{Counting: job.Counting{StopWords: words.Digest(list)}, Lists: words.Lists{words.Digest(list): list}})
		if err != nil {
			t.Fatal(err)
		}
		return rules
	}
	first, other, again := compile("a\n"), compile("b\n"), compile("a\n")
	if again != first || other == first {
		t.Errorf("got rules at %p, %p and %p, want the first and the last alike", first, other, again)
	}

}
