package count

import (
	"fmt"
	"unsafe"

	"github.com/wordmill/wordmill/internal/support/hugepage"
)

// mapFrom is the size from which an array is mapped from the system. A mapping
// can have huge pages, and is freed at once instead of at the next garbage
// collection. For smaller arrays the Go heap is faster.
const mapFrom = 512 << 10

// hugePage is the size of a huge page. A mapping can take up to that much
// more memory than the part of it that is used.
const hugePage = hugepage.Size

// arrayPadding lets the sort load a key from anywhere in a word.
const arrayPadding = maxShort + 1

// array is zeroed memory for values without pointers, which must be freed. Its
// capacity is at least arrayPadding items more than its length.
type array[T any] struct {
	items  []T
	mapped []byte
}

func newArray[T any](n int) (a array[T], err error) {
	err = a.resize(n)
	return a, err
}

// resize keeps the first n items, and adds zeros if there were fewer. An array that has been made shorter must not grow again.
func (a *array[T]) resize(n int) (err error) {
	var item T
	var mapped []byte
	switch size := (n + arrayPadding) * int(unsafe.Sizeof(item)); {
	case a.mapped != nil:
		if mapped, err = remapMemory(a.mapped, size); err == nil {
			a.items = nil
		}
	case n < len(a.items):
		a.items = a.items[:n]
		return nil
	case size < mapFrom:
		a.items = append(make([]T, 0, n+arrayPadding), a.items...)[:n]
		return nil
	default:
		mapped, err = mapMemory(size)
	}
	if err != nil {
		return fmt.Errorf("the system refused %d bytes for counting (a lower --memory asks for less, and spills more to disk): %w", n*int(unsafe.Sizeof(item)), err)
	}
	items := unsafe.Slice((*T)(unsafe.Pointer(&mapped[0])), n+arrayPadding)[:n]
	copy(items, a.items)
	a.items, a.mapped = items, mapped
	return nil
}

// bytes returns the array's memory, with its padding.
func (a *array[T]) bytes() []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(a.items))), cap(a.items)*int(unsafe.Sizeof(item)))
}

// touchFrom prepares the zeros from an index on to be read before they are written.
// Otherwise each page would fault twice, and on some kernels not become a huge page.
func (a *array[T]) touchFrom(index int) {
	var item T
	for i := index * int(unsafe.Sizeof(item)); i < len(a.mapped); i += 4 << 10 {
		a.mapped[i] = 0
	}
}

func (a *array[T]) free() {
	if a.mapped != nil {
		unmapMemory(a.mapped)
	}
	*a = array[T]{}
}

// copyMapping returns a mapping of at least size bytes that starts with the bytes of another, which it may free.
func copyMapping(memory []byte, size int) ([]byte, error) {
	if size <= len(memory) {
		return memory, nil
	}
	grown, err := mapMemory(size)
	if err == nil {
		copy(grown, memory)
		unmapMemory(memory)
	}
	return grown, err
}
