package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestExpectNoneGoesByTheResult(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, flag, want string
		status           int
	}{
		{"a TODO b", "--regex=TODO", "TODO\t1\n", 3},
		{"a b", "--regex=TODO", "", 0},
		{"a b", "--min-count=2", "", 0},
		{"a b a", "--min-count=2", "a\t2\n", 3},
		{"a b a", "--top=1", "a\t2\n", 3},
		{"a a", "--stopwords=" + fileOf(t, "a"), "", 0},
		{"a b", "--phrases=" + fileOf(t, "b a"), "b a\t0\n", 0},
		{"a b", "--phrases=" + fileOf(t, "b a\na b"), "a b\t1\nb a\t0\n", 3},
		{"\xff", "--lowercase", "", 1},
	} {
		if got := submit(t, c.text, "--expect-none", c.flag, "-", "-"); got.status != c.status || got.stdout != c.want {
			t.Errorf("%s on %q gives %+v, want status %d and %q", c.flag, c.text, got, c.status, c.want)
		}
	}
}

func TestAJobThatFindsUnexpectedWordsHasSucceeded(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out")
	got := submit(t, "a", "--expect-none", "--json", "-", out)
	got.refused(t, 3, "--expect-none")
	if !strings.Contains(got.stdout, `"state":"succeeded","out"`) || !strings.Contains(got.stdout, `"unexpected_words":true`) {
		t.Errorf("the summary is %s", got.stdout)
	}
	testenv.ReadFiles(t, out).MustBeResult(t, testenv.CountWords("a").Output(1))
}
