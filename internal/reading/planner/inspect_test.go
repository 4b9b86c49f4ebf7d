package planner

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func filesOf(t *testing.T, listing *Listing) map[string]job.File {
	t.Helper()
	files := map[string]job.File{}
	for file, err := range listing.all() {
		must(t, err)
		files[filepath.Base(string(file.Location))] = file.File
	}
	return files
}

func TestOnlyLargeFilesAreOpenedToLearnTheirCompression(t *testing.T) {
	t.Parallel()
	text := testenv.Prose(1, 1<<20)
	member := gzipped(t, text)
	members := minInspected/len(member) + 1
	dir := testenv.Files{"large": strings.Repeat(member, members), "small": gzipped(t, "red")}.Write(t)
	_, listing, err := listNames(t, dir, selection{Inputs: []string{"."}}, job.Reading{})
	must(t, err)
	files, want := filesOf(t, listing), int64(members*len(text))
	if large := files["large"]; large.Compression != ".gz" || large.TextSize < want*3/4 || large.TextSize > want*5/4 || files["small"].Compression != "" {
		t.Errorf("got %+v, want a text size near %d", files, want)
	}
	if got := listing.TextBytes(); got != 4*files["large"].Size+files["small"].Size {
		t.Errorf("the listing has %d bytes of text", got)
	}
}

func TestLargeJSONArraysAreSharedAmongCoresWhole(t *testing.T) {
	t.Parallel()
	const record = `{"text":"red fox"}`
	array := "[" + strings.Repeat(record+",", minInspected/len(record)) + record + "]"
	dir := testenv.Files{"a.json": array, "b.json": array, "c.json": array, "d.json": array}.Write(t)
	_, listing, err := listNames(t, dir, selection{Inputs: []string{"."}}, job.Reading{Field: "text"})
	must(t, err)
	for split, err := range listing.Splits(Layout{}) {
		must(t, err)
		if len(split) != 2 || !split[0].Whole() || !split[1].Whole() {
			t.Errorf("a split has %+v, want two whole files", split)
		}
	}
}

func TestTheNewestFilesMayGrow(t *testing.T) {
	t.Parallel()
	contents := testenv.Files{"z.log": "red"}
	for i := range 4 * mostPinned {
		contents[fmt.Sprint(i)] = "x"
	}
	dir := contents.Write(t)
	path := filepath.Join(dir, "z.log")
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
	_, listing, err := listNames(t, dir, selection{Inputs: []string{"."}}, job.Reading{})
	must(t, err)
	must(t, os.WriteFile(path, []byte("red fox"), 0o600))

	log := filesOf(t, listing)["z.log"]
	reader, err := store.Folders{}.Open(t.Context(), log.Location, log.Version, 0, log.Size)
	must(t, err)
	defer reader.Close()
	if got, err := io.ReadAll(reader); err != nil || string(got) != "red" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestTheFingerprintHasTheFiltersOnlyForArchives(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"a.txt": "a", "b.zip": "b"}.Write(t)
	fingerprint := func(input string, chosen selection) string {
		chosen.Inputs = []string{input}
		_, listing, err := listNames(t, dir, chosen, job.Reading{})
		must(t, err)
		digest, err := listing.Fingerprint(t.Context(), store.Folders{}, func(job.File) string { return "" })
		must(t, err)
		return digest
	}
	for _, changed := range []selection{{Hidden: true}, {Include: []string{"a"}}, {Exclude: []string{"a"}}} {
		if fingerprint("a.txt", changed) != fingerprint("a.txt", selection{}) || fingerprint("b.zip", changed) == fingerprint("b.zip", selection{}) {
			t.Errorf("%+v must change the fingerprint of the archive, and only that", changed)
		}
	}
}
