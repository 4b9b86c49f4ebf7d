package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
)

type tally map[string]uint64

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sourceOf(run *bytes.Buffer, section shuffle.Section) shuffle.Source {
	return shuffle.FileSource("run", bytes.NewReader(run.Bytes()), section)
}

func (counts tally) source(t testing.TB) []shuffle.Source {
	t.Helper()
	var run bytes.Buffer
	writer := shuffle.NewWriter(&run, false)
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		must(t, writer.Add([]byte(word), counts[word]))
	}
	section, err := writer.EndSection()
	must(t, err)
	return []shuffle.Source{sourceOf(&run, section)}
}

// rankNaively is the referee. It sorts entries, which are in byte order or ranked already.
func rankNaively(entries []job.WordCount, w job.Writing) string {
	slices.SortStableFunc(entries, func(a, b job.WordCount) int { return cmp.Compare(b.Count, a.Count) })
	var lines strings.Builder
	for i, entry := range entries {
		if entry.Count >= w.MinCount && (w.Top == 0 || uint64(i) < w.Top) {
			fmt.Fprintf(&lines, "%s\t%d\n", entry.Word, entry.Count)
		}
	}
	return lines.String()
}

func merger(t testing.TB) shuffle.Merger {
	t.Helper()
	return shuffle.Merger{Memory: 32 << 20, Parallelism: 2, SpillDir: t.TempDir()}
}

// rank returns a partition's ranking, and how often it spilled.
func rank(t testing.TB, partition []shuffle.Source, w job.Writing, memory int64) (shuffle.Source, int) {
	t.Helper()
	return rankAs(t, partition, Layout{Writing: w}, memory)
}

func rankAs(t testing.TB, partition []shuffle.Source, layout Layout, memory int64) (shuffle.Source, int) {
	t.Helper()
	ranker := NewRanker(layout, memory, t.TempDir(), layout.MinCount > 0) // Some runs are compressed.
	defer ranker.Close()
	_, err := merger(t).Merge(t.Context(), partition, ranker)
	must(t, err)
	held := int64(cap(ranker.buffer.order))*addressSize + int64(len(ranker.buffer.pages))*pageSize
	if ranker.rare != nil {
		held += ranker.rare.size
	}
	if held > memory {
		t.Errorf("the buffer holds %d bytes of %d", held, memory)
	}
	var run bytes.Buffer
	section, err := ranker.WriteRanking(t.Context(), merger(t), &run)
	must(t, err)
	return sourceOf(&run, section), len(ranker.spills)
}

func writePart(t testing.TB, to io.Writer, m shuffle.Merger, w job.Writing, sources []shuffle.Source) (lines uint64) {
	t.Helper()
	part, err := NewPart(to, Layout{Writing: w})
	must(t, err)
	if _, err := m.Merge(t.Context(), sources, part); !errors.Is(err, ErrEnough) {
		must(t, err)
	}
	must(t, part.Close())
	return part.Lines()
}

func TestKeysOrderByFallingCountAndThenByWord(t *testing.T) {
	t.Parallel()
	counts := []uint64{0, 1, smallCounts - 1, smallCounts, math.MaxUint64}
	for shift := 8; shift < 64; shift += 8 {
		counts = append(counts, 1<<shift-1, 1<<shift, 1<<shift+1)
	}
	type entry struct {
		word  string
		count uint64
	}
	var entries []entry
	for _, count := range counts {
		for _, word := range []string{"", "\x00", "a", "\xff\xff"} {
			entries = append(entries, entry{word, count})
		}
	}
	for _, a := range entries {
		key := appendKey(nil, []byte(a.word), a.count)
		if got := string(wordOfKey(key)); got != a.word {
			t.Fatalf("the key of %+v holds the word %q", a, got)
		}
		for _, b := range entries {
			if bytes.Compare(key, appendKey(nil, []byte(b.word), b.count)) != cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.word, b.word)) {
				t.Fatalf("%+v and %+v are in the wrong order", a, b)
			}
		}
	}
}

