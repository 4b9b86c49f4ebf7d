package bzip2

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
)

const (
	maxBlock  = 900_000
	maxTables = 6
	// groupSize is the number of symbols that one selector chooses a table for.
	groupSize = 50
)

var (
	errCorrupt  = errors.New("invalid bzip2 data")
	errChecksum = errors.New("a bzip2 block does not match its checksum")
	// ErrRandomized is about a file that may well be sound.
	ErrRandomized = errors.New("its blocks are randomized, as bzip2 wrote them before version 0.9.5")
)

// block decodes one block after another.
type block struct {
	crc       uint32
	codes     [maxTables]huffmanCode
	selectors [1 << 15]uint8
	transform
	text runReader
}

// decode reads a block that follows its magic number, and verifies it.
func (b *block) decode(in *bitReader) error {
	b.text = runReader{}
	b.crc = uint32(in.take(32))
	randomized, origin := in.take(1) == 1, in.take(24)
	size, err := b.readTransformed(in)
	switch failure := in.failure(); {
	case failure != nil:
		return failure
	case err != nil || origin >= size:
		return errCorrupt
	}
	runs := b.invert(size, origin)
	if checksum(runReader{runs: runs}) != b.crc {
		if randomized {
			return ErrRandomized
		}
		return errChecksum
	}
	b.text = runReader{runs: runs}
	return nil
}

// readAlphabet returns the bytes that occur in the block.
func readAlphabet(in *bitReader) (alphabet [256]byte, size int) {
	for rows := uint16(in.take(16)); rows != 0; rows &^= 0x8000 >> bits.LeadingZeros16(rows) {
		for row := uint16(in.take(16)); row != 0; row &^= 0x8000 >> bits.LeadingZeros16(row) {
			alphabet[size] = byte(16*bits.LeadingZeros16(rows) + bits.LeadingZeros16(row))
			size++
		}
	}
	return alphabet, size
}

// readCodes reads the block's Huffman codes, and returns the code of each group of symbols.
func (b *block) readCodes(in *bitReader, symbols int) (selectors []uint8, err error) {
	tables := in.take(3)
	if tables < 2 || tables > maxTables {
		return nil, errCorrupt
	}
	selectors = b.selectors[:in.take(15)]
	recent := [maxTables]uint8{0, 1, 2, 3, 4, 5}
	for i := range selectors {
		rank := bits.LeadingZeros8(^uint8(in.peek(8)))
		if rank >= tables {
			return nil, errCorrupt
		}
		in.skip(uint(rank) + 1)
		selectors[i] = recent[rank]
		copy(recent[1:], recent[:rank])
		recent[0] = selectors[i]
	}
	for i := range tables {
		if err := b.codes[i].read(in, symbols); err != nil {
			return nil, err
		}
	}
	return selectors, nil
}

// readTransformed undoes the Huffman, run-length and move-to-front coding. It leaves the bytes in links.
func (b *block) readTransformed(in *bitReader) (size int, err error) {
	recent, used := readAlphabet(in)
	selectors, err := b.readCodes(in, used+2)
	if err != nil || used == 0 {
		return 0, errCorrupt
	}
	// Symbols 0 and 1 are digits of the length of a run of the most recent byte, lowest first.
	digit := uint(0)
	for _, selector := range selectors {
		code := &b.codes[selector]
		for range groupSize {
			e := code.quick[in.peek(quickBits)&(1<<quickBits-1)]
			symbol := int(e >> 4)
			if in.skip(uint(e & 15)); e == 0 {
				symbol = code.decodeLong(in)
			}
			switch {
			case symbol > used:
				return size, nil
			case symbol > 1 && size < maxBlock:
				b.links[size] = uint32(moveToFront(&recent, uint8(symbol-1)))
				size, digit = size+1, 0
			case uint(symbol) > 1 || size+(symbol+1)<<digit > maxBlock:
				return 0, errCorrupt
			default:
				for end := size + (symbol+1)<<digit; size < end; size++ {
					b.links[size] = uint32(recent[0])
				}
				digit++
			}
		}
	}
	return 0, errCorrupt
}

func moveToFront(list *[256]byte, rank uint8) byte {
	moved := list[rank]
	if rank < 8 {
		// In text nearly every rank is this small, and a call to copy would cost more than the move.
		first, shifted := binary.LittleEndian.Uint64(list[:]), ^uint64(0)>>(56-8*rank)
		binary.LittleEndian.PutUint64(list[:], first&^shifted|first<<8&shifted|uint64(moved))
		return moved
	}
	copy(list[1:], list[:rank])
	list[0] = moved
	return moved
}

// runReader expands the runs of a block.
type runReader struct {
	runs []byte
	// The text so far ends with equal copies of last, and repeats more of them are due.
	last           byte
	equal, repeats int
}

// read returns 0 only at the end of the block.
func (r *runReader) read(p []byte) (n int) {
	runs, last, equal := r.runs, r.last, r.equal
	for {
		for ; r.repeats > 0 && n < len(p); r.repeats, n = r.repeats-1, n+1 {
			p[n] = last
		}
		out, taken := p[n:][:min(len(p)-n, len(runs))], 0
		for ; taken < len(out) && equal < 4; taken++ {
			next := runs[taken]
			if next != last {
				equal = 0
			}
			out[taken], last, equal = next, next, equal+1
		}
		if runs, n = runs[taken:], n+taken; equal < 4 || len(runs) == 0 {
			r.runs, r.last, r.equal = runs, last, equal
			return n
		}
		r.repeats, runs, equal = int(runs[0]), runs[1:], 0
	}
}

// checksum is the CRC-32 of gzip with every bit order reversed, which lets it use the CPU's instructions for that one.
func checksum(text runReader) uint32 {
	var buffer [8 << 10]byte
	crc := uint32(0)
	for n := text.read(buffer[:]); n > 0; n = text.read(buffer[:]) {
		for i := 0; i < n; i += 8 {
			binary.BigEndian.PutUint64(buffer[i:], bits.Reverse64(binary.LittleEndian.Uint64(buffer[i:])))
		}
		crc = crc32.Update(crc, crc32.IEEETable, buffer[:n])
	}
	return bits.Reverse32(crc)
}
