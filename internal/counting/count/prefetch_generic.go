//go:build !(amd64 || arm64) || purego

package count

import "runtime"

// prefetch brings the byte at each offset, and the byte that is reach bytes after it,
// into the cache. Go has no prefetch, but the CPU overlaps loads whose results are not needed yet.
func prefetch(memory []byte, offsets []uint32, reach int) {
	var sum byte
	for _, offset := range offsets {
		sum += memory[offset] + memory[min(int(offset)+reach, len(memory)-1)]
	}
	runtime.KeepAlive(sum)
}

// fetchHomes is prefetch for the first slot of each word's search. The slots are
// found first, because a loop that only loads has more loads under way at once.
func fetchHomes(slots []shortSlot, some []shortWord) {
	var homes [groupSize]*shortSlot
	for i := range some {
		homes[i] = &slots[home(some[i].hash, len(slots))]
	}
	var counts, keys uint64
	for _, slot := range homes[:len(some)] {
		counts, keys = counts+slot.count, keys+slot.high()
	}
	runtime.KeepAlive(byte(counts + keys))
}
