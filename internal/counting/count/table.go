// Package count adds up words in a fixed amount of memory, and gives them back sorted.
//
// A Table is two open-addressing hash tables. Short words, which are most of any text, are
// stored in their slots, so counting one touches one place in memory. Long words are
// stored in an arena that their slots point into. Words are taken a group at a
// time, in stages, so that the cache misses of a group overlap.
package count

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/wordmill/wordmill/internal/counting/words"
)

const (
	// maxMemory keeps offsets within 32 bits.
	maxMemory = math.MaxUint32 - hugePage
	// minSlots is the size of a new hash table.
	minSlots = 64
)

// Table counts words. It is not safe for concurrent use, and the caller must Reset
// it at the end, because most of its memory is outside the Go heap.
type Table struct {
	memory int
	total  uint64
	short  shortTable
	long   longTable
	group  group
	// A table that was filled once is likely to fill again, so it grows
	// directly to the size that it needed.
	lastShortSlots, lastLongSlots int
}

// NewTable returns a Table that holds at most memory bytes, also while it grows
// and sorts. An empty table takes one word whatever its size.
func NewTable(memory int64) *Table {
	// Each of three arrays may end in a huge page that is partly used.
	overhead := min(3*hugePage+sortScratch*shortSlotSize, memory/4)
	return &Table{memory: int(min(memory-overhead, maxMemory))}
}

// Len returns the number of distinct words in the table.
func (t *Table) Len() int { return t.short.used + t.long.used }

// Total returns the sum of all counts ever added, including those before a Reset or Drain.
func (t *Table) Total() uint64 { return t.total }

// Add counts the words of a batch, and returns how many of its positions it took.
// If it took fewer than all, the table is full and must be drained before it takes more.
func (t *Table) Add(batch words.Batch) (int, error) {
	text := batch.Text[:len(batch.Text)+words.Padding]
	taken, size := 0, groupSize
	for taken < len(batch.Positions) {
		positions := batch.Positions[taken:min(taken+size, len(batch.Positions))]
		t.group.fill(text, positions)
		fits, err := t.makeRoom(t.group.recordBytes(positions))
		if err != nil {
			return taken, err
		}
		if !fits {
			if size = len(positions) / 2; size == 0 {
				break
			}
			continue
		}
		var counts []uint64
		if batch.Counts != nil {
			counts = batch.Counts[taken:][:len(positions)]
		}
		if err := t.addToTotal(text, positions, counts); err != nil {
			return taken, err
		}
		t.addGroup(text, positions, counts)
		taken += len(positions)
	}
	return taken, nil
}

// addGroup alternates between short and long words, so that each step works while the memory for the next one is fetched.
func (t *Table) addGroup(text []byte, positions []words.Position, counts []uint64) {
	g := &t.group
	short, long := g.short[:g.shorts], g.long[:g.longs]
	t.long.fetchSlots(text, positions, long, &g.longWords)
	fetchHomes(t.short.slots.items, short)
	if counts == nil {
		short = t.short.addAtHome(short)
	}
	t.long.fetchRecords(g.longs, &g.longWords)
	t.short.add(short, counts)
	t.long.add(text, positions, long, &g.longWords, counts)
}

// addToTotal is the only check for overflow, because no count can be greater than the total.
func (t *Table) addToTotal(text []byte, positions []words.Position, counts []uint64) error {
	if counts == nil && t.total <= math.MaxUint64-groupSize {
		t.total += uint64(len(positions))
		return nil
	}
	total := t.total
	for i, pos := range positions {
		var carry uint64
		if total, carry = bits.Add64(total, countAt(counts, uint32(i)), 0); carry != 0 {
			return fmt.Errorf("the total count no longer fits in 64 bits at the word %.80q", text[pos.Start:pos.End])
		}
	}
	t.total = total
	return nil
}

func countAt(counts []uint64, i uint32) uint64 {
	if counts == nil {
		return 1
	}
	return counts[i]
}

// makeRoom grows the table to take the group even if all its words are new, or
// reports that this would exceed the memory limit.
func (t *Table) makeRoom(recordBytes int) (bool, error) {
	shorts, longs := t.short.used+t.group.shorts, t.long.used+t.group.longs
	arena := t.long.end + recordBytes
	shortSlots, longSlots := len(t.short.slots.items), len(t.long.slots.items)
	// The sort needs each word's partition, and more short slots if there are not enough for all the words.
	sorting := 2 * (shorts + longs)
	if shorts+longs > shortSlots {
		sorting += (shorts + longs) * shortSlotSize
	}

	// Old and new slots exist together while a table grows. What the sort needs
	// takes the place of the long words' slots.
	free, long := t.memory-arena, longSlots*longSlotSize
	limit := min(free-long-shortSlots*shortSlotSize, free-max(long, sorting)) / shortSlotSize
	shortSlots = slotsFor(shorts, shortSlots, t.lastShortSlots, limit)
	free -= shortSlots * shortSlotSize
	longSlots = slotsFor(longs, longSlots, t.lastLongSlots, (free-long)/longSlotSize)

	crowded := 4*shorts > 3*shortSlots || 4*longs > 3*longSlots
	if crowded || max(longSlots*longSlotSize, sorting) > free {
		if t.Len() > 0 || shorts+longs > 1 {
			return false, nil
		}
		shortSlots, longSlots = minSlots, minSlots
	}
	if err := t.short.resize(shortSlots); err != nil {
		return false, err
	}
	return true, t.long.resize(longSlots, arena, t.memory)
}

// slotsFor returns the size that a hash table should have to hold n words.
// Growing stops at limit, and is not worth it for a small gain.
func slotsFor(n, slots, expected, limit int) int {
	// A large table is filled further, since fresh memory then costs more than longer searches do.
	const large = 1 << 18
	if 8*n <= 5*slots || slots >= large && 4*n <= 3*slots {
		return slots
	}
	if grown := min(max(2*slots, 2*n, expected, minSlots), limit); grown > slots+slots/4 {
		return grown
	}
	return slots
}

// Reset empties the table and frees its memory.
func (t *Table) Reset() {
	t.short.slots.free()
	t.long.slots.free()
	t.long.arena.free()
	t.short, t.long = shortTable{}, longTable{}
}
