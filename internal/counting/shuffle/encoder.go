package shuffle

import (
	"github.com/klauspost/compress/s2"

	"github.com/wordmill/wordmill/internal/counting/words"
)

// blockEncoder is the Encoder of the run format, for words that are not huge.
type blockEncoder struct {
	compress bool
	blocks   []byte

	// The block being filled.
	first, last []byte
	body        []byte
	weight      int
	compressed  []byte
}

// MaxEncoded is the length of the longest word that an Encoder takes.
const MaxEncoded = hugeWord

// NewEncoder returns an Encoder of the run format.
func NewEncoder(compress bool) Encoder { return &blockEncoder{compress: compress} }

func (e *blockEncoder) Add(word []byte, count uint64) {
	if e.weight == 0 {
		e.first = append(e.first[:0], word...)
		e.last = append(e.last[:0], word...)
	}
	shared := words.SharedPrefix(e.last, word)
	e.body = appendEntry(e.body, shared, word[shared:], count)
	e.last = append(e.last[:0], word...)
	if e.weight += len(word) + entryWeight; e.weight >= blockSize {
		e.endBlock()
	}
}

func (e *blockEncoder) Flush() []byte {
	e.endBlock()
	return e.takeBlocks()
}

// takeBlocks returns the blocks that are complete, and forgets them.
func (e *blockEncoder) takeBlocks() []byte {
	blocks := e.blocks
	e.blocks = e.blocks[:0]
	return blocks
}

func (e *blockEncoder) endBlock() {
	if e.weight == 0 {
		return
	}
	codec, stored := byte(codecNone), e.body
	if e.compress {
		e.compressed = s2.Encode(e.compressed[:cap(e.compressed)], e.body)
		if len(e.compressed) < len(e.body) {
			codec, stored = codecS2, e.compressed
		}
	}
	e.blocks = appendHeader(e.blocks, codec, e.first, stored, len(e.body))
	e.blocks = append(append(e.blocks, e.first...), stored...)
	e.body, e.weight = e.body[:0], 0
}
