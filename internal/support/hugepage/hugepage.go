// Package hugepage asks the system for large pages. With small ones, nearly every look-up in a large table would miss the TLB.
package hugepage

import "unsafe"

// Size is that of a huge page.
const Size = 2 << 20

// Make is make for a large table of values without pointers.
func Make[T any](length int) []T {
	table := make([]T, length)
	start, size := unsafe.Pointer(unsafe.SliceData(table)), uintptr(length)*unsafe.Sizeof(table[0])
	if skipped := -uintptr(start) % Size; size >= skipped+Size {
		Advise(unsafe.Slice((*byte)(start), size)[skipped:][:(size-skipped)&^(Size-1)])
	}
	return table
}
