package count

import (
	"context"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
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
	entries, err := t.list()
	if err != nil {
		return err
	}
	scratch, err := newArray[entry](min(len(entries), sortScratch))
	if err != nil {
		return err
	}
	defer scratch.free()

	s := &sorter{arena: t.long.arena.bytes(), entries: entries, scratch: scratch.items}
	sizes, err := s.start(partitions)
	if err != nil {
		return err
	}
	partition, done := 0, ctx.Done()
	for from := 0; from < len(entries); from += drainStep {
		select {
		case <-done:
			return context.Cause(ctx)
		default:
		}
		s.sortUpTo(from + 3*drainStep)
		s.prefetch(from + 2*drainStep)
		for i := from; i < min(from+drainStep, len(entries)); i++ {
			for sizes[partition] == 0 {
				partition++
			}
			sizes[partition]--
			word, count := s.read(&entries[i])
			if err := emit(partition, word, count); err != nil {
				return err
			}
		}
	}
	return nil
}

// DrainUnsorted is Drain in no order.
func (t *Table) DrainUnsorted(emit func(word []byte, count uint64) error) error {
	defer t.Reset()
	slots := t.short.slots.items
	slots = slots[:packShort(slots)]
	// In the order of their hashes, the words would pile up at one end of any table that they are added to.
	step, at := scatteringStep(len(slots)), 0
	var offsets [2 * drainStep]uint32
	for left := len(slots); left > 0; left -= len(offsets) {
		some := offsets[:min(left, len(offsets))]
		for i := range some {
			some[i] = uint32(at * shortSlotSize)
			if at += step; at >= len(slots) {
				at -= len(slots)
			}
		}
		prefetch(t.short.slots.bytes(), some, shortSlotSize-1)
		for _, offset := range some {
			slot := &slots[offset/shortSlotSize]
			if err := emit(slot.key[:slot.key[maxShort]-1], slot.count); err != nil {
				return err
			}
		}
	}
	for offset, word := range t.long.records {
		if err := emit(word, binary.NativeEndian.Uint64(t.long.arena.items[offset:])); err != nil {
			return err
		}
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

// list turns the short slots into an entry for each word. The memory of the long slots is given back first, so that the entries can have it.
func (t *Table) list() ([]entry, error) {
	t.long.slots.free()
	packShort(t.short.slots.items)
	if err := t.short.slots.resize(t.Len()); err != nil {
		return nil, err
	}
	entries, n := t.short.slots.items, t.short.used
	for offset, word := range t.long.records {
		entries[n].count = uint64(len(word))<<32 | uint64(offset)
		entries[n].setKey(word)
		n++
	}
	return entries, nil
}

// start prepares the sort by putting each partition's entries together, and returns their numbers.
func (s *sorter) start(partitions int) (sizes []uint32, _ error) {
	if partitions == 1 {
		s.pending = append(s.pending, bucket{end: uint32(len(s.entries))})
		return []uint32{uint32(len(s.entries))}, nil
	}
	owners, err := newArray[uint16](len(s.entries))
	if err != nil {
		return nil, err
	}
	defer owners.free()
	sizes, owner := make([]uint32, partitions), owners.items
	for i := range s.entries {
		word, _ := s.read(&s.entries[i])
		owner[i] = uint16(Partition(word, partitions))
		sizes[owner[i]]++
	}

	next, ends, end := make([]uint32, partitions), make([]uint32, partitions), uint32(len(s.entries))
	for partition, size := range slices.Backward(sizes) {
		next[partition], ends[partition] = end-size, end
		if size > 0 {
			s.pending = append(s.pending, bucket{start: end - size, end: end})
		}
		end -= size
	}
	// The sweep is that of distributeInPlace, but an entry has no room for its owner, which must move with it.
	for !slices.Equal(next, ends) {
		for partition, end := range ends {
			for i := next[partition]; i < end; i++ {
				to := next[owner[i]]
				next[owner[i]]++
				s.entries[i], s.entries[to], owner[i], owner[to] = s.entries[to], s.entries[i], owner[to], owner[i]
			}
		}
	}
	return sizes, nil
}
