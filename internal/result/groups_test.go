package result

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
)

func keyOf(name, word string) string { return string(group.AppendPrefix(nil, []byte(name))) + word }

func TestEachGroupIsRankedByItself(t *testing.T) {
	t.Parallel()
	const memory = writerMemory + pageSize + pageSize/4
	random, partitions := rand.New(rand.NewPCG(1, 2)), []tally{{}, {}}
	groups := make([][]job.WordCount, 3000)
	for g := range groups {
		size := random.IntN(5)
		if g%1500 == 7 {
			size = 16_000 // more than a buffer holds
		}
		for i := range size {
			word := fmt.Sprintf("%06d", i) + strings.Repeat("x", random.IntN(300))
			if random.IntN(2000) == 0 {
				word += strings.Repeat("y", 128<<10)
			}
			count := 1 + random.Uint64N(1<<random.IntN(12))
			groups[g] = append(groups[g], job.WordCount{Word: word, Count: count})
			partitions[random.IntN(2)][keyOf(fmt.Sprintf("%04d", g), word)] = count
		}
	}
	for _, w := range []job.Writing{{Ranked: true}, {Ranked: true, Top: 2}, {Ranked: true, Top: 5000, MinCount: 2}} {
		layout := Layout{w, true}
		var rankings []shuffle.Source
		for _, partition := range partitions {
			ranking, _ := rankAs(t, partition.source(t), layout, memory)
			rankings = append(rankings, ranking)
		}
		var got, want bytes.Buffer
		part, err := NewPart(&got, layout)
		must(t, err)
		_, err = merger(t).Merge(t.Context(), rankings, part.ForRankings())
		must(t, err)
		for g, entries := range groups {
			for line := range strings.Lines(rankNaively(entries, w)) {
				fmt.Fprintf(&want, "%04d\t%s", g, line)
			}
		}
		if !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("%+v gave %d bytes, which are not the %d expected", w, got.Len(), want.Len())
		}
	}
}

func TestTopWordsNameTheirGroupsAndLeaveOutZeros(t *testing.T) {
	t.Parallel()
	layout := Layout{Grouped: true}
	part, err := NewPart(io.Discard, layout)
	must(t, err)
	top := &Profiler{Sink: part, Layout: layout}
	_, err = merger(t).Merge(t.Context(), tally{keyOf("de", "z"): 2, keyOf("en", "a"): 2, keyOf("en", "b"): 0, keyOf("", "c"): 5}.source(t), top)
	must(t, err)
	want := []job.WordCount{{Word: "c", Count: 5}, {Group: "de", Word: "z", Count: 2}, {Group: "en", Word: "a", Count: 2}}
	if got, zeros := top.Finish(); !slices.Equal(got.Words, want) || zeros != 1 {
		t.Errorf("got %v and %d zeros, want %v and 1", got.Words, zeros, want)
	}
}
