package count

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/words"
)

func batchOf(list ...string) words.Batch {
	var batch words.Batch
	for _, word := range list {
		start := uint32(len(batch.Text))
		batch.Text = append(batch.Text, word...)
		batch.Positions = append(batch.Positions, words.Position{Start: start, End: uint32(len(batch.Text))})
	}
	batch.Text = append(batch.Text, strings.Repeat("#", words.Padding)...)[:len(batch.Text)]
	return batch
}

// drainInto adds a table's words to counts, and checks their order.
func drainInto(t rapid.TB, table *Table, partitions int, counts map[string]uint64) {
	lastPartition, lastWord := -1, ""
	err := table.Drain(context.Background(), partitions, func(partition int, word []byte, count uint64) error {
		if partition != Partition(word, partitions) {
			t.Fatalf("%.40q is in partition %d", word, partition)
		}
		if cmp.Or(cmp.Compare(partition, lastPartition), strings.Compare(string(word), lastWord)) <= 0 {
			t.Fatalf("%.40q follows %.40q", word, lastWord)
		}
		lastPartition, lastWord = partition, string(word)
		counts[lastWord] += count
		return nil
	})
	if err != nil || table.Len() != 0 {
		t.Fatalf("%d words are left: %v", table.Len(), err)
	}
}

// drainUnsortedInto is drainInto in no order.
func drainUnsortedInto(t rapid.TB, table *Table, counts map[string]uint64) {
	err := table.DrainUnsorted(func(word []byte, count uint64) error {
		counts[string(word)] += count
		return nil
	})
	if err != nil || table.Len() != 0 {
		t.Fatalf("%d words are left: %v", table.Len(), err)
	}
}

// checkCounts holds a table, drained whenever it is full, to a map. No partitions stand for no order.
func checkCounts(t rapid.TB, memory int64, partitions int, batch words.Batch) {
	want, got := map[string]uint64{}, map[string]uint64{}
	var total uint64
	for i, pos := range batch.Positions {
		if count := countAt(batch.Counts, uint32(i)); count > 0 {
			want[string(batch.Text[pos.Start:pos.End])] += count
			total += count
		}
	}
	table := NewTable(memory)
	for len(batch.Positions) > 0 {
		taken, err := table.Add(batch)
		if err != nil || taken == 0 {
			t.Fatalf("an empty table took %d words: %v", taken, err)
		}
		sorting := 2 * table.Len()
		if table.Len() > len(table.short.slots.items) {
			sorting += table.Len() * shortSlotSize
		}
		held := len(table.short.slots.bytes()) + table.long.end + max(len(table.long.slots.bytes()), sorting)
		if table.Len() > 1 && int64(held) > memory {
			t.Fatalf("the table holds %d bytes of %d", held, memory)
		}
		batch.Positions, batch.Counts = batch.Positions[taken:], batch.Counts[min(taken, len(batch.Counts)):]
		if partitions == 0 {
			drainUnsortedInto(t, table, got)
		} else {
			drainInto(t, table, partitions, got)
		}
	}
	if !maps.Equal(got, want) || table.Total() != total {
		t.Fatalf("got %d words, %d distinct; want %d, %d distinct; or the counts differ", table.Total(), len(got), total, len(want))
	}
}

func TestTableEqualsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		// Overlapping positions of a text of few letters repeat, and share prefixes.
		letters := rapid.SampledFrom([]string{"\x00", "\x00\x01", "aaaaaaaab", "\x00\x08\x10a\xff"}).Draw(t, "letters")
		text := make([]byte, rapid.IntRange(0, 400).Draw(t, "text size"))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		batch, longest := batchOf(string(text)), rapid.IntRange(0, 100).Draw(t, "longest")
		hasCounts := rapid.Bool().Draw(t, "has counts")
		batch.Positions = make([]words.Position, rapid.SampledFrom([]int{1, 20, 300, 4000}).Draw(t, "words"))
		for i := range batch.Positions {
			start := random.IntN(len(text) + 1)
			batch.Positions[i] = words.Position{Start: uint32(start), End: uint32(min(start+random.IntN(longest+1), len(text)))}
			if hasCounts {
				batch.Counts = append(batch.Counts, random.Uint64N(4)<<random.IntN(40))
			}
		}
		memory := rapid.SampledFrom([]int64{4 << 10, 50 << 10, 40 << 20}).Draw(t, "memory")
		checkCounts(t, memory, rapid.SampledFrom([]int{0, 1, 2, 7, 1024}).Draw(t, "partitions"), batch)
	})
}

