package count

// growStep is how many slots are moved together.
const growStep = 256

// growSlots makes a hash table larger where it is, because fresh memory costs more than moving the slots does.
// A free slot is the zero value. pack moves the used slots of a stretch to its front, fills in their hashes, and returns their number.
func growSlots[Slot comparable](table *array[Slot], size int, pack func(old []Slot, hashes []uint32) int) error {
	if size == len(table.items) {
		return nil
	}
	end := len(table.items)
	if err := table.resize(size); err != nil {
		return err
	}
	table.touchFrom(end)

	type hashedSlot struct {
		slot Slot
		hash uint32
	}
	var free Slot
	var postponed []hashedSlot
	slots, old, hashes := table.items, make([]Slot, min(end, growStep)), make([]uint32, min(end, growStep))
	// A slot's home rises with the table's size, so going from the end nearly all slots move to the part that is done.
	for end > 0 {
		start := max(end-growStep, 0)
		used := pack(old[:copy(old, slots[start:end])], hashes)
		clear(slots[start:end])
		for i, hash := range hashes[:used] {
			at := home(hash, size)
			for at >= start && at < size && slots[at] != free {
				at++
			}
			if at >= start && at < size {
				slots[at] = old[i]
			} else {
				postponed = append(postponed, hashedSlot{old[i], hash})
			}
		}
		end = start
	}
	for _, p := range postponed {
		at := home(p.hash, size)
		for slots[at] != free {
			at = after(at, size)
		}
		slots[at] = p.slot
	}
	return nil
}
