package testenv

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/support/spill"
)

// Files is a folder's contents, by slash-separated name.
type Files map[string]string

// ReadFiles reads all that is below a folder.
func ReadFiles(t testing.TB, dir string) Files {
	t.Helper()
	files, folder := Files{}, os.DirFS(dir)
	must(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		// On Windows, nobody may read the file by which a live job locks its OUT.
		if err != nil || entry.IsDir() || entry.Name() == spill.LockName {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		files[name] = string(data)
		return err
	}))
	return files
}

// Write puts the files in a new folder, and returns it.
func (f Files) Write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	f.WriteIn(t, dir)
	return dir
}

// WriteIn puts the files below a folder.
func (f Files) WriteIn(t testing.TB, dir string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

// MustEqual fails the test unless the files are exactly those wanted.
func (f Files) MustEqual(t testing.TB, want Files) {
	t.Helper()
	names, wantNames := slices.Sorted(maps.Keys(f)), slices.Sorted(maps.Keys(want))
	if !slices.Equal(names, wantNames) {
		t.Fatalf("got files %q, want %q", names, wantNames)
	}
	for _, name := range names {
		if f[name] != want[name] {
			t.Fatalf("%s is %d bytes:\n%.300q\nwant %d bytes:\n%.300q", name, len(f[name]), f[name], len(want[name]), want[name])
		}
	}
}

// Prose makes about size bytes of lines, from a vocabulary in which a few words are common.
func Prose(seed uint64, size int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	ranks := rand.NewZipf(random, 1.1, 1, 1<<20)
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "w%x%c", ranks.Uint64()*2654435761>>8, "       \n"[random.IntN(8)])
	}
	return text.String()
}

// Tally counts words in the plainest way, as the referee for the engine.
type Tally map[string]uint64

// CountWords tallies texts by the whitespace tokenizer.
func CountWords(texts ...string) Tally {
	tally := Tally{}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\n\r\f", r) }) {
			tally[word]++
		}
	}
	return tally
}

// Output is what Hadoop would write for the tally.
func (tally Tally) Output(reducers int) Files {
	parts := make([]strings.Builder, reducers)
	for _, word := range slices.Sorted(maps.Keys(tally)) {
		hash := int32(1)
		for _, b := range []byte(word) {
			hash = 31*hash + int32(int8(b))
		}
		fmt.Fprintf(&parts[int(hash&0x7fffffff)%reducers], "%s\t%d\n", word, tally[word])
	}
	files := Files{"_SUCCESS": ""}
	for i := range parts {
		files[fmt.Sprintf("part-r-%05d", i)] = parts[i].String()
	}
	return files
}

// RankedOutput is what --sort count writes for the tally.
func (tally Tally) RankedOutput() Files {
	var part strings.Builder
	for _, word := range slices.SortedFunc(maps.Keys(tally), func(a, b string) int {
		return cmp.Or(cmp.Compare(tally[b], tally[a]), cmp.Compare(a, b))
	}) {
		fmt.Fprintf(&part, "%s\t%d\n", word, tally[word])
	}
	return Files{"part-r-00000": part.String(), "_SUCCESS": ""}
}

// String is the tally as submit prints it.
func (tally Tally) String() string { return tally.Output(1)["part-r-00000"] }

// ManifestName is the file in which a result describes itself.
const ManifestName = ".wordmill.json"

// WithoutManifest returns the other files.
func (f Files) WithoutManifest() Files {
	rest := maps.Clone(f)
	delete(rest, ManifestName)
	return rest
}

// MustBeResult fails the test unless the files are those wanted, with a manifest beside them that describes their parts.
// If nothing is wanted, there must be no manifest either.
func (f Files) MustBeResult(t testing.TB, want Files) {
	t.Helper()
	if _, described := want[ManifestName]; described || len(want) == 0 {
		f.MustEqual(t, want)
		return
	}
	if f.WithoutManifest().MustEqual(t, want); !f.IsDescribed() {
		t.Fatalf("the manifest %q does not describe the files %q", f[ManifestName], slices.Sorted(maps.Keys(want)))
	}
}

// IsDescribed reports whether the files have a manifest that gives the name and the size of all but itself and _SUCCESS.
func (f Files) IsDescribed() bool {
	type part struct {
		Name string
		Size int
	}
	var manifest struct{ Parts []part }
	return json.Unmarshal([]byte(f[ManifestName]), &manifest) == nil && len(manifest.Parts) == len(f)-2 && !slices.ContainsFunc(manifest.Parts, func(p part) bool {
		content, found := f[p.Name]
		return !found || len(content) != p.Size
	})
}
