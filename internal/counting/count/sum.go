package count

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// Sum adds up the counts that the table has for the words of a batch. It appends the positions of the others to missing, in no order.
func (t *Table) Sum(batch words.Batch, missing []words.Position) (sum uint64, _ []words.Position) {
	g, text := &t.group, batch.Text[:len(batch.Text)+words.Padding]
	for positions := range slices.Chunk(batch.Positions, groupSize) {
		g.fill(text, positions)
		fetchHomes(t.short.slots.items, g.short[:g.shorts])
		for i := range g.short[:g.shorts] {
			count := t.short.countOf(&g.short[i])
			if sum += count; count == 0 {
				missing = append(missing, positions[g.short[i].pos])
			}
		}
		for _, i := range g.long[:g.longs] {
			count := t.long.countOf(text[positions[i].Start:positions[i].End])
			if sum += count; count == 0 {
				missing = append(missing, positions[i])
			}
		}
	}
	return sum, missing
}

func (t *shortTable) countOf(word *shortWord) uint64 {
	slots := t.slots.items
	for at := home(word.hash, len(slots)); t.used > 0; at = after(at, len(slots)) {
		if slot := &slots[at]; (slot.low()^word.low)|(slot.high()^word.high) == 0 || slot.high() == 0 {
			return slot.count
		}
	}
	return 0
}

func (t *longTable) countOf(word []byte) uint64 {
	hash, slots := hashLong(word), t.slots.items
	for at := home(hash, len(slots)); t.used > 0; at = after(at, len(slots)) {
		if at = t.probe(hash, at); slots[at].offset == 0 {
			break
		} else if offset := int(slots[at].offset); bytes.Equal(t.wordAt(offset), word) {
			return binary.NativeEndian.Uint64(t.arena.items[offset:])
		}
	}
	return 0
}
