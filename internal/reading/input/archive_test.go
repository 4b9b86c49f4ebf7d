package input

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func zipped(t testing.TB, members testenv.Files, header zip.FileHeader) string {
	t.Helper()
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, header.Name = range slices.Sorted(maps.Keys(members)) {
		member, err := w.CreateHeader(new(header))
		must(t, err)
		_, err = io.WriteString(member, members[header.Name])
		must(t, err)
	}
	must(t, errors.Join(w.SetComment("a comment"), w.Close()))
	return out.String()
}

func tarred(t testing.TB, members testenv.Files) string {
	t.Helper()
	var out strings.Builder
	w := tar.NewWriter(&out)
	must(t, w.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir}))
	must(t, w.WriteHeader(&tar.Header{Name: "./link", Typeflag: tar.TypeSymlink, Linkname: "elsewhere"}))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(t, w.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(members[name]))}))
		_, err := io.WriteString(w, members[name])
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

// eachArchive runs a trial on its files packed in each kind of archive, whole and in pieces.
func (tr trial) eachArchive(t *testing.T, check func(name string, o outcome)) {
	t.Helper()
	plain := tarred(t, tr.files)
	for name, content := range map[string]string{
		"a.zip": zipped(t, tr.files, zip.FileHeader{Method: zip.Deflate}), "stored.ZIP": zipped(t, tr.files, zip.FileHeader{}),
		"a.tar": plain, "a.tgz": gzipped(t, plain), "wrong.tar.gz": zstdWith(t, plain),
	} {
		tr.files, tr.textSize = testenv.Files{name: content}, int64(len(plain))
		for _, tr.splitSize = range []int64{0, int64(len(content)/7 + 1)} {
			check(name, tr.run(t))
		}
	}
}

func TestEachMemberIsAFile(t *testing.T) {
	t.Parallel()
	trial{files: testenv.Files{
		"a.txt": "red", "b.txt": "fox", "empty": "", strings.Repeat("deep/", 40) + "c": encoded(t, "utf-16le", "\uFEFFred hen"),
		"d.gz": gzipped(t, "owl"), "e": zstdWith(t, "cat"), "__MACOSX/._a.txt": "\x00\x05\xff", ".git/HEAD": "ref",
	}}.eachArchive(t, func(name string, o outcome) {
		c := o.wantWords(t, "red fox red hen owl cat").counters
		if c.Members != 6 || c.Documents != 5 || c.SkippedMembers != 2 || string(c.FirstSkippedMember) != name+"/.git/HEAD" {
			t.Errorf("%s: got %+v", name, c)
		}
	})
	records := trial{reading: job.Reading{Field: "text"}, files: testenv.Files{
		"a.jsonl": `{"text":"red"}`, "b.json": "[\n{\"text\":\"fox\"}]", "c.csv": "id,text\n1,hen\n", "d.parquet": fixture(t, "polars"),
	}}
	want := records.run(t)
	must(t, want.err)
	records.files["README.md"] = "# A dataset"
	records.eachArchive(t, func(_ string, o outcome) { o.want(t, want.tally) })
}

func TestMembersWithNamesInAnotherEncodingStayApart(t *testing.T) {
	t.Parallel()
	members := testenv.Files{"\xb5\xda.txt": "red", "\xb6\xfe.txt": "fox"}
	trial{files: testenv.Files{"a.tar": tarred(t, members)}}.wantDocuments(t, `a.tar/\xb5\xda.txt[]`+"red\n|", `a.tar/\xb6\xfe.txt[]`+"fox\n|")
}

