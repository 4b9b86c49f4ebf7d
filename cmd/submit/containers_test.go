package main

import (
	"archive/tar"
	"archive/zip"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/testenv"
)

// archives returns a zip and a tar in which each member holds its own name.
func archives(t *testing.T, names ...string) (zipped, tarred string) {
	t.Helper()
	var zipBytes, tarBytes strings.Builder
	zipper, tarrer := zip.NewWriter(&zipBytes), tar.NewWriter(&tarBytes)
	for _, name := range names {
		member, err := zipper.Create(name)
		must(t, err)
		must(t, tarrer.WriteHeader(&tar.Header{Name: name, Size: int64(len(name))}))
		_, err = io.WriteString(io.MultiWriter(member, tarrer), name)
		must(t, err)
	}
	must(t, zipper.Close())
	must(t, tarrer.Close())
	return zipBytes.String(), tarBytes.String()
}

func inZstd(t *testing.T, text string) string {
	t.Helper()
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestFiltersReachIntoTheArchivesThatAreAskedFor(t *testing.T) {
	t.Parallel()
	zipped, _ := archives(t, "a.txt", "docs/b.md")
	dir := testenv.Files{"sub/x.zip": zipped, "c.txt": "c.txt"}.Write(t)
	for _, c := range []struct{ input, flags, want string }{
		{"", "", "a.txt c.txt docs/b.md"},
		{"", "--include=*.txt", "c.txt"},
		{"", "--include=*.zip --exclude=sub/x.zip/docs", "a.txt"},
		{"sub/x.zip", "--include=docs/*", "docs/b.md"},
		{"**/*.zip", "--include=*.txt", "a.txt"},
	} {
		got := submit(t, "", append(strings.Fields(c.flags), filepath.Join(dir, c.input), "-")...).succeeded(t)
		wantText(t, got, strings.ReplaceAll(c.want+" ", " ", "\t1\n"))
	}
}

func TestAPipeIsKnownByItsFirstBytes(t *testing.T) {
	t.Parallel()
	zipped, tarred := archives(t, "a", ".b")
	for _, content := range []string{inZstd(t, "a"), zipped, tarred, inZstd(t, tarred)} {
		wantText(t, submit(t, content, "-", "-").succeeded(t), "a\t1\n")
	}
	document, _ := archives(t, "[Content_Types].xml", "word/document.xml")
	submit(t, document, "-", "-").refused(t, 1, "a Word document")
}

func TestASmallFileWithNoSuffixGetsTheMemoryForItsWindow(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{"a": "red", "b": inZstd(t, "red")}.Write(t)
	wantText(t, submit(t, "", dir, "-").succeeded(t), "red\t2\n")
}

func TestTheSummaryCountsMembers(t *testing.T) {
	t.Parallel()
	zipped, _ := archives(t, "a", "b", ".c", ".d")
	if got, want := submit(t, zipped, "-", "-").stderr, "2 read; skipped standard input/.c and 1 more"; !strings.Contains(got, want) {
		t.Errorf("%q does not say %q", got, want)
	}
	var s summary.JSON
	must(t, json.Unmarshal([]byte(submit(t, zipped, "--json", "-", filepath.Join(t.TempDir(), "out")).succeeded(t)), &s))
	if s.Members != 2 || s.SkippedMembers != 2 || s.Documents != 2 {
		t.Errorf("got %+v", s)
	}
}
