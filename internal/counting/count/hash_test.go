package count

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A weak hash makes words with a regular pattern collide, and counting them then takes quadratic time.
func TestRegularWordsSpreadUnderAnySeed(t *testing.T) {
	const n, slots = 4096, 2 * 4096
	var sameInJava []string // "Aa" and "BB" have one polynomial hash
	for _, bits := range numbered("%012b", n) {
		sameInJava = append(sameInJava, strings.NewReplacer("0", "Aa", "1", "BB").Replace(bits))
	}
	batches := [][]string{sameInJava}
	for _, format := range []string{"%d", "%08d", "%015d", "%-15x", "%032d", "%-40d"} {
		batches = append(batches, numbered(format, n))
	}

	saved, random := seed, rand.New(rand.NewPCG(1, 2))
	defer func() { seed = saved }()
	for _, list := range batches {
		batch := batchOf(list...)
		for range 50 {
			seed = [3]uint64{random.Uint64(), random.Uint64(), random.Uint64() | 1}
			var taken [slots]bool
			probes := 0
			insert := func(hash uint32) {
				at := home(hash, slots)
				for probes++; taken[at]; probes++ {
					at = after(at, slots)
				}
				taken[at] = true
			}
			var g group
			for positions := range slices.Chunk(batch.Positions, groupSize) {
				g.fill(batch.Text[:cap(batch.Text)], positions)
				for _, word := range g.short[:g.shorts] {
					insert(word.hash)
				}
				for _, i := range g.long[:g.longs] {
					insert(hashLong(batch.Text[positions[i].Start:positions[i].End]))
				}
			}
			// A random hash takes 1.5 probes a word at this load.
			if probes > 2*n {
				t.Fatalf("words like %q take %d probes for %d under the seed %x", list[1], probes, n, seed)
			}
		}
	}
}