func TestALargeMemberIsSharedAmongPieces(t *testing.T) {
	t.Parallel()
	text := testenv.Prose(1, 1200<<10)
	want := testenv.CountWords("red " + text + " fox")
	tr := trial{files: testenv.Files{"a": "red", "b": text, "c": "fox"}}
	tr.eachArchive(t, func(name string, o outcome) {
		if c := o.want(t, want).counters; c.Members != 3 || c.Documents != 3 {
			t.Errorf("%s: got %+v", name, c)
		}
	})
	tr.files["b"], tr.reading.Encoding = encoded(t, "utf-16le", text[:strings.LastIndexByte(text[:600<<10], ' ')])+"\x00\xd8a\x00", "utf-16le"
	delete(tr.files, "a")
	tr.eachArchive(t, func(name string, o outcome) {
		wantError(t, o.err, name+"/b is not UTF-16LE text", fmt.Sprintf("offset %d", len(tr.files["b"])-4))
	})
}

func TestFiltersChooseMembers(t *testing.T) {
	t.Parallel()
	files := testenv.Files{"a.txt": "a", "docs/b.txt": "b", "docs/c.md": "c", ".d.txt": "d", "inner.zip": "PK"}
	for want, filter := range map[string]job.PathFilter{
		"a b": {Include: []string{"*.txt"}}, "a b d": {Include: []string{"*.txt"}, Hidden: true},
		"c": {Include: []string{"docs/*.md"}}, "a": {Exclude: []string{"docs", "*.zip"}},
	} {
		trial{files: files, members: filter}.eachArchive(t, func(_ string, o outcome) { o.wantWords(t, want) })
	}
	trial{files: files, members: job.PathFilter{Include: []string{"*.go"}}}.eachArchive(t, func(name string, o outcome) {
		wantError(t, o.err, name+" holds no files to read")
	})
}

func TestErrorsNameTheMember(t *testing.T) {
	t.Parallel()
	for says, files := range map[string]testenv.Files{
		"/docs/b is not UTF-8 text (byte 0xFF at offset 3)":                            {"a": "red", "docs/b": "fox\xff"},
		"/b.tar.gz is an archive inside an archive":                                    {"b.tar.gz": "any"},
		"/b is a .zip archive":                                                         {"b": zipOf(t, "c")},
		"/b.gz is cut short":                                                           {"b.gz": gzipped(t, "red")[:15]},
		`/b.jsonl holds records: name the field to count with --field (it has "text")`: {"b.jsonl": `{"text":"red"}`},
		`/b.json holds records: name the field to count with --field`:                  {"b.json": `{"text":"red"}`},
		`/\x1b[2J is not UTF-8`:                                                        {"\x1b[2J": "caf\xe9"},
	} {
		trial{files: files}.eachArchive(t, func(name string, o outcome) { wantError(t, o.err, name+says) })
	}
	files := testenv.Files{"b": "red fox"}
	stored := zipped(t, files, zip.FileHeader{})
	for says, content := range map[string]string{
		"a.zip/b cannot be read, because it is encrypted": zipped(t, files, zip.FileHeader{Flags: 1}),
		"a.zip/b is cut short, damaged":                   strings.Replace(stored, "fox", "box", 1),
		"zip method 9 (Deflate64)":                        strings.Replace(stored, "PK\x01\x02\x14\x00\x14\x00\x08\x00\x00", "PK\x01\x02\x14\x00\x14\x00\x08\x00\x09", 1),
	} {
		wantError(t, trial{files: testenv.Files{"a.zip": content}}.run(t).err, says)
	}
}

func TestAnArchiveCutAnywhereFails(t *testing.T) {
	t.Parallel()
	files := testenv.Files{"a": "red", "b": "fox"}
	for name, content := range map[string]string{"a.tar": tarred(t, files), "a.tar.gz": gzipped(t, tarred(t, files)), "a.zip": zipped(t, files, zip.FileHeader{})} {
		for length := len(content) - 1; length > 0; length = length - 1 - (length-1)%(1+63*(len(content)/1000)/4) {
			wantError(t, trial{files: testenv.Files{name: content[:length]}, splitSize: 700}.run(t).err, name, "cut short")
		}
	}
}

