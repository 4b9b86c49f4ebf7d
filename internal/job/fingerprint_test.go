package job

import (
	"strings"
	"testing"
)

var plainSpec = Spec{Reading: Reading{OnInvalid: FailOnInvalid}, Counting: Counting{Tokenizer: "whitespace"}, Reducers: 1}

// Stored jobs have these values. If one changes, their keys are refused after an upgrade.
func TestFingerprintsNeverChange(t *testing.T) {
	for want, spec := range map[string]Spec{
		"9c9c616eda971538b940596b016954c13414a6aa4d59c06c4a25cb257e678d7a": plainSpec,
		"e5e6ccd6f0fd95807ad58b5d52f6b7e4d45b2513ccc35f0109ffffebda244fd5": {
			Reading:  Reading{OnInvalid: ReplaceInvalid, InputFormat: "jsonl", Encoding: "gbk", Field: "meta.title", SkipBadRecords: true},
			Counting: Counting{Tokenizer: "chinese", Lowercase: true, NGram: 2, Dictionary: "d", StopWords: "s"},
			Writing:  Writing{MinCount: 2, Ranked: true, Top: 3, Format: JSONLines, Compress: ZstdParts},
			Out:      "s3://b/out",
		},
		"2312d286d20be038079863c54f01941a6ae857509197aeb5138ef0b55d28d6c2": {
			Reading: Reading{OnInvalid: FailOnInvalid, Encoding: "utf-8"}, Counting: Counting{Regex: `<(\w+)>`}, Reducers: 7, Out: "/local",
		},
	} {
		spec.ID, spec.Name, spec.Edition, spec.Overwrite, spec.MapTasks = NewID(), "retry", CurrentEdition, true, 9
		if got := Fingerprint(spec, "inputs"); got != want {
			t.Errorf("%+v gives %s, want %s", spec, got, want)
		}
	}
}

func TestDifferencesNameTheFlags(t *testing.T) {
	for want, change := range map[string]func(spec *Spec, inputs *string){
		"--tokenizer":             func(s *Spec, _ *string) { s.Counting.Tokenizer, s.Reading.Encoding = "space", "utf-8" },
		"--input-format --format": func(s *Spec, _ *string) { s.Reading.InputFormat, s.Writing.Format = TextInput, JSONLines },
		"--dictionary --stopwords": func(s *Spec, _ *string) {
			s.Counting.StopWords, s.Counting.Dictionary, s.Counting.DictionaryHasSpaces = "s", "d", true
		},
		"--min-count --sort":          func(s *Spec, _ *string) { s.Writing.MinCount, s.Writing.Ranked = 2, true },
		"--reducers":                  func(s *Spec, _ *string) { s.Reducers = 1 - s.Reducers },
		"OUT":                         func(s *Spec, _ *string) { s.Out = "s3://b/out" },
		"its input files":             func(_ *Spec, inputs *string) { *inputs = "changed" },
		"--lowercase its input files": func(s *Spec, inputs *string) { s.Counting.Lowercase, *inputs = true, "changed" },
	} {
		// The stored job has one reducer, either because it asked for one or because the planner chose that.
		for _, asked := range []int{1, 0} {
			wanted, inputs := plainSpec, "inputs"
			wanted.Reducers = asked
			stored := plainSpec
			stored.Fingerprint = Fingerprint(wanted, inputs)
			change(&wanted, &inputs)
			if got := strings.Join(Differences(stored, wanted, inputs), " "); got != want {
				t.Errorf("with --reducers %d, got %q, want %q", asked, got, want)
			}
		}
	}
}
