package shuffle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type counts map[string]uint64

type lineEncoder struct{ lines []byte }

func (e *lineEncoder) Add(word []byte, count uint64) {
	e.lines = append(strconv.AppendUint(append(append(e.lines, word...), '\t'), count, 10), '\n')
}

func (e *lineEncoder) Flush() []byte {
	lines := e.lines
	e.lines = lines[:0]
	return lines
}

type lineSink struct {
	out  io.Writer
	huge lineEncoder
}

func (*lineSink) NewEncoder() Encoder { return new(lineEncoder) }

func (s *lineSink) WriteBatch(lines []byte) error {
	_, err := s.out.Write(lines)
	return err
}

func (s *lineSink) WriteHuge(word []byte, count uint64) error {
	s.huge.Add(word, count)
	return s.WriteBatch(s.huge.Flush())
}

func (c counts) lines() string {
	var encoder lineEncoder
	for _, word := range slices.Sorted(maps.Keys(c)) {
		encoder.Add([]byte(word), c[word])
	}
	return string(encoder.Flush())
}

func (c counts) write(t rapid.TB, compress bool) ([]byte, Section) {
	var run bytes.Buffer
	writer := NewWriter(&run, compress)
	for _, word := range slices.Sorted(maps.Keys(c)) {
		if err := writer.Add([]byte(word), c[word]); err != nil {
			t.Fatal(err)
		}
	}
	section, err := writer.EndSection()
	if err != nil {
		t.Fatal(err)
	}
	return run.Bytes(), section
}

func (c counts) source(t rapid.TB, compress bool) Source { return sourceOf(c.write(t, compress)) }

func sourceOf(run []byte, section Section) Source {
	return FileSource("the-run", bytes.NewReader(run), section)
}

func numbered(n, step int) counts {
	c := counts{}
	for i := range n {
		c[fmt.Sprintf("word-%d", i*step)] = uint64(i%200 + 1)
	}
	return c
}

var roomy = Merger{Memory: 48 << 20, Parallelism: 2}

func mergeToLines(m Merger, sources ...Source) (string, Totals, error) {
	var out strings.Builder
	totals, err := m.Merge(context.Background(), sources, &lineSink{out: &out})
	return out.String(), totals, err
}

func TestMergeEqualsAMap(t *testing.T) {
	dir, padding := t.TempDir(), strings.Repeat("\x00", hugeWord+2)
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		// Long words make many blocks and batches from few entries.
		lengths := rapid.SampledFrom([][]int{{0, 1, 7, 8}, {0, 3, 900, 9000}, {0, 0, 1, 2, 9000, hugeWord - 1, hugeWord, hugeWord + 1}}).Draw(t, "lengths")
		vocabulary := rapid.SampledFrom([]int{1, 12, 1000}).Draw(t, "vocabulary")
		sources := make([]Source, rapid.IntRange(0, 9).Draw(t, "sources"))
		want, wantTotals := counts{}, Totals{}
		for i := range sources {
			run := counts{}
			for range random.IntN(min(300, 2_000_000/slices.Max(lengths))) {
				word := []string{"", "\xff\xff\xff\xff\xff\xff\xff\xff", strconv.Itoa(random.IntN(vocabulary))}[min(random.IntN(9), 2)]
				word += padding[:lengths[random.IntN(len(lengths))]]
				count := 1 + random.Uint64N(1<<random.IntN(40))
				run[word] += count
				want[word] += count
				wantTotals.Words += count
			}
			sources[i] = run.source(t, random.IntN(2) == 0)
		}
		wantTotals.Distinct = uint64(len(want))

		var done, total int64
		got, totals, err := mergeToLines(Merger{
			Memory:      rapid.SampledFrom([]int64{1, 5 << 20, 48 << 20}).Draw(t, "memory"),
			Parallelism: rapid.IntRange(1, 4).Draw(t, "parallelism"),
			SpillDir:    dir,
			OnProgress:  func(d, t int64) { done, total = d, t },
		}, sources...)
		if err != nil || got != want.lines() || totals != wantTotals {
			t.Fatalf("got %v (%v), want %v, or the lines differ", totals, err, wantTotals)
		}
		if done != total {
			t.Fatalf("progress ended at %d of %d", done, total)
		}
	})
}

