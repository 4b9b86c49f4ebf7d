//go:build unix

package planner

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestALinkDoesNotHideItsTargetFromAFilter(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"in/v1/a.txt": "1", "in/v2/a.txt": "2"}.Write(t)
	must(t, os.Symlink("v2", dir+"/in/current"))
	for _, c := range []struct{ include, exclude, want string }{
		{include: "v*/*.txt", want: "in/v1/a.txt in/v2/a.txt"},
		{include: "v2", want: "in/v2/a.txt"},
		{include: "current", want: "in/current/a.txt"},
		{exclude: "current/*.txt", want: "in/v1/a.txt in/v2/a.txt"},
		{want: "in/current/a.txt in/v1/a.txt"},
	} {
		chosen := selection{Inputs: []string{"in"}, Include: strings.Fields(c.include), Exclude: strings.Fields(c.exclude)}
		if got, _, err := listNames(t, dir, chosen, job.Reading{}); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

// tree maps each folder to its entries, and each entry to the real path of the file or folder that it leads to.
type tree map[string]map[string]string

func drawTree(r *rapid.T, root string) tree {
	folders, all, made := []string{root}, []string{root}, tree{root: {}}
	for range rapid.IntRange(1, 12).Draw(r, "entries") {
		parent := rapid.SampledFrom(folders).Draw(r, "parent")
		name := rapid.SampledFrom([]string{"a", "b", "c", "x.txt", "_p", ".h"}).Draw(r, "name")
		if made[parent][name] != "" {
			continue
		}
		at := parent + "/" + name
		made[parent][name] = at
		var err error
		switch rapid.SampledFrom([]string{"link", "file", "folder"}).Draw(r, "kind") {
		case "link":
			made[parent][name] = rapid.SampledFrom(all).Draw(r, "target")
			err = os.Symlink(made[parent][name], at)
		case "file":
			all, err = append(all, at), os.WriteFile(at, []byte("w"), 0o666)
		default:
			folders, all, made[at], err = append(folders, at), append(all, at), map[string]string{}, os.Mkdir(at, 0o777)
		}
		if err != nil {
			r.Fatal(err)
		}
	}
	return made
}

// eachPath visits every path of up to depth names from a folder to a file.
func (tr tree) eachPath(folder, prefix string, depth int, visit func(path, file string)) {
	for name, target := range tr[folder] {
		if tr[target] == nil {
			visit(prefix+name, target)
		} else if depth > 1 {
			tr.eachPath(target, prefix+name+"/", depth-1, visit)
		}
	}
}

// passes applies the manual's rules to one whole path, with none of the planner's code.
func passes(name, pattern string, s selection) bool {
	matches := func(pattern string, anchored bool) bool {
		for rest := name; rest != "."; rest = path.Dir(rest) {
			if anchored && doublestar.MatchUnvalidated(pattern, rest) || !anchored && doublestar.MatchUnvalidated(pattern, path.Base(rest)) {
				return true
			}
		}
		return false
	}
	filters := func(p string) bool { return matches(strings.TrimPrefix(p, "./"), strings.Contains(p, "/")) }
	return (s.Hidden || !strings.Contains("/"+name, "/.")) && (pattern == "" || matches(pattern, true)) &&
		!slices.ContainsFunc(s.Exclude, filters) && (len(s.Include) == 0 || slices.ContainsFunc(s.Include, filters))
}

func TestAFileIsListedOnceIfAnyPathToItPasses(t *testing.T) {
	t.Parallel()
	patterns := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "b", "*.txt", "[bc]", "./a", "./c", "a/*", "b/*.txt", "*/b", "*/*/*", "**/a/b", "c/**", "{a/b,c}/*", "[^/]/x.txt",
	}), 0, 2)
	rapid.Check(t, func(r *rapid.T) {
		root, err := filepath.EvalSymlinks(t.TempDir())
		must(t, err)
		tr := drawTree(r, root)
		pattern := rapid.SampledFrom([]string{"", "", "*/*", "**/*.txt", "[ab]/**/c"}).Draw(r, "glob")
		chosen := selection{
			Inputs: []string{pattern}, Hidden: rapid.Bool().Draw(r, "hidden"),
			Include: patterns.Draw(r, "include"), Exclude: patterns.Draw(r, "exclude"),
		}
		want := map[string]bool{}
		// Loops make the paths endless, so only the short ones are tried. Each longer one that the planner finds is checked below.
		tr.eachPath(root, "", 6, func(name, file string) {
			if !want[file] && passes(name, pattern, chosen) {
				want[file] = true
			}
		})

		names, _, err := listNames(t, root, chosen, job.Reading{})
		if err != nil && !strings.Contains(err.Error(), "matches no files") {
			r.Fatal(err)
		}
		got := map[string]bool{}
		for name := range strings.FieldsSeq(names) {
			file, err := filepath.EvalSymlinks(root + "/" + name)
			if err != nil || got[file] || !passes(name, pattern, chosen) {
				r.Fatalf("%s is listed twice or does not pass (%v), among %s", name, err, names)
			}
			got[file] = true
			delete(want, file)
		}
		if len(want) > 0 {
			r.Fatalf("%q is missing from %q", slices.Sorted(maps.Keys(want)), names)
		}
	})
}
