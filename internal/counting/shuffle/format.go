// Package shuffle stores sorted word counts, and merges them.
//
// A run is what one map task counted: a section for each partition, one after
// another. A Writer makes runs, and a Merger adds up sections of many of them.
package shuffle

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A section is a sequence of blocks, with its words in ascending byte order. A block is
//
//	| checksum: 4 | version: 1 | codec: 1 | first: 4 | stored: 4 | plain: 4 | first word | body |
//
// with little-endian numbers. The checksum is the CRC-32C of the rest of the
// block. first and stored are the sizes of the first word and the body, and
// plain is the body's size after decompression. The plain body is a sequence of entries:
//
//	| shared: uvarint | rest: uvarint | count: uvarint | rest of the word |
//
// where shared is how many bytes the word has in common with the one before.
// The first entry is the block's first word, and shares all of its bytes.
//
// A block can be decoded by itself and shows its first word, so a merge can divide
// the blocks among its goroutines by range of words without decoding them.
const (
	formatVersion = 1
	headerSize    = 18

	codecNone = 0
	codecS2   = 1

	// A block ends when the lengths of its words, plus entryWeight for each, reach blockSize.
	blockSize   = 32 << 10
	entryWeight = 8
	// A word that is longer than hugeWord gets a block of its own.
	hugeWord = 128 << 10
)

// ErrCorrupt means that a section has changed since it was written.
var ErrCorrupt = errors.New("corrupt intermediate data")

// Section is the place of one partition's words in a run.
type Section struct {
	Offset int64 `json:"offset"`
	// Length is 0 if the section has no words.
	Length int64 `json:"length"`
	// Checksum is the CRC-32 (IEEE) of the section's bytes. It does not use the blocks'
	// polynomial, because their own checksums would then cancel part of it out.
	Checksum uint32 `json:"checksum"`
	// Longest is the length of the longest word. Merges use it to plan their memory.
	Longest uint32 `json:"longest"`
}

// maxBlock bounds the size, stored or plain, of a block without a huge word.
// An entry's three numbers take at most twice entryWeight.
func (s Section) maxBlock() int {
	return headerSize + 2*blockSize + 2*entryWeight + int(min(s.Longest, hugeWord))
}

// Source is a section to be merged.
type Source struct {
	Section Section
	// Name identifies the source in errors.
	Name string
	// Open returns exactly the section's bytes. Reads must end when ctx does.
	Open func(ctx context.Context) (io.ReadCloser, error)
}

// FileSource returns the Source for a section of a run in a local file.
func FileSource(name string, file io.ReaderAt, section Section) Source {
	return Source{Section: section, Name: name, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, section.Offset, section.Length)), nil
	}}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// block is the bytes of a block, or at least of its header.
type block []byte

func (b block) checksum() uint32 { return binary.LittleEndian.Uint32(b) }
func (b block) version() byte    { return b[4] }
func (b block) codec() byte      { return b[5] }
func (b block) firstSize() int   { return int(binary.LittleEndian.Uint32(b[6:])) }
func (b block) storedSize() int  { return int(binary.LittleEndian.Uint32(b[10:])) }
func (b block) plainSize() int   { return int(binary.LittleEndian.Uint32(b[14:])) }
func (b block) size() int        { return headerSize + b.firstSize() + b.storedSize() }
func (b block) isHuge() bool     { return b.firstSize() > hugeWord }
func (b block) first() []byte    { return b[headerSize:][:b.firstSize()] }
func (b block) body() []byte     { return b[headerSize+b.firstSize() : b.size()] }

// appendHeader appends the header of the block that has this first word and body.
func appendHeader(to []byte, codec byte, first, body []byte, plainSize int) []byte {
	start := len(to)
	to = append(to, 0, 0, 0, 0, formatVersion, codec)
	for _, size := range [...]int{len(first), len(body), plainSize} {
		to = binary.LittleEndian.AppendUint32(to, uint32(size))
	}
	var checksum uint32
	for _, part := range [...][]byte{to[start+4:], first, body} {
		checksum = crc32.Update(checksum, castagnoli, part)
	}
	binary.LittleEndian.PutUint32(to[start:], checksum)
	return to
}

func appendEntry(to []byte, shared int, rest []byte, count uint64) []byte {
	if uint64(shared|len(rest))|count < 0x80 {
		to = append(to, byte(shared), byte(len(rest)), byte(count))
	} else {
		to = binary.AppendUvarint(to, uint64(shared))
		to = binary.AppendUvarint(to, uint64(len(rest)))
		to = binary.AppendUvarint(to, count)
	}
	return append(to, rest...)
}
