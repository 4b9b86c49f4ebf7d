//go:build !purego

package jsonrecord

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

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
