package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// transcript writes down each document as "file[group]text|text|".
type transcript struct {
	current   strings.Builder
	documents []string
}

func (s *transcript) Begin(d Document) error {
	fmt.Fprintf(&s.current, "%s[%s]", d.File, d.Name)
	return nil
}

func (s *transcript) Scan(block []byte, atEnd bool) (int, error) {
	if s.current.Write(block); atEnd && s.current.Len() > 0 {
		s.current.WriteString("|")
	}
	return len(block), nil
}

func (s *transcript) End() error {
	s.documents = append(s.documents, s.current.String())
	s.current.Reset()
	return nil
}

// documents reads as a consumer that asks for documents would.
func (tr trial) documents(t testing.TB, indivisible job.Span) []string {
	t.Helper()
	var s transcript
	files := memoryStore{files: tr.files, readSize: tr.readSize}
	spec := job.Spec{Reading: tr.reading, Counting: job.Counting{Tokenizer: job.Whitespace}}
	if indivisible == job.Line {
		spec.Counting = job.Counting{Mapper: "cat"}
	} else if indivisible != "" {
		spec.Counting.NGram, spec.Counting.Span = 2, indivisible
	}
	reader := Reader{Store: files, Spec: spec, Memory: 32<<20 + 2*cmp.Or(tr.allowance, 256<<20), Progress: new(atomic.Int64)}
	for _, split := range tr.splits(t) {
		_, err := reader.Read(t.Context(), split, Consumer{Text: &s, Documents: &s})
		must(t, err)
	}
	return slices.DeleteFunc(s.documents, func(document string) bool { return strings.HasSuffix(document, "]|") })
}

// wantDocuments holds that the documents are the same at any split size.
func (tr trial) wantDocuments(t *testing.T, want ...string) {
	t.Helper()
	tr.wantInGroups(t, len(want), want...)
}

// wantInGroups is wantDocuments where so many documents are given once for each of their groups.
func (tr trial) wantInGroups(t *testing.T, documents int, want ...string) {
	t.Helper()
	for _, tr.splitSize = range []int64{0, 7} {
		if got := tr.documents(t, job.Document); !slices.Equal(got, want) {
			t.Errorf("with splits of %d bytes, got %q, want %q", tr.splitSize, got, want)
		}
	}
	if got := tr.run(t).counters.Documents; got != int64(documents) {
		t.Errorf("%d documents were counted, want %d", got, documents)
	}
}

func TestADocumentIsARecordOrAFile(t *testing.T) {
	t.Parallel()
	trial{files: testenv.Files{"a": "one two\n\nthree four five", "b.gz": gzipped(t, "six\n")}}.
		wantDocuments(t, "a[]one two\n\nthree four five\n|", "b.gz[]six\n|")
	records("text", `{"text":"a\nb"}`+"\n{}\n"+`{"text":""}`).wantDocuments(t, "a.jsonl[]a\nb\n|", "a.jsonl[]\n|")
}

func TestTextIsCutOnlyBetweenIndivisibleUnits(t *testing.T) {
	t.Parallel()
	ends := map[job.Span][]string{job.Line: {"\n"}, job.Paragraph: {"\n\n", "\n\r\n"}}
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "\n", "\r\n", "\u0a0a"})).Draw(r, "text"), "") + "z\n"
		label := rapid.SampledFrom([]string{"utf-8", "utf-16le", "utf-32be"}).Draw(r, "encoding")
		unit := rapid.SampledFrom([]job.Span{job.Line, job.Paragraph}).Draw(r, "unit")
		tr := trial{
			files: testenv.Files{"f": encoded(t, label, text)}, reading: job.Reading{Encoding: label},
			splitSize: rapid.Int64Range(1, 9).Draw(r, "split size"), readSize: rapid.IntRange(0, 5).Draw(r, "read size"),
		}
		var read string
		for _, piece := range tr.documents(t, unit) {
			if read != "" && !slices.ContainsFunc(ends[unit], func(end string) bool { return strings.HasSuffix(read, end) }) {
				r.Fatalf("the text was cut after %q", read)
			}
			read += strings.Trim(piece, "f[]|")
		}
		if read != text {
			r.Fatalf("got %q, want %q", read, text)
		}
	})
}

func TestEachLineCanBeADocument(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("w ", 64<<10)
	tr := trial{files: testenv.Files{"a": "one two\r\n\r\nthree\rfour\n\nfive"}, reading: job.Reading{InputFormat: "lines"}}
	for _, tr.readSize = range []int{0, 1} {
		tr.wantDocuments(t, "a[]one two\n|", "a[]\n|", "a[]three\n|", "a[]four\n|", "a[]\n|", "a[]five\n|")
	}
	tr.files["a"], tr.readSize = long+"\r\nend\n", 0
	if got := tr.documents(t, ""); !slices.Equal(got, []string{"a[]" + long + "\n|", "a[]end\n|"}) {
		t.Errorf("got %.40q", got)
	}
	tr.files["a"] = "one\ncaf\xe9"
	wantError(t, tr.run(t).err, "offset 7")
}
