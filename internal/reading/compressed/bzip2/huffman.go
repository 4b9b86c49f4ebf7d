package bzip2

const (
	maxSymbols  = 258
	maxCodeBits = 20
	// quickBits is the length of the longest code that is found with one look-up.
	quickBits = 10
)

// huffmanCode decodes the symbols of one table of a block.
type huffmanCode struct {
	// quick holds symbol<<4 | length, or zero for a code that is longer than quickBits.
	quick [1 << quickBits]uint16
	// The codes of each length end at limit, when they are padded to maxCodeBits. Their symbols start at sorted[first].
	limit  [maxCodeBits + 1]uint32
	first  [maxCodeBits + 2]uint32
	sorted [maxSymbols]uint16
}

// read reads the length of each symbol's code, and builds the code.
func (h *huffmanCode) read(in *bitReader, symbols int) error {
	var lengths [maxSymbols]uint8
	clear(h.first[:])
	length := in.take(5)
	for symbol := range symbols {
		for length >= 1 && length <= maxCodeBits && in.take(1) == 1 {
			length += 1 - 2*in.take(1)
		}
		if length < 1 || length > maxCodeBits {
			return errCorrupt
		}
		lengths[symbol] = uint8(length)
		h.first[length+1]++
	}
	for length := 1; length <= maxCodeBits; length++ {
		if h.limit[length] = h.limit[length-1] + h.first[length+1]<<(maxCodeBits-length); h.limit[length] > 1<<maxCodeBits {
			return errCorrupt
		}
		h.first[length+1] += h.first[length]
	}

	clear(h.quick[:])
	next := h.first
	for symbol, length := range lengths[:symbols] {
		h.sorted[next[length]] = uint16(symbol)
		if length <= quickBits {
			size := uint32(1) << (quickBits - length)
			places := h.quick[h.limit[length-1]>>(maxCodeBits-quickBits)+(next[length]-h.first[length])*size:][:size]
			for i := range places {
				places[i] = uint16(symbol)<<4 | uint16(length)
			}
		}
		next[length]++
	}
	return nil
}

// decodeLong decodes a symbol that is not in the quick table. It returns -1 if the bits are no code.
func (h *huffmanCode) decodeLong(in *bitReader) int {
	code := uint32(in.peek(maxCodeBits))
	for length := uint(quickBits + 1); length <= maxCodeBits; length++ {
		if code < h.limit[length] {
			in.skip(length)
			return int(h.sorted[h.first[length]+(code-h.limit[length-1])>>(maxCodeBits-length)])
		}
	}
	return -1
}
