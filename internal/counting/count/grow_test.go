package count

import (
	"testing"

	"pgregory.net/rapid"
)

// Hashes at both ends of the range make the long searches that wrap around, or that start before the part that is done.
func TestGrowingKeepsEverySlotWithinReach(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(minSlots, 4*growStep).Draw(t, "slots")
		hashes := rapid.OneOf(rapid.Uint32(), rapid.Uint32Max(3), rapid.Uint32Min(1<<32-4))
		var table longTable
		if err := table.resize(size, 0, 0); err != nil {
			t.Fatal(err)
		}
		want := make([]longSlot, rapid.IntRange(0, 3*size/4).Draw(t, "used"))
		search := func(slot longSlot) *longSlot {
			slots := table.slots.items
			at := home(slot.hash, len(slots))
			for slots[at] != slot && slots[at].offset != 0 {
				at = after(at, len(slots))
			}
			return &slots[at]
		}
		for i := range want {
			want[i] = longSlot{hashes.Draw(t, "hash"), uint32(i + 1)}
			*search(want[i]) = want[i]
		}
		if err := table.resize(size+rapid.IntRange(1, 2*size).Draw(t, "more"), 0, 0); err != nil {
			t.Fatal(err)
		}
		for _, slot := range want {
			if *search(slot) != slot {
				t.Fatalf("%v is lost", slot)
			}
		}
	})
}
