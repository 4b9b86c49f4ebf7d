package hugepage

import "golang.org/x/sys/unix"

// Advise takes memory that starts at a page. If the kernel refuses, the program is slower but still right.
func Advise(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
