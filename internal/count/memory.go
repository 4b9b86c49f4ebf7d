package count

import (
	"fmt"
	"unsafe"
)

// mapFrom is the size from which an array is mapped from the system. There it
// can have huge pages, and is given back at once rather than when the collector
// next runs. Below it the Go heap is quicker.
const mapFrom = 512 << 10

// hugePage is the most by which a mapping that is partly used can take more
// memory than its used part.
const hugePage = 2 << 20

// arrayPadding lets the sort load eight bytes from anywhere in a word.
const arrayPadding = 8

// array is zeroed memory for values without pointers, which must be freed. Its
// capacity is arrayPadding items more than its length.
type array[T any] struct {
	items  []T
	mapped []byte
}

func newArray[T any](n int) (array[T], error) {
	var item T
	size := (n + arrayPadding) * int(unsafe.Sizeof(item))
	if size < mapFrom {
		return array[T]{items: make([]T, n, n+arrayPadding)}, nil
	}
	mapped, err := mapMemory(size)
	if err != nil {
		return array[T]{}, fmt.Errorf("allocate %d bytes for counting (--memory sets how much is used): %w", size, err)
	}
	return array[T]{items: unsafe.Slice((*T)(unsafe.Pointer(&mapped[0])), n+arrayPadding)[:n], mapped: mapped}, nil
}

// bytes returns the array's memory, with its padding.
func (a *array[T]) bytes() []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(a.items))), cap(a.items)*int(unsafe.Sizeof(item)))
}

// newSlots is newArray for memory that is read before it is written. Left to
// that, each page would fault twice, and on some kernels not become a huge one.
func newSlots[T any](n int) (array[T], error) {
	a, err := newArray[T](n)
	for i := 0; i < len(a.mapped); i += 4 << 10 {
		a.mapped[i] = 0
	}
	return a, err
}

func (a *array[T]) free() {
	if a.mapped != nil {
		unmapMemory(a.mapped)
	}
	*a = array[T]{}
}
