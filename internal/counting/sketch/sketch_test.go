package sketch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

const plentyOfMemory = 32 << 20

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// batchOf follows the text with bytes that are not zero, which a hash must ignore.
func batchOf(list ...string) (batch words.Batch) {
	for _, word := range list {
		start := uint32(len(batch.Text))
		batch.Text = append(batch.Text, word...)
		batch.Positions = append(batch.Positions, words.Position{Start: start, End: uint32(len(batch.Text))})
	}
	batch.Text = append(batch.Text, strings.Repeat("?", words.Padding)...)[:len(batch.Text)]
	return batch
}

func feed(t rapid.TB, sink words.Sink, split []string) {
	for list := range slices.Chunk(split, 100) {
		must(t, sink(batchOf(list...)))
	}
}

type stored struct {
	data    []byte
	section shuffle.Section
}

func store(t rapid.TB, write func(io.Writer) (shuffle.Section, error)) stored {
	var buffer bytes.Buffer
	section, err := write(&buffer)
	must(t, err)
	return stored{buffer.Bytes(), section}
}

func sum(t rapid.TB, spec job.Spec, memory int64, sketches ...stored) *Sketch {
	s := New(context.Background(), spec, memory)
	for _, other := range sketches {
		must(t, s.Merge(bytes.NewReader(other.data), other.section))
	}
	return s
}

// countInTwoPasses takes the steps of a job with a sum phase, and returns the totals of the words that pass.
func countInTwoPasses(t rapid.TB, spec job.Spec, splits [][]string, memory func() int64) map[string]uint64 {
	var sketches, sums []stored
	var complete []bool
	for _, split := range splits {
		s := New(context.Background(), spec, memory())
		feed(t, s.Add, split)
		sketches, complete = append(sketches, store(t, s.Write)), append(complete, s.Complete())
		if s.Words() != uint64(len(split)) {
			t.Fatalf("a sketch of %d words says that it has %d", len(split), s.Words())
		}
	}
	for group := range slices.Chunk(sketches, 2) {
		sums = append(sums, store(t, sum(t, spec, memory(), group...).Write))
	}
	written := store(t, sum(t, spec, memory(), sums...).WriteFilter)
	filter, err := ReadFilter(bytes.NewReader(written.data), written.section, spec.Sketch.Seed)
	must(t, err)

	totals := map[string]uint64{}
	sink := filter.Before(func(batch words.Batch) error {
		for i, pos := range batch.Positions {
			count := uint64(1)
			if batch.Counts != nil {
				count = batch.Counts[i]
			}
			totals[string(batch.Text[pos.Start:pos.End])] += count
		}
		return nil
	})
	for i, split := range splits {
		if complete[i] {
			must(t, ReadCounts(bytes.NewReader(sketches[i].data), sketches[i].section, sink))
		} else {
			feed(t, sink, split)
		}
	}
	return totals
}

func result(totals map[string]uint64, writing job.Writing) []string {
	ranking := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	ranking = slices.DeleteFunc(ranking, func(word string) bool { return totals[word] < writing.MinCount })
	if writing.Top > 0 {
		ranking = ranking[:min(len(ranking), int(writing.Top))]
	}
	return ranking
}

// zipfSplit has words of up to three hash blocks, which differ only at their ends.
func zipfSplit(random *rand.Rand, length int, skew float64, vocabulary uint64) (split []string) {
	zipf := rand.NewZipf(random, skew, 1, vocabulary)
	for range length {
		n := zipf.Uint64()
		split = append(split, fmt.Sprint(strings.Repeat("x", int(n*7%120)), n))
	}
	return split
}

func TestTwoPassesGiveTheResultOfOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := job.Spec{
			Sketch:  job.Sketching{Width: job.MinSketchWidth << rapid.IntRange(0, 7).Draw(t, "width"), Seed: rapid.Uint64().Draw(t, "seed")},
			Writing: job.Writing{Top: rapid.Uint64Range(0, 60).Draw(t, "top"), MinCount: rapid.Uint64Range(0, 12).Draw(t, "minimum")},
		}
		random, want := rand.New(rand.NewPCG(spec.Sketch.Seed, 1)), map[string]uint64{}
		splits := make([][]string, rapid.IntRange(1, 5).Draw(t, "splits"))
		for i := range splits {
			vocabulary := rapid.SampledFrom([]uint64{3, 60, 1e6}).Draw(t, "vocabulary")
			splits[i] = zipfSplit(random, random.IntN(4000), rapid.Float64Range(1.01, 2).Draw(t, "skew"), vocabulary)
			for _, word := range splits[i] {
				want[word]++
			}
		}
		got := countInTwoPasses(t, spec, splits, func() int64 { return rapid.SampledFrom([]int64{plentyOfMemory, 16 << 10}).Draw(t, "memory") })
		for word, count := range got {
			if count != want[word] {
				t.Fatalf("%q has the count %d, want %d", word, count, want[word])
			}
		}
		if got, want := result(got, spec.Writing), result(want, spec.Writing); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestFewWordsPass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	splits := [][]string{zipfSplit(random, 50_000, 1.01, 1e9), zipfSplit(random, 50_000, 1.01, 1e9), zipfSplit(random, 50_000, 1.01, 1e9)}
	for _, writing := range []job.Writing{{Top: 50}, {MinCount: 150}} {
		spec := job.Spec{Sketch: job.Sketching{Width: 1 << 14, Seed: 3}, Writing: writing}
		// About 90,000 of the words are different.
		if passed := len(countInTwoPasses(t, spec, splits, func() int64 { return plentyOfMemory })); passed > 1000 {
			t.Errorf("%d words passed for %+v", passed, writing)
		}
	}
}

func TestAFullCounterPassesAnyFloor(t *testing.T) {
	s := New(t.Context(), job.Spec{Sketch: job.Sketching{Width: 64}, Writing: job.Writing{MinCount: 1 << 40}}, plentyOfMemory)
	must(t, s.endCompleteness())
	bucket := s.hasher.buckets(nil, batchOf("a"))[0]
	s.raise(int(bucket), 1<<40)
	must(t, s.Add(batchOf("a")))
	if filter := store(t, s.WriteFilter).data; filter[bucket/8] != 1<<(bucket%8) {
		t.Errorf("the filter is %b, want only bit %d", filter, bucket)
	}
}

// Workers of different releases and platforms may share a job, so these values must never change.
func TestBucketsStayTheSame(t *testing.T) {
	h := newHasher(2026, job.MaxSketchWidth)
	got := h.buckets(nil, batchOf("a", "a\x00", "the mill turns by night", strings.Repeat("é", 24), strings.Repeat("é", 60)))
	if want := []uint32{3030946, 1455373, 15305, 2364896, 679148}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryDamagedByteIsFound(t *testing.T) {
	spec := job.Spec{Sketch: job.Sketching{Width: 64}, Writing: job.Writing{Top: 1}}
	s := New(t.Context(), spec, plentyOfMemory)
	must(t, s.Add(batchOf("a b", "c d", "a b")))
	sketch := store(t, s.Write)
	filter := store(t, sum(t, spec, plentyOfMemory, sketch).WriteFilter)
	check := func(good stored, read func(io.Reader, shuffle.Section) error) {
		for at := range good.data {
			flipped := slices.Clone(good.data)
			flipped[at] ^= 0x81
			for _, damaged := range [][]byte{flipped, good.data[:at]} {
				if err := read(bytes.NewReader(damaged), good.section); !errors.Is(err, shuffle.ErrCorrupt) {
					t.Errorf("reading %q gave %v", damaged, err)
				}
			}
		}
	}
	check(sketch, New(t.Context(), spec, plentyOfMemory).Merge)
	check(filter, func(r io.Reader, section shuffle.Section) error {
		_, err := ReadFilter(r, section, 0)
		return err
	})
}

func TestAHugeWordIsNoCandidate(t *testing.T) {
	s := New(t.Context(), job.Spec{Writing: job.Writing{Top: 1}, Sketch: job.Sketching{Width: 256}}, 64<<20)
	defer s.Close()
	pending := words.Collector{Sink: s.Add}
	for range 9 {
		if err := pending.Add(nil, bytes.Repeat([]byte("x"), longestCandidate+1)); err != nil {
			t.Fatal(err)
		}
	}
	if section, err := s.Write(io.Discard); err != nil || s.Complete() || s.Words() != 9 || section.Length > 1000 {
		t.Errorf("the sketch has %d words in %d bytes (%v), and is complete: %t", s.Words(), section.Length, err, s.Complete())
	}
}
