package format

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

func TestKindsByName(t *testing.T) {
	t.Parallel()
	field := job.Reading{Field: "text"}
	for _, c := range []struct {
		name        job.Location
		reading     job.Reading
		compression compressed.Format
		format      job.InputFormat
	}{
		{"/a.gz/plain", job.Reading{}, "", job.TextInput},
		{"/a.json", job.Reading{}, "", job.TextInput},
		{"/a.TXT.Bz2", job.Reading{}, ".bz2", job.TextInput},
		{"/a.NDJSON.zstd", job.Reading{}, ".zst", "jsonl"},
		{"/a.jsonl.gz", job.Reading{InputFormat: job.TextInput}, ".gz", job.TextInput},
		{"/a.json.gz", field, ".gz", "jsonl"},
		{"/a.gz.parquet", field, "", "parquet"},
		{"/a.parquet.gzip", field, "", "parquet"},
		{"/part-r-00000.jsonl.zst", job.Reading{InputFormat: job.CountsInput}, ".zst", job.CountsInput},
	} {
		if got := NewIdentifier(job.Spec{Reading: c.reading}).Expect(job.File{Location: c.name}); got.Compression != c.compression || got.Name != c.format {
			t.Errorf("%s is %+v, want %q and %q", c.name, got, c.compression, c.format)
		}
	}
}

func TestFirstBytesCorrectTheNameAndTheirNoteIsKept(t *testing.T) {
	t.Parallel()
	const gzipStart = "\x1f\x8b\x08"
	tar := strings.Repeat("\x00", 257) + "ustar\x00"
	for _, c := range []struct {
		name, stored, text string
		ofPipe             bool
		want               string
	}{
		{name: "a.jsonl", stored: `[{"a":1}]`, want: "json  "},
		{name: "a.zst", stored: gzipStart, text: `{"a":1}`, want: "jsonl .gz "},
		{name: "000000_0", stored: writeParquet("a"), want: "parquet  "},
		{name: "standard input", stored: gzipStart, text: tar, ofPipe: true, want: "text .gz tar"},
	} {
		id, file := NewIdentifier(job.Spec{Reading: job.Reading{Field: "a"}}), job.File{Location: job.Location(c.name)}
		seen, err := id.Identify(file, Head{OfPipe: c.ofPipe, Read: func(compression compressed.Format) ([]byte, error) {
			if compression != "" {
				return []byte(c.text), nil
			}
			return []byte(c.stored), nil
		}})
		id.Note(&file, seen)
		for _, k := range []Kind{seen, id.Expect(file)} {
			if got := fmt.Sprintf("%s %s %s", k.Name, k.Compression, k.Archive); err != nil || got != c.want {
				t.Errorf("%s is %q (%v), want %q", c.name, got, err, c.want)
			}
		}
	}
}

func TestHowFilesAreDivided(t *testing.T) {
	t.Parallel()
	paragraphs := job.Spec{Counting: job.Counting{NGram: 2, Span: job.Paragraph}}
	for _, c := range []struct {
		spec job.Spec
		file job.File
		want Division
	}{
		{job.Spec{}, job.File{Location: "a.csv"}, Anywhere},
		{job.Spec{Reading: job.Reading{Field: "a"}}, job.File{Location: "a.csv"}, AsStream},
		{job.Spec{Reading: job.Reading{Field: "a"}}, job.File{Location: "a.csv.gz", TextSize: 9}, Never},
		{job.Spec{}, job.File{Location: "a.gz"}, Never},
		{job.Spec{}, job.File{Location: "a.gz", TextSize: 9}, AsStream},
		{job.Spec{}, job.File{Location: "a.xz", Blocks: 2}, InBlocks},
		{job.Spec{}, job.File{Location: "a.tar"}, AsStream},
		{job.Spec{Reading: job.Reading{Encoding: "iso-2022-jp"}}, job.File{Location: "a"}, Never},
		{job.Spec{Counting: job.Counting{CountDocuments: true}}, job.File{Location: "a"}, Never},
		{job.Spec{Counting: job.Counting{CountDocuments: true}}, job.File{Location: "a.jsonl"}, Anywhere},
		{paragraphs, job.File{Location: "a"}, Anywhere},
		{paragraphs, job.File{Location: "a.bz2"}, Never},
	} {
		if got := NewIdentifier(c.spec).Expect(c.file).Division(c.file); got != c.want {
			t.Errorf("%+v under %+v and %+v: got %d, want %d", c.file, c.spec.Reading, c.spec.Counting, got, c.want)
		}
	}
}
