package count

import (
	"golang.org/x/sys/unix"

	"github.com/wordmill/wordmill/internal/support/hugepage"
)

func mapMemory(size int) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, mappedSize(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	hugepage.Advise(memory)
	return memory, nil
}

// remapMemory changes the size of a mapping. Linux moves its pages without copying them.
func remapMemory(memory []byte, size int) ([]byte, error) {
	// The small pages of a short mapping would stay small, and they would hold a part of the table for good.
	if len(memory) < hugePage {
		return copyMapping(memory, size)
	}
	return unix.Mremap(memory, mappedSize(size), unix.MREMAP_MAYMOVE)
}

// mappedSize rounds a large size up, because Linux aligns a mapping to huge pages if its size is a multiple of theirs.
func mappedSize(size int) int {
	if size > hugePage/2 {
		return (size + hugePage - 1) &^ (hugePage - 1)
	}
	return size
}

func unmapMemory(memory []byte) { _ = unix.Munmap(memory) }