func TestWhatMaySurroundAnArchive(t *testing.T) {
	t.Parallel()
	red, fox := testenv.Files{"a": "red"}, testenv.Files{"b": "fox"}
	trial{splitSize: 100, files: testenv.Files{
		"joined.tar":          tarred(t, red) + strings.Repeat("\x00", 2048) + tarred(t, fox) + "\x00",
		"decompressed.tar.gz": tarred(t, red),
		"self-extracting.zip": "#!/bin/sh\n" + zipped(t, fox, zip.FileHeader{}),
	}}.run(t).wantWords(t, "red fox red fox")
	wantError(t, trial{files: testenv.Files{"a.tar": tarred(t, red) + tarred(t, red)}}.run(t).err, "a.tar/a is in its archive twice")
	wantError(t, trial{files: testenv.Files{"a.tar": tarred(t, red) + "more"}}.run(t).err, "damaged")
}

// So many members need the zip64 form of the directory.
func TestAZipsDirectoryIsNotHeldInMemory(t *testing.T) {
	const count = 70_000
	members := testenv.Files{}
	for i := range count {
		members[fmt.Sprint(i)] = "x"
	}
	content := zipped(t, members, zip.FileHeader{})
	file := compressed.File{File: job.File{Size: int64(len(content))}, Open: func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(content[offset:][:length])), nil
	}}
	liveHeap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before, seen := liveHeap(), 0
	for _, err := range archive.Members(job.Zip, file, 0, file.Size, nil) {
		if must(t, err); seen == count-1 && liveHeap()-before > 1<<20 {
			t.Error("the directory is held in memory")
		}
		seen++
	}
	if seen != count {
		t.Errorf("got %d members, want %d", seen, count)
	}
}

// wantSameAtSplitSize checks that a trial fails in pieces if it fails whole, and otherwise gives the same counts.
func wantSameAtSplitSize(t *testing.T, tr trial, splitSize int64) {
	t.Helper()
	whole := tr.run(t)
	if tr.splitSize = splitSize; whole.err == nil {
		tr.run(t).want(t, whole.tally)
	} else if tr.run(t).err == nil {
		t.Fatalf("the pieces were read, but the whole file gave %v", whole.err)
	}
}

func FuzzArchive(f *testing.F) {
	files := testenv.Files{"a": "red fox", "b/c.gz": gzipped(f, "hen")}
	f.Add(zipped(f, files, zip.FileHeader{Method: zip.Deflate}), true)
	f.Add(tarred(f, files), false)
	f.Fuzz(func(t *testing.T, data string, isZip bool) {
		name := map[bool]string{true: "a.zip", false: "a.tar"}[isZip]
		wantSameAtSplitSize(t, trial{files: testenv.Files{name: data}}, int64(len(data)/4+1))
	})
}

