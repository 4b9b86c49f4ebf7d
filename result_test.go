package wordmill

import (
	"maps"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestWordsCanBeLeftEarly(t *testing.T) {
	prose := testenv.Prose(1, 500_000)
	j := Job{Inputs: []string{testenv.Files{"a": prose}.Write(t)}, NGram: 3, SpillDir: leavesNothing(t)}
	for _, err := range Words(t.Context(), j) {
		must(t, err)
		break
	}
	j.NGram = 0
	if got, err := text(Words(t.Context(), j)); err != nil || got != testenv.CountWords(prose).String() {
		t.Errorf("got %.100q (%v)", got, err)
	}
}

func TestWordsYieldsTheError(t *testing.T) {
	_, err := text(Words(t.Context(), Job{Reader: strings.NewReader("\xff")}))
	wantKinds(t, err, ErrFailed)
	_, err = text(Words(t.Context(), Job{Reader: strings.NewReader("a"), Format: JSONL}))
	wantKinds(t, err, ErrInvalid)
}

func TestEveryKindOfResultIsReadBack(t *testing.T) {
	long := strings.Repeat("x", 200_000)
	for _, format := range []Format{TSV, JSONL, Parquet} {
		for _, compress := range []Compression{Uncompressed, Gzip, Zstd} {
			// There are more reducers than words, so some parts are empty.
			j := Job{Reader: strings.NewReader("a\tb \"é\" a\tb " + long), Tokenizer: Space, Out: t.TempDir(), Format: format, Compress: compress, Reducers: 4}
			_, err := Count(t.Context(), j)
			must(t, err)
			got := map[string]uint64{}
			for word, err := range ReadResult(t.Context(), j.Out) {
				must(t, err)
				got[word.Word] += word.Count
			}
			if !maps.Equal(got, map[string]uint64{"a\tb": 2, `"é"`: 1, long: 1}) {
				t.Errorf("%s, %s: got %.20v", format, compress, got)
			}
		}
	}
}

func TestAResultThatIsNotWholeIsRefused(t *testing.T) {
	for says, files := range map[string]testenv.Files{
		"_SUCCESS":         {"part-r-00000": "a\t1\n"},
		"all of its parts": {"_SUCCESS": ""},
		"part-r-00001":     {"_SUCCESS": "", "part-r-00000": "a\t1\n", "part-r-00002": ""},
		"damaged":          {"_SUCCESS": "", "part-r-00000": "a\t1"},
	} {
		if got, err := text(ReadResult(t.Context(), files.Write(t))); got != "" || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %q (%v)", says, got, err)
		}
	}
}

func TestAResultIsReadAsItWasWritten(t *testing.T) {
	latin1 := testenv.Files{"_SUCCESS": "", "part-r-00000": "caf\xe9\t1\n"}.Write(t)
	if got, err := text(ReadResult(t.Context(), latin1)); got != "caf\xe9\t1\n" || err != nil {
		t.Errorf("got %q (%v)", got, err)
	}
	ungrouped := testenv.Files{"_SUCCESS": "", "part-r-00000.jsonl": `{"word":"a","count":1}` + "\n"}.Write(t)
	if got, err := text(ReadGroupedResult(t.Context(), ungrouped)); got != "a\t1\n" || err != nil {
		t.Errorf("got %q (%v)", got, err)
	}
}
