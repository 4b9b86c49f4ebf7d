//go:build (amd64 || arm64) && !purego

package count

// The assembly does what the functions of the same names in prefetch_generic.go do, with the CPU's own instruction.

//go:noescape
func prefetch(memory []byte, offsets []uint32, reach int)

//go:noescape
func fetchHomes(slots []shortSlot, some []shortWord)