func TestRankingsMergeToTheNaiveOrder(t *testing.T) {
	t.Parallel()
	const size, memory = 12_000, writerMemory + pageSize + pageSize/4
	for name, countOf := range map[string]func(random *rand.Rand, i uint64) uint64{
		"as in text": func(random *rand.Rand, _ uint64) uint64 { return size / (1 + random.Uint64N(size)) },
		"any size":   func(random *rand.Rand, _ uint64) uint64 { return random.Uint64() >> (16 + random.IntN(49)) },
		"all tied":   func(*rand.Rand, uint64) uint64 { return 3 },
		"rising":     func(_ *rand.Rand, i uint64) uint64 { return i / 3 },
	} {
		t.Run(name, func(t *testing.T) {
			var all []job.WordCount
			random, most, rest := rand.New(rand.NewPCG(1, 2)), tally{}, tally{}
			for i := range uint64(size) {
				word := fmt.Sprintf("%06d", i) + strings.Repeat("x", random.IntN(300))
				if i%7000 < 2 { // a huge word, and one that is huge only as a key
					word += strings.Repeat("y", 128<<10-len(word)+int(i%2))
				}
				count, partition := countOf(random, i), most
				if random.IntN(8) == 0 {
					partition = rest
				}
				all, partition[word] = append(all, job.WordCount{Word: word, Count: count}), count
			}
			partitions := [][]shuffle.Source{most.source(t), rest.source(t), nil}
			// A buffer holds some 6,000 words, so the small tops trim it and the large ones spill it.
			for _, w := range []job.Writing{{Top: 1}, {Top: 2500, MinCount: 2}, {Top: 4000}, {Top: math.MaxInt64}, {}, {MinCount: 3}} {
				w.Ranked = true
				var rankings []shuffle.Source
				for _, partition := range partitions {
					ranking, _ := rank(t, partition, w, memory)
					rankings = append(rankings, ranking)
				}
				var got strings.Builder
				lines := writePart(t, &got, merger(t), w, rankings)
				if want := rankNaively(all, w); got.String() != want || lines != uint64(strings.Count(want, "\n")) {
					t.Errorf("%+v gave %d lines in %d bytes, want %d bytes", w, lines, got.Len(), len(want))
				}
			}
		})
	}
}

func TestASmallTopNeedsNoDisk(t *testing.T) {
	t.Parallel()
	const memory = writerMemory + 2*pageSize
	rising := tally{}
	for i := range uint64(20_000) {
		rising[fmt.Sprintf("%0100d", i)] = i
	}
	partition := rising.source(t)
	if _, spills := rank(t, partition, job.Writing{Ranked: true}, memory); spills == 0 {
		t.Error("the whole ranking fits in memory, so this test shows nothing")
	}
	if ranking, spills := rank(t, partition, job.Writing{Ranked: true, Top: 100}, memory); spills > 0 || ranking.Section.Length > 100*(100+countBytes) {
		t.Errorf("the top 100 took %d spills and %d bytes", spills, ranking.Section.Length)
	}
}

func TestJSONLinesHoldAnyWord(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		word, count := rapid.String().Draw(t, "word"), rapid.Uint64().Draw(t, "count")
		encoder := new(jsonEncoder)
		encoder.Add([]byte(word), count)
		line := encoder.Flush()
		var got job.WordCount
		if err := json.Unmarshal(line, &got); err != nil || got != (job.WordCount{Word: word, Count: count}) || bytes.IndexByte(line, '\n') != len(line)-1 {
			t.Fatalf("%q reads as %+v: %v", line, got, err)
		}
	})
}

func TestBytesDoNotDependOnBatches(t *testing.T) {
	t.Parallel()
	random, counts := rand.New(rand.NewPCG(3, 4)), tally{strings.Repeat("é\"", 70_000): 7}
	for range 20_000 {
		counts[strconv.FormatUint(random.Uint64(), 36)] = random.Uint64N(50)
	}
	sources := counts.source(t)
	for _, codec := range []job.PartCodec{job.PlainParts, job.GzipParts, job.ZstdParts} {
		w := job.Writing{Format: job.JSONLines, Compress: codec}
		var small, large bytes.Buffer
		writePart(t, &small, shuffle.Merger{Memory: 1, Parallelism: 1, SpillDir: t.TempDir()}, w, sources)
		writePart(t, &large, merger(t), w, sources)
		if !bytes.Equal(small.Bytes(), large.Bytes()) {
			t.Errorf("%+v gave %d bytes in small batches and %d in large ones", w, small.Len(), large.Len())
		}
	}
}

func TestAHugeWordIsEscapedInPieces(t *testing.T) {
	word := bytes.Repeat([]byte{1}, 2<<20)
	for _, codec := range []job.PartCodec{job.PlainParts, job.GzipParts, job.ZstdParts} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		part, err := NewPart(io.Discard, Layout{Writing: job.Writing{Format: job.JSONLines, Compress: codec}})
		must(t, err)
		must(t, part.WriteHuge(word, 1))
		must(t, part.Close())
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > codecMemory+2<<20 {
			t.Errorf("%q took %d bytes", codec, allocated)
		}
	}
}

func TestTopWordsIncludeHugeWords(t *testing.T) {
	t.Parallel()
	counts := tally{strings.Repeat("é", 100_000): 1000}
	want := []job.WordCount{{Word: strings.Repeat("é", shownLength/2) + "…", Count: 1000}}
	for i := range uint64(100) {
		counts[fmt.Sprint(100+i)] = 100 - i/2
		want = append(want, job.WordCount{Word: fmt.Sprint(100 + i), Count: 100 - i/2})
	}
	part, err := NewPart(io.Discard, Layout{})
	must(t, err)
	top := &Profiler{Sink: part}
	_, err = merger(t).Merge(t.Context(), counts.source(t), top)
	must(t, err)
	if got, _ := top.Finish(); !slices.Equal(got.Words, want) {
		t.Errorf("got %v", got.Words)
	}
}
