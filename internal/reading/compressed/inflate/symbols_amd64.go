//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

var decodeSymbols = decodeSymbolsGo

func init() {
	if cpu.X86.HasBMI2 {
		decodeSymbols = decodeSymbolsBMI2
	}
}

// decodeSymbolsBMI2 is decodeSymbolsGo in assembly.
//
//go:noescape
func decodeSymbolsBMI2(d *decoder) outcome
