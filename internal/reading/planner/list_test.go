package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

type selection struct {
	Inputs, Include, Exclude []string
	Hidden                   bool
}

// listNames lists inputs below a folder, and returns the names of the files.
func listNames(t *testing.T, dir string, chosen selection, reading job.Reading) (string, *Listing, error) {
	t.Helper()
	for i, input := range chosen.Inputs {
		chosen.Inputs[i] = dir + "/" + input
	}
	spec := job.Spec{Reading: reading, Filter: job.PathFilter{Include: chosen.Include, Exclude: chosen.Exclude, Hidden: chosen.Hidden}, Embedded: true}
	listing, err := List(t.Context(), store.Folders{}, spec, Request{Inputs: chosen.Inputs, SpillDir: t.TempDir(), Cores: 2})
	if err != nil {
		return "", nil, err
	}
	t.Cleanup(listing.Close)
	var names []string
	for file, err := range listing.spool.all() {
		must(t, err)
		name, _ := file.Location.Below(job.Location(dir))
		names = append(names, name)
	}
	return strings.Join(names, " "), listing, nil
}

func TestListing(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{
		"a/1.txt": "1", "a/2.md": "22", "a/b/3.txt": "3", "a/b/c/4.txt": "4", "a/_logs/5.txt": "5", "a/.6": "6", "a/x.txt/7": "7", "[a]/8": "8",
	}.Write(t)
	for _, c := range []struct{ inputs, include, exclude, want string }{
		{inputs: "a", want: "a/1.txt a/2.md a/b/3.txt a/b/c/4.txt a/x.txt/7"},
		{inputs: "a/b a/b/c a/b/../b/3.txt", want: "a/b/3.txt a/b/c/4.txt"},
		{inputs: "a/*.txt", want: "a/1.txt a/x.txt/7"},
		{inputs: "a/?.*", exclude: "x.*", want: "a/1.txt a/2.md"},
		{inputs: "**/c/*", want: "a/b/c/4.txt"},
		{inputs: "**/**/[3-5].txt", want: "a/b/3.txt a/b/c/4.txt"},
		{inputs: "a/_*/*", want: "a/_logs/5.txt"},
		{inputs: "a/{{_logs,z},*}/[35].txt", want: "a/_logs/5.txt a/b/3.txt"},
		{inputs: "a/{*6,*.md}", want: "a/2.md"},
		{inputs: "a/{.6,2.md}", want: "a/.6 a/2.md"},
		{inputs: "[a]", want: "[a]/8"},
		{inputs: "a", include: "b/*.txt", want: "a/b/3.txt"},
		{inputs: "a", include: "{b/c,x.txt}/*", want: "a/b/c/4.txt a/x.txt/7"},
		{inputs: "a", include: "c/", want: "a/b/c/4.txt"},
		{inputs: "a", include: "*.txt", exclude: "./b", want: "a/1.txt a/x.txt/7"},
	} {
		chosen := selection{Inputs: strings.Fields(c.inputs), Include: strings.Fields(c.include), Exclude: strings.Fields(c.exclude)}
		got, _, err := listNames(t, dir, chosen, job.Reading{})
		if err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}

	_, listing, err := listNames(t, dir, selection{Inputs: []string{"a"}}, job.Reading{})
	must(t, err)
	if listing.Files != 5 || listing.Bytes != 6 || listing.LocalBytes != 6 || !slices.Equal(listing.FirstSkipped, []string{".6", "_logs"}) {
		t.Errorf("got %+v", listing)
	}
	for input, says := range map[string]string{"z": "does not exist", "z/*": "matches no files", "a/[": "bracket", "a/*6": "--hidden"} {
		_, _, err := listNames(t, dir, selection{Inputs: []string{input}}, job.Reading{})
		wantError(t, err, says)
	}
}

