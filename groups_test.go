package wordmill

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func collect(t *testing.T, words iter.Seq2[WordCount, error]) (all []WordCount) {
	t.Helper()
	for word, err := range words {
		must(t, err)
		all = append(all, word)
	}
	return all
}

func TestGroupsAreReadBack(t *testing.T) {
	const records = `{"id": "a\t\\n", "text": "x\ty\nz"}` + "\n" + `{"text": "x\ty x\ty"}` + "\n"
	j := Job{
		Inputs: []string{testenv.Files{"in.jsonl": records}.Write(t)}, Fields: []string{"text"},
		Tokenizer: Space, By: "id", CountDocuments: true, ShortestNGram: 1, NGram: 2, MinLength: 2,
	}
	want := []WordCount{{"", "x\ty", 1}, {"", "x\ty x\ty", 1}, {"a\t\\n", "x\ty", 1}}
	if got := collect(t, Words(t.Context(), j)); !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
	for _, j.Format = range []Format{TSV, JSONL} {
		j.Out = t.TempDir()
		_, err := Count(t.Context(), j)
		must(t, err)
		if got := collect(t, ReadGroupedResult(t.Context(), j.Out)); !slices.Equal(got, want) {
			t.Errorf("%s: got %#v, want %#v", j.Format, got, want)
		}
	}
}

func TestFilesAreNamedFromTheCurrentFolder(t *testing.T) {
	t.Chdir(testenv.Files{"in/a": "x\ny", "in/b": "y x", "list": "x y"}.Write(t))
	j := Job{Inputs: []string{"in"}, Reader: strings.NewReader("x y"), ByFile: true, Phrases: []string{"list"}, Span: ParagraphSpan}
	want := []WordCount{{"in/a", "x y", 1}, {"standard input", "x y", 1}}
	if got := collect(t, Words(t.Context(), j)); !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestAManifestSuppliesTheGroups(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out")
	if _, err := Count(t.Context(), Job{Reader: strings.NewReader(`{"lang":"en","text":"a"}`), Fields: []string{"text"}, By: "lang", Out: out}); err != nil {
		t.Fatal(err)
	}
	for _, words := range []iter.Seq2[WordCount, error]{ReadResult(t.Context(), out), Words(t.Context(), Job{Inputs: []string{out}, InputFormat: CountsInput})} {
		if got, want := maps.Collect(words), (map[WordCount]error{{"en", "a", 1}: nil}); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
