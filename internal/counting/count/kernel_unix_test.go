//go:build unix

package count

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/wordmill/wordmill/internal/counting/words"
)

func TestKernelsReadNothingPastThePadding(t *testing.T) {
	page := os.Getpagesize()
	memory, err := mapMemory(2 * page)
	if err != nil {
		t.Fatal(err)
	}
	defer unmapMemory(memory)
	if err := unix.Mprotect(memory[page:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	batch := words.Batch{Text: memory[:page-words.Padding]}
	for length := range uint32(100) {
		end := uint32(len(batch.Text))
		batch.Positions = append(batch.Positions, words.Position{Start: end - length, End: end})
	}
	checkKernels(t, batch)
	checkCounts(t, 1<<20, 1, batch)
}
