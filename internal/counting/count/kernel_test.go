package count

import (
	"encoding/binary"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// checkKernels compares the kernels in use with their versions in Go.
func checkKernels(t *testing.T, batch words.Batch) {
	t.Helper()
	text := batch.Text[:len(batch.Text)+words.Padding]
	// So few slots make long probes, which wrap around.
	var gotTable, wantTable shortTable
	gotTable.slots.items = make([]shortSlot, len(batch.Positions)+1)
	wantTable.slots.items = make([]shortSlot, len(batch.Positions)+1)

	var got, want group
	got.fill(text, batch.Positions)
	want.fillGeneric(text, batch.Positions)
	if !slices.Equal(got.short[:got.shorts], want.short[:want.shorts]) ||
		!slices.Equal(got.long[:got.longs], want.long[:want.longs]) {
		t.Fatalf("the groups of %v in %q differ", batch.Positions, batch.Text)
	}
	gotTable.add(got.short[:got.shorts], nil)
	wantTable.addGeneric(want.short[:want.shorts], nil)
	for some := range slices.Chunk(got.short[:got.shorts], homeStep) {
		if countAtHome(gotTable.slots.items, some) != countAtHomeGeneric(wantTable.slots.items, some) {
			t.Fatalf("different words of %v in %q are in their first slot", batch.Positions, batch.Text)
		}
	}
	if !slices.Equal(gotTable.slots.items, wantTable.slots.items) || gotTable.used != wantTable.used {
		t.Fatalf("the slots for %v in %q differ", batch.Positions, batch.Text)
	}
}

func FuzzKernels(f *testing.F) {
	var everyLength []byte
	for i := range groupSize {
		everyLength = append(everyLength, byte(i%5), byte(i%41))
	}
	f.Add("a\x00\x00\x00\xffthe quick brown fox jumps over the lazy dog", everyLength)
	f.Add("", []byte{})
	f.Fuzz(func(t *testing.T, text string, startsAndLengths []byte) {
		batch := batchOf(text)
		batch.Positions = nil
		for i := range min(len(startsAndLengths)/2, groupSize) {
			start := min(int(startsAndLengths[2*i]), len(text))
			end := min(start+int(startsAndLengths[2*i+1]), len(text))
			batch.Positions = append(batch.Positions, words.Position{Start: uint32(start), End: uint32(end)})
		}
		checkKernels(t, batch)
	})
}

func TestSortKeysEqualsItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.OneOf(rapid.Uint64(), rapid.SampledFrom([]uint64{0, 1, 1<<63 - 1, 1 << 63, 1<<64 - 1}))
		half := rapid.IntRange(0, 1).Draw(t, "half")
		got := make([]entry, rapid.IntRange(0, fewEntries).Draw(t, "entries"))
		for i := range got {
			got[i].count = uint64(i)
			binary.BigEndian.PutUint64(got[i].key[8*half:], keys.Draw(t, "key"))
		}
		want := slices.Clone(got)
		if sortKeys(got, make([]entry, len(got)), half) != sortKeysGeneric(want, half) || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v, or the ties differ", got, want)
		}
	})
}

func TestSpanOutsideItsTextPanics(t *testing.T) {
	batch, table := batchOf("word"), NewTable(1<<20)
	batch.Positions[0] = words.Position{Start: 1 << 30, End: 1<<30 + 4}
	defer func() {
		if recover() == nil {
			t.Error("the pos was counted")
		}
	}()
	_, _ = table.Add(batch)
}
