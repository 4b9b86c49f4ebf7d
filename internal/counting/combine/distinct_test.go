package combine

import (
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/counting/words"
)

func TestADocumentOfAnySizeGivesEachWordOnce(t *testing.T) {
	t.Parallel()
	got, want := map[string]int{}, map[string]int{}
	d := NewDistinct(t.Context(), 7<<20, t.TempDir(), func(batch words.Batch) error {
		for _, pos := range batch.Positions {
			got[string(batch.Text[:len(batch.Text)+words.Padding][pos.Start:pos.End])]++
		}
		return nil
	})
	defer d.Close()
	spilled := false
	for _, size := range []int{0, 3, count.SetWords, count.SetWords + 1, 3, 150_000, 3} {
		document := []string{""}
		for i := range size {
			document = append(document, strconv.Itoa(i))
		}
		if size > count.SetWords {
			document = append(document, strings.Repeat("x", count.SetText+1))
		}
		batches := words.Collector{Sink: d.Add}
		for _, word := range append(document, document...) {
			if err := batches.Add(nil, []byte(word)); err != nil {
				t.Fatal(err)
			}
		}
		if err := batches.Flush(); err != nil {
			t.Fatal(err)
		}
		spilled = spilled || d.large != nil && len(d.large.spills) > 1
		if err := d.EndDocument(); err != nil {
			t.Fatal(err)
		}
		for _, word := range document {
			want[word]++
		}
		if !maps.Equal(got, want) {
			t.Fatalf("after a document of %d words, %d words are counted, want %d, or their counts differ", size, len(got), len(want))
		}
	}
	if !spilled {
		t.Error("no document was larger than the memory, so this test shows too little")
	}
}
