//go:build unix

package bench

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// BenchmarkSpeedPhrases compares a search for 100,000 phrases with the plain count of the same text.
func BenchmarkSpeedPhrases(b *testing.B) {
	in := prose(b)
	search := func(shortest, longest int) contender {
		counts := samplePhrases(b, in, shortest, longest)
		file, want := filepath.Join(b.TempDir(), "phrases.txt"), digest{}
		writeFile(b, file, func(w io.Writer) {
			for _, phrase := range slices.Sorted(maps.Keys(counts)) {
				_, _ = fmt.Fprintln(w, phrase)
				want.add(fmt.Appendf(nil, "%s\t%d", phrase, *counts[phrase]))
			}
		})
		c := wordmill(b, fmt.Sprintf("`--phrases`, of %d to %d words", shortest, longest), "--phrases", file, "--tokenizer=whitespace", "--span=line", in)
		c.want = &want
		return c
	}
	race(b, "100,000 phrases", wordmill(b, "The plain count", in), search(8, 13), search(2, 5))
}

// samplePhrases takes phrases from the text itself, so that every one occurs, and counts them naively.
func samplePhrases(b *testing.B, in string, shortest, longest int) map[string]*int {
	const phrases = 100_000
	repeats, lines := map[string]int{}, map[string]int{}
	eachLine(b, in, func(line []byte) { repeats[string(line)]++ })
	for line, times := range repeats {
		if words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\f' }); len(words) >= shortest {
			lines[strings.Join(words, " ")] += times
		}
	}
	random, sorted, counts := rand.New(rand.NewPCG(1, 2)), slices.Sorted(maps.Keys(lines)), map[string]*int{}
	for len(counts) < phrases {
		words := strings.Split(sorted[random.IntN(len(sorted))], " ")
		length := min(shortest+random.IntN(longest-shortest+1), len(words))
		counts[strings.Join(words[random.IntN(len(words)-length+1):][:length], " ")] = new(int)
	}
	for line, times := range lines {
		words := strings.Split(line, " ")
		for start := range words {
			for end := start + shortest; end <= min(start+longest, len(words)); end++ {
				if count := counts[strings.Join(words[start:end], " ")]; count != nil {
					*count += times
				}
			}
		}
	}
	return counts
}
