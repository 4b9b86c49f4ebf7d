//go:build !purego

package count

import (
	"golang.org/x/sys/cpu"

	"github.com/wordmill/wordmill/internal/words"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

func (g *group) fill(text []byte, spans []words.Span, slots []shortSlot) {
	// The portable twin also panics at a span that is not within the text.
	if !hasAVX2 || !fillAVX2(g, text, spans, slots) {
		g.fillGeneric(text, spans, slots)
	}
}

func (t *shortTable) add(group []shortWord, counts []uint64) {
	if !hasAVX2 || counts != nil {
		t.addGeneric(group, counts)
		return
	}
	t.used += addAVX2(t.slots.items, group)
}

//go:noescape
func fillAVX2(into *group, text []byte, spans []words.Span, slots []shortSlot) (ok bool)

//go:noescape
func addAVX2(slots []shortSlot, group []shortWord) (added int)

//go:noescape
func prefetch(memory []byte, offsets []uint32, reach int)
