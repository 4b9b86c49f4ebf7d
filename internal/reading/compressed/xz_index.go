package compressed

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// maxXZIndex is room for about 100,000 blocks.
const maxXZIndex = 1 << 20

// xzIndex lists the blocks of an xz file. Each can be decompressed without the others, and xz writes many if it uses threads.
type xzIndex struct {
	header []byte
	blocks []xzBlock
	// offset is where the blocks end and the index starts.
	offset int64
}

type xzBlock struct {
	offset, textOffset int64
	// size leaves out the block's padding.
	size, textSize uint64
}

// readXZIndex returns no blocks unless the file is exactly one stream with a sound index.
func readXZIndex(f File) (xzIndex, error) {
	if f.Size < 2*xzEdgeSize {
		return xzIndex{}, nil
	}
	header, err := f.read(0, xzEdgeSize)
	if err != nil {
		return xzIndex{}, err
	}
	footer, err := f.read(f.Size-xzEdgeSize, xzEdgeSize)
	if err != nil {
		return xzIndex{}, err
	}
	size := 4*int64(binary.LittleEndian.Uint32(footer[4:])) + 4
	if size > min(maxXZIndex, f.Size-2*xzEdgeSize) {
		return xzIndex{}, nil
	}
	stored, err := f.read(f.Size-xzEdgeSize-size, size)
	if err != nil {
		return xzIndex{}, err
	}

	index, textSize := xzIndex{header: header, offset: xzEdgeSize}, int64(0)
	numbers := bytes.NewReader(stored[1:])
	count, err := binary.ReadUvarint(numbers)
	for ; count > 0 && err == nil; count-- {
		block := xzBlock{offset: index.offset, textOffset: textSize}
		block.size, _ = binary.ReadUvarint(numbers)
		if block.textSize, err = binary.ReadUvarint(numbers); block.size > uint64(f.Size) || block.textSize > 1<<40 {
			return xzIndex{}, nil
		}
		index.blocks = append(index.blocks, block)
		index.offset += int64(block.size+3) &^ 3
		textSize += int64(block.textSize)
	}
	// Writing the index and the footer again verifies every field of them.
	if index.offset != f.Size-xzEdgeSize-size || !bytes.Equal(index.ending(0), slices.Concat(stored, footer)) {
		return xzIndex{}, nil
	}
	return index, nil
}

// firstFrom returns the number of the first block that starts at an offset or later.
func (x xzIndex) firstFrom(offset int64) int {
	first, _ := slices.BinarySearchFunc(x.blocks, offset, func(b xzBlock, offset int64) int { return int(min(max(b.offset-offset, -1), 1)) })
	return first
}

// ending returns the index and the footer of a stream that has only the blocks from first on.
func (x xzIndex) ending(first int) []byte {
	index := binary.AppendUvarint([]byte{0}, uint64(len(x.blocks)-first))
	for _, block := range x.blocks[first:] {
		index = binary.AppendUvarint(binary.AppendUvarint(index, block.size), block.textSize)
	}
	index = append(index, make([]byte, -len(index)&3)...)
	footer := append(binary.LittleEndian.AppendUint32(nil, uint32(len(index)/4)), x.header[6:8]...)
	sumOf := func(data []byte) []byte { return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)) }
	return slices.Concat(index, sumOf(index), sumOf(footer), footer, []byte("YZ"))
}