func TestCountsLeaveOutTheMarker(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"out/_SUCCESS": `{"committer": "magic"}`, "out/part-r-00000": "w\t1\n"}.Write(t)
	for _, chosen := range []selection{{Inputs: []string{"out"}}, {Inputs: []string{"out", "out/_SUCCESS"}, Hidden: true}} {
		got, listing, err := listNames(t, dir, chosen, job.Reading{InputFormat: job.CountsInput})
		if err != nil || got != "out/part-r-00000" || listing.Skipped != 0 {
			t.Errorf("got %q, %+v, %v", got, listing, err)
		}
	}
}

func TestRecordsWithNoFieldAreRefusedWithTheirFields(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{
		"empty/a.ndjson":  "",
		"some/a.jsonl":    "",
		"some/b.jsonl.gz": gzipped(t, `{"text": "a", "meta": {"url": "b"}}`+"\nbroken\n"+`{"id": 1}`),
		"some/c.parquet":  fixture(t, "shapes"),
	}.Write(t)
	for input, says := range map[string][]string{
		"empty":          {"a.ndjson", "--field", "--input-format text"},
		"some":           {"b.jsonl.gz", `"id", "meta.url", "text"`},
		"some/c.parquet": {"c.parquet", `"meta.title"`, `"tags"`},
	} {
		_, _, err := listNames(t, dir, selection{Inputs: []string{input}}, job.Reading{})
		wantError(t, err, says...)
	}
}

func TestUnsupportedArchivesAreNotTakenForText(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"a.7z": "a", "b.RAR.gz": "b", "c.rar": "c", "d.jsonl.snappy": "d", "e.parquet.snappy": "e", "f.7z.txt": "f"}.Write(t)
	for _, name := range []string{"a.7z", "b.RAR.gz", "c.rar", "d.jsonl.snappy"} {
		_, _, err := listNames(t, dir, selection{Inputs: []string{name}}, job.Reading{})
		wantError(t, err, name, "unpack it")
		_, _, err = listNames(t, dir, selection{Inputs: []string{name}}, job.Reading{InputFormat: job.TextInput})
		must(t, err)
	}
	_, _, err := listNames(t, dir, selection{Inputs: []string{"[ef].*"}}, job.Reading{Field: "text"})
	must(t, err)
}

func TestADatasetOfJSONFilesNeedsAField(t *testing.T) {
	t.Parallel()
	const record = `{"text": "a", "url": "b"}` + "\n"
	dir := testenv.Files{
		"c4/0.json.gz": gzipped(t, record), "c4/1.JSON": record, "c4/empty": "", "c4/_SUCCESS": "{}",
		"hub/README.md": "about", "hub/dataset_info.json": `{"size": 1}`, "hub/en/0.json.gz": gzipped(t, record),
		"array/a.json": "[\n" + record + "]", "lfs/a.json.gz": "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n",
		"source/package.json": record, "source/index.js": "code", "plain/a.json": record, "plain/README.md": "about",
	}.Write(t)
	for input, says := range map[string][]string{
		"c4": {"0.json.gz", `--field (it has "text", "url")`}, "hub": {"0.json.gz", `"text"`}, "c4/1.JSON": {`"text"`}, "plain": {"a.json", `"text"`},
		"array": {`"text"`, "--field", "--input-format text"}, "lfs": {"git lfs pull"},
	} {
		_, _, err := listNames(t, dir, selection{Inputs: []string{input}}, job.Reading{})
		wantError(t, err, says...)
	}
	for input, reading := range map[string]job.Reading{"source": {}, "c4": {Field: "text"}, "array": {InputFormat: job.TextInput}} {
		_, _, err := listNames(t, dir, selection{Inputs: []string{input}}, reading)
		must(t, err)
	}
}

func TestALargeFolderIsListedInOrder(t *testing.T) {
	t.Parallel()
	files := testenv.Files{}
	for i := range statBatch * (statsAtOnce + 2) {
		files[fmt.Sprintf("in/%04d", i)] = "w"
	}
	got, _, err := listNames(t, files.Write(t), selection{Inputs: []string{"in"}}, job.Reading{})
	if err != nil || got != strings.Join(slices.Sorted(maps.Keys(files)), " ") {
		t.Errorf("got %.200q, %v", got, err)
	}
}
