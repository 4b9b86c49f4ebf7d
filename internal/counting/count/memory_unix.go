//go:build unix && !linux

package count

import "golang.org/x/sys/unix"

func mapMemory(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

func remapMemory(memory []byte, size int) ([]byte, error) { return copyMapping(memory, size) }

func unmapMemory(memory []byte) { _ = unix.Munmap(memory) }
