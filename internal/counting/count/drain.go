package count

import (
	"context"
	"encoding/binary"
	"math"
	"math/big"
)

// Drain calls emit for each word, in order of Partition and then of bytes, and
// leaves the table empty, also after an error. A word is valid during its call.
func (t *Table) Drain(ctx context.Context, partitions int, emit func(partition int, word []byte, count uint64) error) error {
	defer t.Reset()
	if t.Len() == 0 {
		return nil
	}
	t.lastShortSlots = min(len(t.short.slots.items), 2*t.short.used)
	t.lastLongSlots = min(len(t.long.slots.items), 2*t.long.used)
	// The memory of the free slots is given back first, so that the entries can have it.
	t.long.slots.free()
	if err := t.short.slots.resize(packShort(t.short.slots.items)); err != nil {
		return err
	}
	entries, err := newArray[entry](t.Len())
	if err != nil {
		return err
	}
	defer entries.free()
	scratch, err := newArray[entry](min(t.Len(), sortScratch))
	if err != nil {
		return err
	}
	defer scratch.free()

	s := &sorter{
		storage: [2][]byte{t.long.arena.bytes(), t.short.slots.bytes()},
		entries: t.list(entries.items),
		scratch: scratch.items,
	}
	sizes := s.start(partitions)
	partition, done := 0, ctx.Done()
	for sorted := s.next(); sorted != nil; sorted = s.next() {
		select {
		case <-done:
			return context.Cause(ctx)
		default:
		}
		for _, e := range sorted {
			for sizes[partition] == 0 {
				partition++
			}
			sizes[partition]--
			record := s.record(e)
			if err := emit(partition, record[countSize:][:e.length()], binary.NativeEndian.Uint64(record)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Empty is Drain in no order, which saves the sort.
func (t *Table) Empty(emit func(word []byte, count uint64) error) error {
	defer t.Reset()
	slots := t.short.slots.items
	slots = slots[:packShort(slots)]
	// In the order of their hashes, the words would pile up at one end of any table that they are added to.
	step, at := scatteringStep(len(slots)), 0
	for range slots {
		if err := emit(slots[at].key[:slots[at].key[maxShort]-1], slots[at].count); err != nil {
			return err
		}
		if at += step; at >= len(slots) {
			at -= len(slots)
		}
	}
	for offset := lengthSize; offset < t.long.end; {
		word := t.long.wordAt(offset)
		if err := emit(word, binary.NativeEndian.Uint64(t.long.arena.items[offset:])); err != nil {
			return err
		}
		offset += recordHeader + len(word)
	}
	return nil
}

// scatteringStep returns a step that visits each of n places once, and spreads its visits evenly from the start.
func scatteringStep(n int) int {
	step := int64(float64(n) / math.Phi)
	for new(big.Int).GCD(nil, nil, big.NewInt(step), big.NewInt(int64(n))).Int64() > 1 {
		step++
	}
	return int(step)
}

// list fills in an entry for each word, with its first key. The short slots must be packed.
func (t *Table) list(entries []entry) []entry {
	for i := range t.short.slots.items {
		slot := &t.short.slots.items[i]
		length := int(slot.key[maxShort]) - 1
		entries[i] = entry{key: keyOf(slot.key[:], length), offset: uint32(i * shortSlotSize), size: uint32(length) | inSlot}
	}
	for n, offset := t.short.used, lengthSize; offset < t.long.end; n++ {
		word := t.long.wordAt(offset)
		entries[n] = entry{key: keyOf(word, len(word)), offset: uint32(offset), size: uint32(len(word))}
		offset += recordHeader + len(word)
	}
	return entries
}

// start prepares the sort, and returns each partition's size.
// It sorts by partition first, as if the partition's number were a prefix of each word.
func (s *sorter) start(partitions int) []int {
	sizes, all := make([]int, partitions), bucket{end: uint32(len(s.entries))}
	if partitions == 1 {
		sizes[0] = len(s.entries)
	} else {
		all.depth = -keyBytes
		for i, e := range s.entries {
			partition := Partition(s.word(e), partitions)
			s.entries[i].key = uint64(partition)
			sizes[partition]++
		}
	}
	s.pending = append(s.pending, all)
	return sizes
}
