package pathfilter

import (
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
)

func TestOnlyDotNamesAndBookkeepingAreHidden(t *testing.T) {
	t.Parallel()
	for want, names := range map[bool]string{
		true:  ".git _SUCCESS _temporary _delta_log _started_42 _committed_42 _tmp.-ext-10000 __MACOSX __pycache__ Thumbs.db Desktop.ini",
		false: "_posts __init__.py _index.md _ _tmp _tmp.py _started_here.md _SUCCESS.md _metadata.py thumbs",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsHidden(name) != want {
				t.Errorf("IsHidden(%q) is not %v", name, want)
			}
		}
	}
}

func TestWhichPathsAreRead(t *testing.T) {
	t.Parallel()
	const paths = "a.txt b.md .c.txt d/e.txt d/f/g.md d/.git/h.txt _logs/i.txt"
	for _, c := range []struct {
		glob   string
		filter job.PathFilter
		want   string
	}{
		{"", job.PathFilter{}, "a.txt b.md d/e.txt d/f/g.md"},
		{"", job.PathFilter{Hidden: true}, paths},
		{"*.txt", job.PathFilter{}, "a.txt"},
		{".*", job.PathFilter{}, ".c.txt"},
		{"**/*.md", job.PathFilter{}, "b.md d/f/g.md"},
		{"{a,b}.*", job.PathFilter{Exclude: []string{"*.md"}}, "a.txt"},
		{"d", job.PathFilter{}, "d/e.txt d/f/g.md"},
		{"", job.PathFilter{Include: []string{"*.txt"}}, "a.txt d/e.txt"},
		{"", job.PathFilter{Include: []string{"d/*.txt", "f"}}, "d/e.txt d/f/g.md"},
		{"", job.PathFilter{Include: []string{"d"}, Exclude: []string{"f/"}}, "d/e.txt"},
	} {
		s, err := New(c.glob, c.filter)
		read := slices.DeleteFunc(strings.Fields(paths), func(path string) bool { return !s.Reads(path) })
		if got := strings.Join(read, " "); err != nil || got != c.want {
			t.Errorf("%q with %+v reads %q (%v), want %q", c.glob, c.filter, got, err, c.want)
		}
	}
}

func TestAFilterGoesOnInsideAnArchive(t *testing.T) {
	t.Parallel()
	s, err := New("", job.PathFilter{Include: []string{".cache/a.zip/docs/*"}})
	if err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]bool{"docs": true, "code": false} {
		state, _ := s.Advance(s.StartBelow(".cache/a.zip"), folder)
		if state, ok := s.Advance(state, "b.txt"); ok && s.Selects(state) != want || !ok && want {
			t.Errorf("a member in %s is not read as it should be", folder)
		}
	}
}

func TestABadPatternNamesItsFlag(t *testing.T) {
	t.Parallel()
	for flag, filter := range map[string]job.PathFilter{"--include": {Include: []string{"["}}, "--exclude": {Exclude: []string{"a", "{b"}}} {
		if _, err := New("", filter); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("got %v, want an error about %s", err, flag)
		}
	}
}
