//go:build !purego

package jsonrecord

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// The assembly looks up the letter of an escape, and its meaning, by a hash of four bits.
// keptBytes lists, for each mask of eight bits, the positions of the bits that are not set.
var (
	escapeLetters, escapeMeanings [16]byte
	keptBytes                     [256][8]byte
)

func init() {
	for b, meaning := range escaped {
		if hash := (b>>1 + b>>3) % 16; meaning != 0 {
			escapeLetters[hash], escapeMeanings[hash] = byte(b), meaning
		}
		kept := keptBytes[b][:0]
		for bit := range byte(8) {
			if b>>bit&1 == 0 {
				kept = append(kept, bit)
			}
		}
	}
	escapeLetters[0] = '"' // No letter has this hash. The quote keeps a zero byte from matching.
}

func decodePlain(text, source []byte, written, read, limit int) (_, _ int) {
	if !hasAVX2 {
		return decodePlainGeneric(text, source, written, read, limit)
	}
	// The assembly checks no bounds.
	_, _ = source[limit+plainReach-1], text[written+limit-read+plainReach-1]
	return decodePlainAVX2(text, source, written, read, limit)
}

//go:noescape
func decodePlainAVX2(text, source []byte, written, read, limit int) (nowWritten, nowRead int)
