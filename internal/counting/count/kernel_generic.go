//go:build !amd64 || purego

package count

import (
	"github.com/wordmill/wordmill/internal/counting/words"
)

func (g *group) fill(text []byte, positions []words.Position) {
	g.fillGeneric(text, positions)
}

func countAtHome(slots []shortSlot, some []shortWord) uint64 { return countAtHomeGeneric(slots, some) }

func (t *shortTable) add(group []shortWord, counts []uint64) { t.addGeneric(group, counts) }

func sortKeys(entries, _ []entry, half int) (ties uint64) { return sortKeysGeneric(entries, half) }
