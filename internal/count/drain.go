package count

import (
	"context"
	"encoding/binary"
)

// Drain calls emit for each word, in order of Partition and then of bytes, and
// leaves the table empty, also after an error. A word is valid during its call.
func (t *Table) Drain(ctx context.Context, partitions int, emit func(partition int, word []byte, count uint64) error) error {
	defer t.Reset()
	if t.Len() == 0 {
		return nil
	}
	t.long.slots.free()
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

	s := &sorter{homes: [2][]byte{t.long.arena.items, t.short.slots.bytes()}, scratch: scratch.items}
	t.list(entries.items[:0])
	rest := entries.items
	for partition, size := range s.partition(rest, partitions) {
		part := rest[:size]
		rest = rest[size:]
		s.sortFrom(part, 0)
		for len(part) > 0 {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			next := part[:min(len(part), fetchAhead)]
			part = part[len(next):]
			s.prefetch(next, 0, 48)
			for _, e := range next {
				record := s.record(e)
				if err := emit(partition, record[countSize:][:e.length()], binary.NativeEndian.Uint64(record)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// list appends an entry for each word to a slice with room for them all.
func (t *Table) list(entries []entry) []entry {
	for i := range t.short.slots.items {
		if size := t.short.slots.items[i].key[maxShort]; size != 0 {
			entries = append(entries, entry{offset: uint32(i * shortSlotSize), size: uint32(size-1) | inSlot})
		}
	}
	for offset := lengthSize; offset < t.long.end; {
		length := len(t.long.wordAt(offset))
		entries = append(entries, entry{offset: uint32(offset), size: uint32(length)})
		offset += recordHeader + length
	}
	return entries
}
