package count

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestASetGivesEachWordOnceOrAlwaysLeavesIt(t *testing.T) {
	var set Set
	random := rand.New(rand.NewPCG(1, 1))
	for _, vocabulary := range []int{1, 5000, 40, 3 * SetWords, 40, 40, 40, 40, 40, 40, 2000} {
		for _, width := range []int{0, maxShort, 90} {
			fresh, left := map[string]int{}, map[string]bool{}
			list := make([]string, 3*vocabulary)
			for i := range list {
				if number := random.IntN(vocabulary); number > 0 { // The empty word is one too.
					list[i] = fmt.Sprintf("%0*d", width+number%2, number)
				}
			}
			batch := batchOf(list...)
			taken, others := set.Add(batch, nil, nil)
			for _, pos := range taken {
				fresh[string(batch.Text[pos.Start:pos.End])]++
			}
			for _, pos := range others {
				left[string(batch.Text[pos.Start:pos.End])] = true
			}
			for _, word := range list {
				if want := map[bool]int{false: 1}[left[word]]; fresh[word] != want || left[word] && vocabulary <= 5000 {
					t.Fatalf("of %d words, %q was fresh %d times, and left: %t", vocabulary, word, fresh[word], left[word])
				}
			}
			set.Reset()
		}
	}
}
