package printable

import "testing"

func TestOnlyWhatWouldMisleadIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		"می\u200cخواهم":           "می\u200cخواهم",
		"👩\u200d🔬":                "👩\u200d🔬",
		"\u200c":                  `\u200c`,
		"a\u202eb\u2067c\u200fd":  `a\u202eb\u2067c\u200fd`,
		"a\u200bb\x1b\xff\n":      `a\u200bb\x1b\xff\n`,
		"failed:\n    line\n one": "failed:\n    line\\n one",
	} {
		if got := Message(text); got != want {
			t.Errorf("%+q is shown as %+q, want %+q", text, got, want)
		}
	}
}