type onClose struct {
	io.Reader
	close func()
}

func (c onClose) Close() error { c.close(); return nil }

func TestThousandsOfSourcesAreOpenedFewAtATime(t *testing.T) {
	var mutex sync.Mutex
	var open, mostOpen int
	change := func(by int) {
		mutex.Lock()
		defer mutex.Unlock()
		open += by
		mostOpen = max(mostOpen, open)
	}
	want, firstGroup := counts{}, sync.WaitGroup{}
	firstGroup.Add(maxOpen)
	sources := make([]Source, maxOpen*maxOpen+100)
	for i := range sources {
		own := strconv.Itoa(i)
		run, section := counts{"all": 1, own: 2}.write(t, false)
		want["all"]++
		want[own] = 2
		sources[i] = Source{Section: section, Open: func(context.Context) (io.ReadCloser, error) {
			change(1)
			if i < maxOpen {
				firstGroup.Done()
				firstGroup.Wait() // for ever, unless they are opened concurrently
			}
			return onClose{bytes.NewReader(run), func() { change(-1) }}, nil
		}}
	}
	got, _, err := mergeToLines(Merger{Memory: 48 << 20, Parallelism: 2, SpillDir: t.TempDir()}, sources...)
	if err != nil || got != want.lines() {
		t.Errorf("the lines differ: %v", err)
	}
	if open != 0 || mostOpen != maxOpen {
		t.Errorf("%d sources were open at once, and %d still are", mostOpen, open)
	}
}

func TestOverflowNamesTheWord(t *testing.T) {
	for _, word := range []string{"many", "many" + strings.Repeat("!", hugeWord)} {
		_, _, err := mergeToLines(roomy, counts{word: math.MaxUint64}.source(t, false), counts{word: 1}.source(t, false))
		if err == nil || !strings.Contains(err.Error(), `"many`) {
			t.Errorf("got %v, want an error that names the word", err)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOutagesAreNotCorruption(t *testing.T) {
	run, section := numbered(10_000, 1).write(t, false)
	outage := io.ErrUnexpectedEOF // what a broken connection gives
	for name, open := range map[string]func(context.Context) (io.ReadCloser, error){
		"open": func(context.Context) (io.ReadCloser, error) { return nil, outage },
		"read": func(context.Context) (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(bytes.NewReader(run[:len(run)/2]), iotest.ErrReader(outage))), nil
		},
	} {
		_, _, err := mergeToLines(roomy, sourceOf(run, section), Source{Section: section, Name: "far-away", Open: open})
		if !errors.Is(err, outage) || errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), "far-away") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := roomy.Merge(t.Context(), []Source{sourceOf(run, section)}, &lineSink{out: failingWriter{outage}}); !errors.Is(err, outage) {
		t.Errorf("write: got %v", err)
	}
}

func TestMergeStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m, batches := roomy, 0
	m.OnProgress = func(int64, int64) { batches++; cancel() }
	_, err := m.Merge(ctx, []Source{numbered(100_000, 1).source(t, false)}, &lineSink{out: io.Discard})
	if !errors.Is(err, context.Canceled) || batches != 1 {
		t.Fatalf("got %v after %d batches", err, batches)
	}
}

func BenchmarkMerge(b *testing.B) {
	const entries = 1 << 20
	for _, n := range []int{2, 16, 64} {
		sources := make([]Source, n)
		for i := range sources {
			sources[i] = numbered(entries/n, i+1).source(b, false)
		}
		b.Run(fmt.Sprint(n, "-sources"), func(b *testing.B) {
			for b.Loop() {
				if _, err := (Merger{Memory: 256 << 20, Parallelism: 1}).Merge(b.Context(), sources, &lineSink{out: io.Discard}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*entries), "ns/entry")
		})
	}
}
