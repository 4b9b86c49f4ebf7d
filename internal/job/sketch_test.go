package job

import (
	"slices"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/words"
)

func pruningSpec() Spec {
	return Spec{
		Rules: CurrentRules, Reading: Reading{OnInvalid: FailOnInvalid}, Counting: Counting{Tokenizer: words.Whitespace, NGram: 3},
		Writing: Writing{Ranked: true, Top: 5}, MapTasks: 4, Reducers: 1, Sketch: Sketching{Width: 128, Seed: 7, SumTasks: 2},
	}
}

func TestPruningAddsPhasesButKeepsTheFingerprint(t *testing.T) {
	spec, plain := pruningSpec(), pruningSpec()
	plain.Sketch = Sketching{}
	if err := spec.Check(); err != nil || !slices.Equal(spec.Phases(), []Phase{Sketch, Sum, Filter, Map, Reduce, Rank}) || plain.FirstPhase() != Map {
		t.Errorf("got %v, and the phases %v and %v", err, spec.Phases(), plain.Phases())
	}
	if Fingerprint(spec, "input") != Fingerprint(plain, "input") {
		t.Error("the sketch changes the fingerprint")
	}
}

func TestASketchIsRefusedWhereItWouldBeWrong(t *testing.T) {
	for name, change := range map[string]func(*Spec){
		"the first rules":   func(s *Spec) { s.Rules = FirstRules },
		"single words":      func(s *Spec) { s.Counting.NGram = 0 },
		"documents":         func(s *Spec) { s.Counting.Documents = true },
		"groups":            func(s *Spec) { s.Counting.ByFile = true },
		"the whole ranking": func(s *Spec) { s.Writing.Top = 0 },
		"an odd width":      func(s *Spec) { s.Sketch.Width = 100 },
		"too many sums":     func(s *Spec) { s.Sketch.SumTasks = 5 },
	} {
		spec := pruningSpec()
		if change(&spec); spec.Check() == nil {
			t.Errorf("a sketch is allowed with %s", name)
		}
	}
}
