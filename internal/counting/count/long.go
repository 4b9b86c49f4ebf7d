package count

import (
	"bytes"
	"encoding/binary"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// The arena is a sequence of records, in the machine's byte order:
//
//	| length: 4 | count: 8 | word |
//	            ^ the record's offset, which is thus never 0
const (
	lengthSize   = 4
	countSize    = 8
	recordHeader = lengthSize + countSize
	longSlotSize = 8
	// longReach is how far into a record the prefetch goes. Most records are shorter.
	longReach = 56
	// probeReach is how far past its first slot a search is prefetched.
	probeReach = 4 * longSlotSize
)

// longSlot is free if its offset is 0.
type longSlot struct{ hash, offset uint32 }

type longTable struct {
	slots array[longSlot]
	used  int
	arena array[byte]
	end   int // where the arena's last record ends
}

// longWords holds the long words of a group between the stages of counting them.
type longWords struct {
	hashes [groupSize]uint32
	// starts holds the slots at which their searches go on.
	starts [groupSize]uint32
	// offsets is what a stage prefetches.
	offsets [groupSize]uint32
}

// fetchSlots hashes the chosen positions, and starts to fetch their slots.
func (t *longTable) fetchSlots(text []byte, positions []words.Position, chosen []uint32, w *longWords) {
	for i, index := range chosen {
		w.hashes[i] = hashLong(text[positions[index].Start:positions[index].End])
		w.offsets[i] = uint32(home(w.hashes[i], len(t.slots.items)) * longSlotSize)
	}
	prefetch(t.slots.bytes(), w.offsets[:len(chosen)], probeReach)
}

// fetchRecords starts to fetch the first record that has the hash of each of n words.
func (t *longTable) fetchRecords(n int, w *longWords) {
	for i, hash := range w.hashes[:n] {
		at := t.probe(hash, home(hash, len(t.slots.items)))
		w.starts[i], w.offsets[i] = uint32(at), t.slots.items[at].offset
	}
	prefetch(t.arena.items, w.offsets[:n], longReach)
}

// add counts the chosen positions. The caller must have made room for them.
func (t *longTable) add(text []byte, positions []words.Position, chosen []uint32, w *longWords, counts []uint64) {
	slots, arena := t.slots.items, t.arena.items
	for i, index := range chosen {
		word, hash, count := text[positions[index].Start:positions[index].End], w.hashes[i], countAt(counts, index)
		for at := int(w.starts[i]); count > 0; at = after(at, len(slots)) {
			at = t.probe(hash, at)
			offset := int(slots[at].offset)
			if offset == 0 {
				slots[at] = longSlot{hash, t.appendRecord(word, count)}
				break
			}
			if bytes.Equal(t.wordAt(offset), word) {
				binary.NativeEndian.PutUint64(arena[offset:], binary.NativeEndian.Uint64(arena[offset:])+count)
				break
			}
		}
	}
}

// probe returns the first slot, starting from at, that is free or has the hash.
func (t *longTable) probe(hash uint32, at int) int {
	slots := t.slots.items
	for slots[at].hash != hash && slots[at].offset != 0 {
		at = after(at, len(slots))
	}
	return at
}

func (t *longTable) wordAt(offset int) []byte {
	length := binary.NativeEndian.Uint32(t.arena.items[offset-lengthSize:])
	return t.arena.items[offset+countSize:][:length]
}

// records yields the offset and the word of each record.
func (t *longTable) records(yield func(offset int, word []byte) bool) {
	for offset := lengthSize; offset < t.end; {
		word := t.wordAt(offset)
		if !yield(offset, word) {
			return
		}
		offset += recordHeader + len(word)
	}
}

func (t *longTable) appendRecord(word []byte, count uint64) (offset uint32) {
	record := t.arena.items[t.end:]
	binary.NativeEndian.PutUint32(record, uint32(len(word)))
	binary.NativeEndian.PutUint64(record[lengthSize:], count)
	copy(record[recordHeader:], word)
	offset = uint32(t.end + lengthSize)
	t.end += recordHeader + len(word)
	t.used++
	return offset
}

// resize makes room for size slots and arenaSize bytes of records. An arena that
// outgrows the heap is mapped at its limit, so that it need not move again: only
// the pages in use take memory.
func (t *longTable) resize(size, arenaSize, arenaLimit int) error {
	if arenaSize > len(t.arena.items) {
		if 2*arenaSize < mapFrom {
			arenaSize *= 2
		} else {
			arenaSize = max(arenaSize, arenaLimit)
		}
		grown, err := newArray[byte](arenaSize)
		if err != nil {
			return err
		}
		copy(grown.items, t.arena.items[:t.end])
		t.arena.free()
		t.arena = grown
	}
	return growSlots(&t.slots, size, func(old []longSlot, hashes []uint32) int {
		used := 0
		for _, slot := range old {
			old[used], hashes[used] = slot, slot.hash
			used += int(-uint64(slot.offset) >> 63)
		}
		return used
	})
}
