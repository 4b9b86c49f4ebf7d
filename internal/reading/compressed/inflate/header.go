package inflate

import (
	"bytes"
	"slices"
)

const (
	maxLiteralCodes  = 286
	maxDistanceCodes = 30
)

var (
	fixedLiterals  = slices.Concat(bytes.Repeat([]byte{8}, 144), bytes.Repeat([]byte{9}, 112), bytes.Repeat([]byte{7}, 24), bytes.Repeat([]byte{8}, 8))
	fixedDistances = bytes.Repeat([]byte{5}, 32)
	// lengthCodeOrder is the order in which a header lists the code for its code lengths.
	lengthCodeOrder = [...]byte{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
)

func (r *Reader) readHeader() error {
	const stored, fixed, dynamic = 0, 1, 2
	r.final, r.block = r.take(1) == 1, huffmanBlock
	switch r.take(2) {
	case stored:
		r.take(r.count % 8)
		if r.stored, r.block = r.take(16), storedBlock; r.stored != r.take(16)^0xffff {
			return ErrCorrupt
		}
		return nil
	case fixed:
		if !r.hasFixedCodes {
			r.literals.build(fixedLiterals, literalSymbols[:], literalBits)
			r.distances.build(fixedDistances, distanceSymbols[:], distanceBits)
			r.hasFixedCodes = true
		}
		return nil
	case dynamic:
		r.hasFixedCodes = false
		return r.readCodes()
	}
	return ErrCorrupt
}

// readCodes reads the two Huffman codes of a dynamic block.
func (d *decoder) readCodes() error {
	literals, distances, listed := d.take(5)+257, d.take(5)+1, d.take(4)+4
	if literals > maxLiteralCodes || distances > maxDistanceCodes {
		return ErrCorrupt
	}
	var lengthCode [len(lengthCodeOrder)]byte
	for _, symbol := range lengthCodeOrder[:listed] {
		lengthCode[symbol] = byte(d.take(3))
	}
	var all [maxLiteralCodes + maxDistanceCodes]byte
	lengths := all[:literals+distances]
	// The table of literals is free until the lengths are known.
	if !d.literals.build(lengthCode[:], literalSymbols[:], lengthCodeBits) || !d.readLengths(lengths) ||
		!d.literals.build(lengths[:literals], literalSymbols[:], literalBits) ||
		!d.distances.build(lengths[literals:], distanceSymbols[:], distanceBits) {
		return ErrCorrupt
	}
	return nil
}

func (d *decoder) readLengths(lengths []byte) (ok bool) {
	const repeatPrevious, fewZeros, manyZeros = 16, 17, 18
	for i := 0; i < len(lengths); {
		d.refill()
		e := d.literals[d.bits&(1<<lengthCodeBits-1)]
		if e&isLiteral == 0 {
			return false
		}
		d.take(e.size())
		length, times := byte(e.value()), 1
		switch length {
		case repeatPrevious:
			if i == 0 {
				return false
			}
			length, times = lengths[i-1], 3+d.take(2)
		case fewZeros:
			length, times = 0, 3+d.take(3)
		case manyZeros:
			length, times = 0, 11+d.take(7)
		}
		if i+times > len(lengths) {
			return false
		}
		for end := i + times; i < end; i++ {
			lengths[i] = length
		}
	}
	return true
}
