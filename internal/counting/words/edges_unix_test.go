//go:build unix

package words

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestKernelsReadNothingPastThePadding(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[page:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{"a ", "word\t\n", "x"} {
		copy(memory[:page], strings.Repeat(pattern, page))
		for length := range 200 {
			checkEdges(t, memory[page-Padding-length:page-Padding:page], 0, length%3 == 0)
			checkLabels(t, memory[page-Padding-length-1:page-Padding:page])
		}
	}
}
