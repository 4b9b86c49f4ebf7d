package job

import (
	"slices"
	"testing"
)

func pruningSpec() Spec {
	return Spec{
		Edition: CurrentEdition, Reading: Reading{OnInvalid: FailOnInvalid}, Counting: Counting{Tokenizer: Whitespace, NGram: 3},
		Writing: Writing{Ranked: true, Top: 5}, MapTasks: 4, Reducers: 1, Sketch: Sketching{Width: 128, Seed: 7, SumTasks: 2},
	}
}

func TestPruningAddsPhasesButKeepsTheFingerprint(t *testing.T) {
	spec, plain := pruningSpec(), pruningSpec()
	plain.Sketch = Sketching{}
	if !slices.Equal(spec.Phases(), []Phase{Sketch, Sum, Filter, Map, Reduce, Rank}) || plain.FirstPhase() != Map {
		t.Errorf("got the phases %v and %v", spec.Phases(), plain.Phases())
	}
	if Fingerprint(spec, "input") != Fingerprint(plain, "input") {
		t.Error("the sketch changes the fingerprint")
	}
}