func numbered(format string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf(format, i*7919%n)
	}
	return list
}

func TestLargeTables(t *testing.T) {
	huge := strings.Repeat("h", words.MaxLength-1)
	var staircase []string
	for i := range 2000 {
		staircase = append(staircase, strings.Repeat("s", i)+"t")
	}
	for name, list := range map[string][]string{
		"more than the sort's scratch": slices.Concat(numbered("%d", 2*sortScratch), numbered("a-rather-long-word-%d", 2*sortScratch)),
		"long shared prefix":           numbered(strings.Repeat("p", 1000)+"%d", 10_000),
		"each prefix one longer":       staircase,
		"longest words":                {huge + "b", huge + "a", "h", huge + "b"},
	} {
		t.Run(name, func(t *testing.T) {
			checkCounts(t, 64<<20, 1, batchOf(list...))
			checkCounts(t, 8<<20, 0, batchOf(list...))
			checkCounts(t, 4<<20, 3, batchOf(list...))
		})
	}
}

// The sort loads eight bytes from the last byte of such words, in whatever slot.
func TestWordsThatDifferInTheirLastByte(t *testing.T) {
	for length := 5; length <= 40; length++ {
		for variant := range 300 {
			checkCounts(t, 1<<20, 1, batchOf(numbered(fmt.Sprintf("%0*d%%x", length-1, variant), 16)...))
		}
	}
}

func TestWordsWithOneHashStayApart(t *testing.T) {
	saved := seed
	defer func() { seed = saved }()
	seed[2] = 0 // makes every hash 0
	list := slices.Concat(numbered("%d", 300), numbered("%016d", 300), numbered("%d-and-a-tail-that-all-share", 300), numbered("%0100d", 300))
	checkCounts(t, 40<<20, 1, batchOf(slices.Concat(list, list)...))
}

func TestOverflowNamesTheWord(t *testing.T) {
	table := NewTable(1 << 20)
	defer table.Reset()
	batch := batchOf("many")
	batch.Counts = []uint64{math.MaxUint64}
	if _, err := table.Add(batch); err != nil {
		t.Fatal(err)
	}
	if _, err := table.Add(batchOf("many")); err == nil || !strings.Contains(err.Error(), `"many"`) {
		t.Fatalf("got %v, want an error that names the word", err)
	}
}

func TestDrainStopsWithItsContext(t *testing.T) {
	table := NewTable(1 << 20)
	if _, err := table.Add(batchOf(numbered("%d", 5000)...)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := table.Drain(ctx, 1, func(int, []byte, uint64) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) || table.Len() != 0 {
		t.Fatalf("got %v with %d words left", err, table.Len())
	}
}

func TestPartitionIsHadoops(t *testing.T) {
	// "é" is the bytes -61 and -87, so its hash is 31*(31-61)-87 = -1017.
	for word, want := range map[string]int{"": 1, "a": 128, "é": (1<<31 - 1017) % 1000} {
		if got := Partition([]byte(word), 1000); got != want {
			t.Errorf("%q is in partition %d, want %d", word, got, want)
		}
	}
}

// zipfBatch draws from a million words as natural text does.
func zipfBatch(format string) words.Batch {
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.05, 2, 1e6)
	list := make([]string, 4<<20)
	for i := range list {
		list[i] = fmt.Sprintf(format, ranks.Uint64())
	}
	return batchOf(list...)
}

func BenchmarkTable(b *testing.B) {
	for name, format := range map[string]string{"short": "w%x", "long": "a/path/of/some/length/%x"} {
		batch, table := zipfBatch(format), NewTable(1<<30)
		add := func(b *testing.B) {
			if _, err := table.Add(batch); err != nil {
				b.Fatal(err)
			}
		}
		b.Run("add/"+name, func(b *testing.B) {
			for b.Loop() {
				add(b)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(batch.Positions)), "ns/word")
		})
		b.Run("drain/"+name, func(b *testing.B) {
			var drained int
			for b.Loop() {
				b.StopTimer()
				add(b)
				drained += table.Len()
				b.StartTimer()
				if err := table.Drain(b.Context(), 1, func(int, []byte, uint64) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(drained), "ns/word")
		})
		table.Reset()
	}
}
