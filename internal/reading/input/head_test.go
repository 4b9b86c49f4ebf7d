package input

import (
	"archive/tar"
	"archive/zip"
	"image"
	"image/png"
	"io"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// wantRefusal checks that a file fails at any split size, and that the message offers none of the unsafe flags.
func wantRefusal(t *testing.T, tr trial, says string, unsafe ...string) {
	t.Helper()
	for _, tr.splitSize = range []int64{0, 7} {
		err := tr.run(t).err
		wantError(t, err, says)
		for _, flag := range unsafe {
			if strings.Contains(err.Error(), flag) {
				t.Errorf("%q offers %s", err, flag)
			}
		}
	}
}

func TestWideTextWithNoMarkIsRefused(t *testing.T) {
	t.Parallel()
	for _, label := range []string{"utf-16le", "utf-16be", "utf-32le", "utf-32be"} {
		for _, text := range []string{"hi", "red fox\r\nred hen\r\n", "café — it’s 😀 here", "привет большой мир", `{"text":"a"}`} {
			data := encoded(t, label, text)
			for name, content := range map[string]string{"a.txt": data, "a.txt.gz": gzipped(t, data)} {
				tr := trial{files: testenv.Files{name: content}}
				wantRefusal(t, tr, "give --encoding "+label)
				tr.reading.Encoding = label
				tr.run(t).wantWords(t, text)
			}
		}
	}
	data := encoded(t, "utf-16le", "red fox")
	files := testenv.Files{"a": data}
	wantRefusal(t, trial{files: files, reading: job.Reading{OnInvalid: job.ReplaceInvalid}}, "utf-16le")
	wantRefusal(t, trial{files: files, reading: job.Reading{Field: "text", SkipBadRecords: true}}, "utf-16le")
	trial{files: files, reading: job.Reading{Encoding: "utf-8"}}.run(t).wantWords(t, data)
}

func TestZeroBytesAloneAreNotUTF16(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"a\x00", "a\x00b\n", "./one\x00./two\x00./a\x00", strings.Repeat("\x00", 5000) + "log line\n"} {
		trial{files: testenv.Files{"a": text}}.run(t).wantWords(t, text)
	}
}

func TestPointersToDataAreRefused(t *testing.T) {
	t.Parallel()
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("4d", 32) + "\nsize 12345\n"
	for name, reading := range map[string]job.Reading{
		"a.txt": {}, "a.txt.gz": {}, "a.zst": {}, "b.txt": {Encoding: "utf-16le"}, "part-r-00000": {InputFormat: job.CountsInput},
		"a.parquet": {Field: "text"}, "a.jsonl": {Field: "text", SkipBadRecords: true},
	} {
		for _, content := range []string{pointer, strings.ReplaceAll(pointer, "\n", "\r\n")} {
			wantRefusal(t, trial{files: testenv.Files{name: content}, reading: reading}, "git lfs pull", "--")
		}
	}
	wantRefusal(t, trial{files: testenv.Files{"a": "/annex/objects/SHA256E-s12--4d7a.txt\n"}}, "git annex get")
	article := pointer + "is what a pointer looks like"
	trial{files: testenv.Files{"a": article}}.run(t).wantWords(t, article)
}

func zipOf(t *testing.T, names ...string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for _, name := range names {
		member, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(member, testenv.Prose(1, 500))
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func TestABinaryFileIsNamedForWhatItIs(t *testing.T) {
	t.Parallel()
	var picture strings.Builder
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	var tarball strings.Builder
	must(t, tar.NewWriter(&tarball).WriteHeader(&tar.Header{Name: "b.txt"}))
	const pdf = "%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n"
	for _, c := range []struct{ name, content, says string }{
		{"a", pdf, "a is a PDF document"},
		{"a.gz", gzipped(t, pdf), "a.gz is a PDF document"},
		{"a", "%PDF-1.4\n1 0 obj\n", "a is a PDF document"},
		{"a", picture.String(), "a is an image (.png)"},
		{"a", zipOf(t, "[Content_Types].xml", "word/document.xml"), "a is a Word document"},
		{"a", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + strings.Repeat("\x00", 8<<10), "a is a Word document or another Microsoft Office file"},
		{"a", zipOf(t, "b.txt"), "a is a .zip archive"},
		{"a", tarball.String(), "a is a .tar archive"},
		{"a.gz", gzipped(t, gzipped(t, "red fox")), "compressed twice"},
		{"a.gz", gzipped(t, fixture(t, "polars")), "is a Parquet file"},
	} {
		for _, reading := range []job.Reading{
			{}, {Field: "text"}, {Field: "text", SkipBadRecords: true}, {InputFormat: job.CountsInput}, {Encoding: "latin1"},
		} {
			tr := trial{files: testenv.Files{c.name: c.content}, reading: reading}
			wantRefusal(t, tr, c.says, "--encoding", "--on-invalid", "--skip-bad-records")
		}
	}
}

func TestABinaryFileIsCountedOnRequest(t *testing.T) {
	t.Parallel()
	const pdf = "%PDF-1.4\n1 0 obj\n"
	for _, tr := range []trial{{reading: job.Reading{InputFormat: job.TextInput}}, {reading: job.Reading{OnInvalid: job.ReplaceInvalid}}} {
		tr.files = testenv.Files{"a": pdf}
		tr.run(t).wantWords(t, pdf)
	}
}

func TestAdviceOnInvalidBytesIsSafe(t *testing.T) {
	t.Parallel()
	// This text starts with the signature of a Windows program.
	wantRefusal(t, trial{files: testenv.Files{"a": "MZ caf\xe9"}}, "garbles text in any other encoding")
	wantRefusal(t, trial{files: testenv.Files{"a": "caf\xe9"}}, "can merge different words")
	wantRefusal(t, trial{files: testenv.Files{"a": "data\x01\x02\x03\xff"}}, "binary data", "--encoding", "--on-invalid")
	// --encoding would have no effect on these two.
	wantRefusal(t, trial{files: testenv.Files{"a": "\uFEFFcaf\xe9"}}, "can merge different words", "--encoding")
	wantRefusal(t, column(t, "shapes", "bytes"), "can merge different words", "--encoding")
}
