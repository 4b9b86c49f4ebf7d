//go:build (amd64 || arm64) && !purego

package words

import (
	"math/bits"
	"runtime"

	"golang.org/x/sys/cpu"
)

// hasVectors is for AVX2, or else for NEON, which every arm64 has.
var hasVectors = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// bitPositions lists, for each byte, the positions of its set bits.
var bitPositions [256][8]byte

func init() {
	for b := range bitPositions {
		for i, rest := 0, uint(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			bitPositions[b][i] = byte(bits.TrailingZeros(rest))
		}
	}
}

func findEdges(edges []uint32, text []byte, from int, inWord uint64, s *separators) int {
	if !hasVectors {
		return findEdgesGeneric(edges, text, from, inWord, s)
	}
	// The assembly checks no bounds.
	_, _ = text[:len(text)+Padding], edges[:len(text)-from+edgeSlack]
	return findEdgesVector(edges, text, from, inWord, &s.byLowNibble)
}

//go:noescape
func findEdgesVector(edges []uint32, text []byte, from int, inWord uint64, byLowNibble *[16]byte) int
