package settings

import (
	"errors"
	"reflect"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
)

// Reflection finds the settings, so that one that is added without a check fails here.
func TestAnUnknownValueOfAnySettingIsLeftToANewerRelease(t *testing.T) {
	known := job.Status{Spec: plainSpec, State: job.Running}
	if err := CheckKnown(known); err != nil {
		t.Fatal(err)
	}
	for _, group := range []string{"Reading", "Counting", "Writing"} {
		for _, field := range reflect.VisibleFields(reflect.ValueOf(plainSpec).FieldByName(group).Type()) {
			// A plain string or a location is free text, such as the name of a field. Any other type has a list of values.
			if field.Type.Kind() != reflect.String || field.Type == reflect.TypeFor[string]() || field.Type == reflect.TypeFor[job.Location]() {
				continue
			}
			status := known
			reflect.ValueOf(&status.Spec).Elem().FieldByName(group).FieldByIndex(field.Index).SetString("from-the-future")
			if err := CheckKnown(status); !errors.Is(err, job.ErrNewerFormat) {
				t.Errorf("%s.%s gave %v", group, field.Name, err)
			}
		}
	}
	for name, change := range map[string]func(*job.Spec){
		"a top without a ranking": func(s *job.Spec) { s.Writing.Top = 3 },
		"n-grams of counts":       func(s *job.Spec) { s.Reading.InputFormat, s.Counting.NGram = job.CountsInput, 2 },
		"more reducers":           func(s *job.Spec) { s.Reducers = job.MaxReducers + 1 },
		"later rules":             func(s *job.Spec) { s.Edition = job.CurrentEdition + 1 },
	} {
		status := known
		change(&status.Spec)
		if err := CheckKnown(status); !errors.Is(err, job.ErrNewerFormat) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestASketchIsRefusedWhereItWouldBeWrong(t *testing.T) {
	pruning := plainSpec
	pruning.Counting.NGram, pruning.Writing, pruning.Sketch = 3, job.Writing{Ranked: true, Top: 5}, job.Sketching{Width: 128, Seed: 7, SumTasks: 2}
	if err := CheckKnown(job.Status{Spec: pruning, State: job.Running}); err != nil {
		t.Fatal(err)
	}
	for name, change := range map[string]func(*job.Spec){
		"single words":      func(s *job.Spec) { s.Counting.NGram = 0 },
		"whole texts' top":  func(s *job.Spec) { s.Counting.NGram, s.Counting.Tokenizer = 0, job.NoTokenizer },
		"groups":            func(s *job.Spec) { s.Counting.ByFile = true },
		"the whole ranking": func(s *job.Spec) { s.Writing.Top = 0 },
		"an odd width":      func(s *job.Spec) { s.Sketch.Width = 100 },
		"too many sums":     func(s *job.Spec) { s.Sketch.SumTasks = 5 },
	} {
		spec := pruning
		if change(&spec); CheckKnown(job.Status{Spec: spec, State: job.Running}) == nil {
			t.Errorf("a sketch is allowed with %s", name)
		}
	}
}

func TestAJobThatALaterEditionHasAdoptedIsLeftToIt(t *testing.T) {
	if err := CheckKnown(job.Status{Spec: plainSpec, State: job.Running, AdoptedBy: job.CurrentEdition + 1}); !errors.Is(err, job.ErrNewerFormat) {
		t.Errorf("got %v", err)
	}
}

var plainSpec = job.Spec{
	Edition: job.CurrentEdition, Reading: job.Reading{OnInvalid: job.FailOnInvalid}, Counting: job.Counting{Tokenizer: job.Whitespace}, MapTasks: 4, Reducers: 1,
}
