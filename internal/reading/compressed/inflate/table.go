package inflate

import "math/bits"

// entry says what the next bits of the input mean, in a form that one load and a few shifts can use:
//
//	bit  31      30..16   15         14        13..8      7..0
//	     literal value    exception  subtable  code bits  size
//
// The value is a literal, or the base of a length or a distance. The size is the number of bits to consume:
// those of the code, and the extra bits that are added to the base. An exception is the end of the block, an
// invalid code or, for a long code, a link to the subtable that starts at value and is indexed by "code bits" more bits.
type entry uint32

const (
	isLiteral   = 1 << 31
	isException = 1 << 15
	isSubtable  = 1 << 14

	endOfBlock   = isException
	invalidEntry = isException | 1<<16
)

func (e entry) size() uint     { return uint(e & 63) }
func (e entry) codeBits() uint { return uint(e >> 8 & 63) }
func (e entry) value() int     { return int(e >> 16) }

// These are the numbers of bits that index each table. A longer code goes on in a subtable.
const (
	literalBits    = 11
	distanceBits   = 8
	lengthCodeBits = 7
	maxCodeBits    = 15
)

// table has room for the worst case, in which every two symbols need a subtable of the largest size.
type table [8192]entry

// literalSymbols and distanceSymbols hold the entry of each symbol as if its code had no bits.
var literalSymbols, distanceSymbols = symbolEntries()

func symbolEntries() (literals [288]entry, distances [32]entry) {
	for symbol := range entry(256) {
		literals[symbol] = isLiteral | symbol<<16
	}
	fillRanges(literals[257:285], 3, 4)
	literals[256], literals[285], literals[286], literals[287] = endOfBlock, 258<<16, invalidEntry, invalidEntry
	fillRanges(distances[:30], 1, 2)
	distances[30], distances[31] = invalidEntry, invalidEntry
	return literals, distances
}

// fillRanges gives symbols consecutive ranges of values. After the first two groups, each group has one more extra bit.
func fillRanges(symbols []entry, base entry, group int) {
	for i := range symbols {
		extraBits := entry(max(i/group-1, 0))
		symbols[i] = base<<16 | extraBits
		base += 1 << extraBits
	}
}

// build fills the table for the code in which each symbol has the given length. It reports whether that is a valid code.
func (t *table) build(lengths []byte, symbols []entry, indexBits uint) bool {
	var counts, next [maxCodeBits + 2]int
	for _, length := range lengths {
		counts[length]++
	}
	longest, unused := uint(0), 1
	for length := uint(1); length <= maxCodeBits; length++ {
		next[length+1] = next[length] + counts[length]
		unused = 2*unused - counts[length]
		if counts[length] > 0 {
			longest = length
		}
	}
	// Like zlib, this allows an incomplete code only if it is empty or is a single bit.
	if unused < 0 || unused > 0 && longest > 1 {
		return false
	}
	var sorted [len(literalSymbols)]entry
	for symbol, length := range lengths {
		if length > 0 {
			sorted[next[length]] = symbols[symbol]
			next[length]++
		}
	}

	// The input's bits come lowest first, so a code's place is its reverse. The table doubles with each length.
	t[0] = invalidEntry | 1
	rest, code := sorted[:], uint16(0) // The code is in the highest bits.
	for length := uint(1); length <= indexBits; length++ {
		copy(t[1<<(length-1):], t[:1<<(length-1)])
		for _, e := range rest[:counts[length]] {
			t[bits.Reverse16(code)] = e + entry(length<<8|length)
			code += 1 << (16 - length)
		}
		rest = rest[counts[length]:]
	}
	subBits, free, linked := longest-indexBits, 1<<indexBits, -1
	for length := indexBits + 1; length <= longest; length++ {
		for _, e := range rest[:counts[length]] {
			place, more := int(bits.Reverse16(code)), length-indexBits
			if first := place & (1<<indexBits - 1); first != linked {
				t[first] = entry(free<<16) | isException | isSubtable | entry(subBits<<8|indexBits)
				linked, free = first, free+1<<subBits
			}
			for i := t[linked].value() + place>>indexBits; i < free; i += 1 << more {
				t[i] = e + entry(more<<8|more)
			}
			code += 1 << (16 - length)
		}
		rest = rest[counts[length]:]
	}
	return true
}
