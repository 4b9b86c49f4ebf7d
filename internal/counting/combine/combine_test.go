package combine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

// lineEncoder is a shuffle.Sink too.
type lineEncoder struct{ bytes.Buffer }

func (*lineEncoder) NewEncoder() shuffle.Encoder { return new(lineEncoder) }

func (e *lineEncoder) WriteBatch(lines []byte) error {
	_, err := e.Write(lines)
	return err
}

func (e *lineEncoder) WriteHuge(word []byte, count uint64) error {
	e.Add(word, count)
	return nil
}

func (e *lineEncoder) Add(word []byte, count uint64) { fmt.Fprintf(e, "%s\t%d\n", word, count) }
func (e *lineEncoder) Flush() []byte                 { return e.Next(e.Len()) }

// add counts a line of words, which must not end in an empty one.
func add(c *Combiner, list []string) error {
	text := []byte(strings.Join(list, " "))
	rules, err := words.Compile(words.Settings{Counting: job.Counting{Tokenizer: job.JavaSplit}})
	if err == nil {
		_, err = rules.NewScanner(c.Add).Scan(slices.Grow(text, words.Padding), true)
	}
	return err
}

// checkRun holds each section of the words' run to a naive count.
func checkRun(t rapid.TB, options Options, list []string) (spills int) {
	c := New(context.Background(), options)
	defer c.Close()
	if err := add(c, list); err != nil {
		t.Fatal(err)
	}
	var run bytes.Buffer
	sections, err := c.WriteRun(&run)
	if err != nil || len(sections) != options.Partitions || c.Words() != uint64(len(list)) {
		t.Fatalf("got %d sections and %d words: %v", len(sections), c.Words(), err)
	}

	counts, want := map[string]uint64{}, make([]lineEncoder, options.Partitions)
	for _, word := range list {
		counts[word]++
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(list))) {
		want[count.Partition([]byte(word), options.Partitions)].Add([]byte(word), counts[word])
	}
	for partition, section := range sections {
		var got lineEncoder
		sources := []shuffle.Source{shuffle.FileSource("run", bytes.NewReader(run.Bytes()), section)}
		_, err := shuffle.Merger{Memory: 48 << 20}.Merge(context.Background(), sources, &got)
		if err != nil || !bytes.Equal(got.Bytes(), want[partition].Bytes()) {
			t.Fatalf("partition %d is %.200q (%v), want %.200q", partition, got.Bytes(), err, want[partition].Bytes())
		}
	}
	return len(c.spills)
}

func TestRunEqualsANaiveCount(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		list := make([]string, rapid.SampledFrom([]int{0, 1, 50, 1000}).Draw(t, "words"))
		for i := range list {
			if i == len(list)-1 || random.IntN(10) > 0 {
				list[i] = fmt.Sprintf("%0*d", random.IntN(4)*8, random.IntN(200))
			}
		}
		checkRun(t, Options{
			Memory:     rapid.SampledFrom([]int64{12 << 10, 40 << 10, 40 << 20}).Draw(t, "memory"),
			Partitions: rapid.SampledFrom([]int{1, 2, 5, 1024}).Draw(t, "partitions"),
			Compress:   rapid.Bool().Draw(t, "compress"),
			SpillDir:   dir,
		}, list)
	})
}

func TestLongestWordsInTheLeastMemory(t *testing.T) {
	prefix := strings.Repeat("w", words.MaxLength-1)
	list := []string{"w", prefix + "b", "x", prefix + "a", "w", prefix + "b"}
	if spills := checkRun(t, Options{Memory: 40 << 20, Partitions: 1, SpillDir: t.TempDir()}, list); spills < 3 {
		t.Errorf("%d spills cannot have kept to the budget", spills)
	}
}

func TestMissingSpillFolderIsNamed(t *testing.T) {
	c := New(t.Context(), Options{Memory: 1, Partitions: 1, SpillDir: filepath.Join(t.TempDir(), "absent")})
	defer c.Close()
	if err := add(c, []string{"one", "two"}); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Fatalf("got %v", err)
	}
}

func TestCombinerStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := New(ctx, Options{Memory: 40 << 20, Partitions: 1})
	defer c.Close()
	before := add(c, []string{"one"})
	cancel()
	after := add(c, []string{"two"})
	if _, err := c.WriteRun(io.Discard); before != nil || !errors.Is(after, context.Canceled) || !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v before, and %v and %v after", before, after, err)
	}
}

func BenchmarkTinyTask(b *testing.B) {
	for _, partitions := range []int{1, 1024} {
		b.Run(fmt.Sprint(partitions, "-partitions"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c := New(b.Context(), Options{Memory: 900 << 20, Partitions: partitions})
				if err := add(c, []string{"a", "few", "words"}); err != nil {
					b.Fatal(err)
				}
				if _, err := c.WriteRun(io.Discard); err != nil {
					b.Fatal(err)
				}
				c.Close()
			}
		})
	}
}
