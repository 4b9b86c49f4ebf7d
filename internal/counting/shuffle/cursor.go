package shuffle

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
)

// stride is a fixed size for copies. Copying all of it is faster than copying a part of variable length.
const stride = 32

// cursor decodes consecutive blocks of one section, a word at a time.
type cursor struct {
	word  []byte
	count uint64
	// key is the word's first eight bytes, which decide most comparisons.
	key  uint64
	done bool
	leaf int // its place in the tournament tree

	source  string
	blocks  []byte
	starts  []int  // the offsets of the blocks that are still to be read
	entries []byte // the rest of the current block
	plain   []byte
}

// start puts the cursor on the first word of the blocks at starts.
func (c *cursor) start(source string, blocks []byte, starts []int) error {
	c.source, c.blocks, c.starts, c.done = source, blocks, starts, false
	return c.startBlock()
}

func (c *cursor) startBlock() error {
	b := block(c.blocks[c.starts[0]:])
	c.starts, c.entries = c.starts[1:], b.body()
	switch b.codec() {
	case codecNone:
	case codecS2:
		if size, err := s2.DecodedLen(b.body()); err != nil || size != b.plainSize() {
			return corrupt(c.source, "a block's sizes disagree")
		}
		c.plain = slices.Grow(c.plain[:0], b.plainSize())
		var err error
		if c.entries, err = s2.Decode(c.plain[:b.plainSize()], b.body()); err != nil {
			return corrupt(c.source, err.Error())
		}
	default:
		return corrupt(c.source, "a block's codec is unknown")
	}
	shared, rest, count, size := readEntry(c.entries)
	if size == 0 || shared != uint64(b.firstSize()) || rest != 0 {
		return corrupt(c.source, "a block's first entry is malformed")
	}
	c.entries, c.count = c.entries[size:], count
	c.setWord(0, b.first())
	return nil
}

// advance moves to the next word, or sets done.
func (c *cursor) advance() error {
	if len(c.entries) == 0 {
		switch {
		case len(c.starts) == 0:
			c.finish()
			return nil
		case bytes.Compare(c.word, block(c.blocks[c.starts[0]:]).first()) >= 0:
			return corrupt(c.source, "blocks overlap")
		}
		return c.startBlock()
	}
	var shared, rest uint64
	var size int
	if e := c.entries; len(e) >= 3 && e[0]|e[1]|e[2] < 0x80 {
		shared, rest, c.count, size = uint64(e[0]), uint64(e[1]), uint64(e[2]), 3
	} else {
		shared, rest, c.count, size = readEntry(e)
	}
	entries := c.entries[size:]
	if rest == 0 || rest > uint64(len(entries)) || shared > uint64(len(c.word)) ||
		shared < uint64(len(c.word)) && entries[0] <= c.word[shared] {
		return corrupt(c.source, "an entry is malformed or out of order")
	}
	c.entries = entries[rest:]
	c.setWord(int(shared), entries[:rest])
	return nil
}

func (c *cursor) setWord(shared int, rest []byte) {
	length := shared + len(rest)
	if length+stride > cap(c.word) {
		c.word = slices.Grow(c.word[:shared], len(rest)+stride)
	}
	c.word = c.word[:length]
	keyBits := ^(^uint64(0) >> (8 * uint(length)))
	if len(rest) > stride || cap(rest) < stride {
		copy(c.word[shared:], rest)
		c.key = binary.BigEndian.Uint64(c.word[:8]) & keyBits
		return
	}
	// The key is not read back from the word, because that load would have to wait for the copy.
	whole := [stride]byte(rest[:stride])
	*(*[stride]byte)(c.word[shared : shared+stride]) = whole
	c.key = (c.key&^(^uint64(0)>>(8*uint(shared))) | binary.BigEndian.Uint64(rest[:8])>>(8*uint(shared))) & keyBits
}

func (c *cursor) finish() { c.done, c.key = true, ^uint64(0) }

// before orders cursors by word, with those that are done last.
func (c *cursor) before(other *cursor) bool {
	if c.key != other.key {
		return c.key < other.key
	}
	return !c.done && (other.done || bytes.Compare(c.word, other.word) < 0)
}

// compare is before with a third answer, 0, for two cursors on the same word.
func (c *cursor) compare(other *cursor) int {
	switch {
	case c.key != other.key:
		return cmp.Compare(c.key, other.key)
	case c.done:
		return 1
	case other.done:
		return -1
	case len(c.word) <= 8 && len(other.word) <= 8:
		return len(c.word) - len(other.word) // The keys hold all of both words.
	}
	return bytes.Compare(c.word, other.word)
}

// readEntry returns an entry's numbers and their size, all 0 if it is malformed.
func readEntry(entry []byte) (shared, rest, count uint64, size int) {
	var numbers [3]uint64
	for i := range numbers {
		number, n := binary.Uvarint(entry[size:])
		if n <= 0 {
			return 0, 0, 0, 0
		}
		numbers[i] = number
		size += n
	}
	return numbers[0], numbers[1], numbers[2], size
}
