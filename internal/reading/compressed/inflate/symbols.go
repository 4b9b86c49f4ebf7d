package inflate

import "encoding/binary"

// outcome is why decodeSymbols returned.
type outcome int

const (
	// paused means that the input is nearly used up, or that the window is full.
	paused outcome = iota
	blockEnded
	badSymbol
)

// decodeSymbolsGo decodes the content of a Huffman block into the window.
//
// One refill is enough for a whole match, whose length takes up to 20 bits and whose distance takes up to 28.
func decodeSymbolsGo(d *decoder) (result outcome) {
	const tableMask = len(table{}) - 1
	in, taken, bits, count, written := d.in, d.taken, d.bits, d.count, d.written
	for taken < len(in)-inputSlack && written < windowSize {
		bits |= binary.LittleEndian.Uint64(in[taken:taken+8]) << (count & 63)
		taken += int((63 - count) / 8)
		count |= 56

		e := d.literals[bits&(1<<literalBits-1)]
		if e&isException != 0 && e&isSubtable != 0 {
			bits, count = bits>>literalBits, count-literalBits
			e = d.literals[(e.value()+int(bits&(1<<e.codeBits()-1)))&tableMask]
		}
		before := bits
		bits, count = bits>>e.size(), count-e.size()
		if e&isLiteral != 0 {
			d.window[written] = byte(e.value())
			written++
			if e = d.literals[bits&(1<<literalBits-1)]; e&isLiteral != 0 {
				bits, count = bits>>e.size(), count-e.size()
				d.window[written] = byte(e.value())
				written++
			}
			continue
		}
		if e&isException != 0 {
			if result = blockEnded; e.value() != 0 {
				result = badSymbol
			}
			break
		}
		length := e.value() + int(before&(1<<e.size()-1)>>e.codeBits())

		e = d.distances[bits&(1<<distanceBits-1)]
		if e&isSubtable != 0 {
			bits, count = bits>>distanceBits, count-distanceBits
			e = d.distances[(e.value()+int(bits&(1<<e.codeBits()-1)))&tableMask]
		}
		from := written - e.value() - int(bits&(1<<e.size()-1)>>e.codeBits())
		bits, count = bits>>e.size(), count-e.size()
		if e&isException != 0 || from < 0 {
			result = badSymbol
			break
		}

		// Each copy moves 16 bytes. If the match overlaps itself, only the first written-from of them are right.
		for end := written + length; ; {
			*(*[16]byte)(d.window[written : written+16]) = *(*[16]byte)(d.window[from : from+16])
			step := min(written-from, 16)
			if written += step; written >= end {
				written = end
				break
			}
			from += step &^ 15
		}
	}
	d.taken, d.bits, d.count, d.written = taken, bits, count, written
	return result
}