func TestALinkInATarCountsAsInTheUnpackedFolder(t *testing.T) {
	t.Parallel()
	var packed strings.Builder
	w := tar.NewWriter(&packed)
	large := strings.Repeat("owl ", memberStartSize/2)
	for _, header := range []tar.Header{
		{Name: "./a.bak", Linkname: "red"}, {Name: "b.txt", Linkname: "fox"}, {Name: "c.bak", Linkname: "hen"}, {Name: "large.bak", Linkname: large},
		{Name: "a.txt", Typeflag: tar.TypeLink, Linkname: "./a.bak"}, {Name: "b2.txt", Typeflag: tar.TypeLink, Linkname: "b.txt"},
		{Name: "d.txt", Typeflag: tar.TypeLink, Linkname: "large.bak"}, {Name: "e.txt", Typeflag: tar.TypeLink, Linkname: "large.bak"},
		{Name: "f/b.txt", Typeflag: tar.TypeSymlink, Linkname: "../b.txt"}, {Name: "f/out.txt", Typeflag: tar.TypeSymlink, Linkname: "../absent"},
		{Name: "f/c.txt", Typeflag: tar.TypeSymlink, Linkname: "../c.bak"}, {Name: "c.txt", Typeflag: tar.TypeSymlink, Linkname: "c.bak"},
		{Name: "b.txt", Typeflag: tar.TypeLink, Linkname: "b.txt"},
		{Name: "lost", Typeflag: tar.TypeLink, Linkname: "absent"},
	} {
		var content string
		if header.Typeflag == 0 {
			content, header.Size, header.Linkname = header.Linkname, int64(len(header.Linkname)), ""
		}
		must(t, w.WriteHeader(&header))
		_, err := io.WriteString(w, content)
		must(t, err)
	}
	must(t, w.Close())
	for name, content := range map[string]string{"a.tar": packed.String(), "a.tgz": gzipped(t, packed.String())} {
		tr := trial{files: testenv.Files{name: content}, members: job.PathFilter{Include: []string{"*.txt"}}}
		for _, tr.splitSize = range []int64{0, int64(len(content) / 3)} {
			tr.run(t).wantWords(t, "red fox fox hen "+large+large)
		}
		tr.members.Include = nil
		wantError(t, tr.run(t).err, "lost is a link to absent")
	}
}

func zipOfNames(t *testing.T, names ...string) string {
	t.Helper()
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for _, name := range names {
		member, err := w.CreateHeader(&zip.FileHeader{Name: name})
		must(t, err)
		_, err = io.WriteString(member, "red")
		must(t, err)
	}
	must(t, w.Close())
	return packed.String()
}

func TestNoMemberOfAZipIsLost(t *testing.T) {
	t.Parallel()
	zipped := zipOfNames(t, encoded(t, "shift_jis", "予定表"), encoded(t, "big5", "許.功"), encoded(t, "shift_jis", `表\.hidden`), `a\.hidden`)
	trial{files: testenv.Files{"a.zip": zipped}}.run(t).wantWords(t, "red red")
	trial{files: testenv.Files{"a.zip": "MZ, a program" + zipped}}.run(t).wantWords(t, "red red")
	for _, joined := range []string{zipped + zipped, zipped + zipped[:40]} {
		wantError(t, trial{files: testenv.Files{"a.zip": joined}}.run(t).err, "several zip archives")
	}
}

// countingStore counts the bytes that are read from it.
type countingStore struct {
	store.Store
	read *atomic.Int64
}

func (s countingStore) Open(ctx context.Context, at job.Location, version string, offset, length int64) (io.ReadCloser, error) {
	body, err := s.Store.Open(ctx, at, version, offset, length)
	return &meteredRange{&meter{ctx: ctx, source: source{Piece: job.Piece{End: math.MaxInt64}}}, body, 0, s.read}, err
}

func TestManyTasksDoNotEachReadALargeDirectory(t *testing.T) {
	t.Parallel()
	var names []string
	for i := range 50_000 {
		names = append(names, fmt.Sprint("folder/", i))
	}
	packed, err := os.Open("testdata/many-groups.parquet.gz")
	must(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	must(t, err)
	table, err := io.ReadAll(unpacked)
	must(t, err)

	// Each piece reads the end of its file, which says how large the directory is.
	const pieces, tail = 20, 16 << 10
	for count, tr := range map[uint64]trial{
		50_000: {files: testenv.Files{"a.zip": zipOfNames(t, names...)}},
		3000:   {files: testenv.Files{"a.parquet": string(table)}, reading: job.Reading{Field: "text"}},
	} {
		size := int64(len(tr.files["a.zip"]) + len(tr.files["a.parquet"]))
		tr.splitSize, tr.read = size/pieces, new(atomic.Int64)
		if tr.run(t).want(t, testenv.Tally{"red": count}); tr.read.Load() > 3*size+pieces*tail {
			t.Errorf("%d bytes were read of a file of %d", tr.read.Load(), size)
		}
	}
}
