package shuffle

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func checkMemory(t *testing.T, memory int64, sources []Source) {
	t.Helper()
	var peak int64
	before := liveHeap()
	m := Merger{Memory: memory, Parallelism: 8, SpillDir: t.TempDir(), OnProgress: func(int64, int64) {
		peak = max(peak, liveHeap()-before)
	}}
	if _, err := m.Merge(t.Context(), sources, &lineSink{out: io.Discard}); err != nil {
		t.Fatal(err)
	}
	if peak > memory {
		t.Errorf("the merge held %d bytes of %d", peak, memory)
	}
	runtime.KeepAlive(sources)
}

// Sorted input makes runs that do not overlap, so each in turn fills whole batches.
func TestMemoryWithSourcesThatDoNotOverlap(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	sources := make([]Source, 24)
	for i := range sources {
		run, word := counts{}, make([]byte, 500)
		for range 2000 {
			_, _ = random.Read(word) // never fails
			binary.BigEndian.PutUint16(word, uint16(i))
			run[string(word)] = 1
		}
		sources[i] = run.source(t, false)
	}
	checkMemory(t, 20<<20, sources)
}

func TestMemoryWithTheLongestWords(t *testing.T) {
	prefix := strings.Repeat("w", 16<<20-1)
	a, b := counts{"a": 1, prefix + "a": 1, prefix + "c": 1}.source(t, false), counts{prefix + "b": 1, "z": 1}.source(t, false)
	checkMemory(t, 48<<20, []Source{a, b, a, b})
}
