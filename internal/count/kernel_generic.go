//go:build !amd64 || purego

package count

import "github.com/wordmill/wordmill/internal/words"

func (g *group) fill(text []byte, spans []words.Span, slots []shortSlot) {
	g.fillGeneric(text, spans, slots)
}

func (t *shortTable) add(group []shortWord, counts []uint64) { t.addGeneric(group, counts) }

func prefetch(memory []byte, offsets []uint32, reach int) { prefetchGeneric(memory, offsets, reach) }

func sortKeys(entries, _ []entry) (ties uint64) { return sortKeysGeneric(entries) }
