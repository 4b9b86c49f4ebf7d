package mapper

import (
	"slices"
	"strings"
	"testing"
)

func TestACommandIsSplitWithoutAShell(t *testing.T) {
	for command, want := range map[string][]string{
		` python3  -u mapper.py `:       {"python3", "-u", "mapper.py"},
		`tr ' ' '\n'`:                   {"tr", " ", `\n`},
		`"C:\My Tools\m.exe" --sep="" `: {`C:\My Tools\m.exe`, "--sep="},
		`awk '{print $1 "'"'s"'"}' ''`:  {"awk", `{print $1 "'s"}`, ""},
		`m $HOME * '|' a|b 词`:           {"m", "$HOME", "*", "|", "a|b", "词"},
	} {
		if got, err := splitCommand(command); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v; want %q", command, got, err, want)
		}
	}
	for command, phrase := range map[string]string{`m it's`: "not closed", `m | sort`: "no shell", `m 2>&1`: "no shell", ` `: "no program", `'' a`: "no program"} {
		if _, err := splitCommand(command); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s gives %v, want %q", command, err, phrase)
		}
	}
}
