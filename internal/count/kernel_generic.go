package count

import (
	"runtime"

	"github.com/wordmill/wordmill/internal/words"
)

func (g *group) fill(text []byte, spans []words.Span, slots []shortSlot) {
	g.fillGeneric(text, spans)
	if len(slots) == 0 {
		return
	}
	var sum byte
	for i := range g.short[:g.shorts] {
		sum += slots[home(g.short[i].hash, len(slots))].key[0]
	}
	runtime.KeepAlive(sum)
}

func (t *shortTable) add(group []shortWord, counts []uint64) { t.addGeneric(group, counts) }

func prefetch(memory []byte, offsets []uint32, reach int) {
	var sum byte
	for _, offset := range offsets {
		sum += memory[offset] + memory[min(int(offset)+reach, len(memory)-1)]
	}
	runtime.KeepAlive(sum)
}
