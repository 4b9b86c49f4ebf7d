package result

import (
	"encoding/binary"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
)

// Most words have a count below rareCounts. Those with the same count arrive in their final order, so they need
// no sort. The encoders of a merge, which work at the same time, turn them straight into the blocks of a ranking.
const rareCounts = 8

// rareEncoder makes entries of the other words. Its batch has those, and then for each rare count from zero up:
//
//	| blocks | their size: 4 | their longest key: 4 |
type rareEncoder struct {
	*recordEncoder
	blocks  [rareCounts]shuffle.Encoder
	longest [rareCounts]int
	key     []byte
}

const rareTrailer = 8

func newRareEncoder(others *recordEncoder, compress bool) *rareEncoder {
	e := &rareEncoder{recordEncoder: others}
	for count := range e.blocks {
		e.blocks[count] = shuffle.NewEncoder(compress)
	}
	return e
}

// hasHugeKey is for a word that an Encoder takes, though its key, which is longer, may not fit one.
func hasHugeKey(word []byte) bool { return len(word) == shuffle.MaxEncoded }

func (e *rareEncoder) Add(word []byte, count uint64) {
	if count >= rareCounts || count < e.least.Load() || hasHugeKey(word) {
		e.recordEncoder.Add(word, count)
		return
	}
	e.key = appendKey(e.key[:0], word, count)
	e.longest[count] = max(e.longest[count], len(e.key))
	e.blocks[count].Add(e.key, count)
}

func (e *rareEncoder) Flush() []byte {
	for count, encoder := range e.blocks {
		blocks := encoder.Flush()
		e.encoded = binary.LittleEndian.AppendUint32(append(e.encoded, blocks...), uint32(len(blocks)))
		e.encoded = binary.LittleEndian.AppendUint32(e.encoded, uint32(e.longest[count]))
	}
	clear(e.longest[:])
	return e.recordEncoder.Flush()
}

// rareBlocks holds the blocks of each rare count until the higher counts are written.
type rareBlocks struct {
	blocks  [rareCounts][][]byte
	longest int
	size    int64
}

// take keeps the blocks of a rareEncoder's batch, and returns its entries.
func (r *rareBlocks) take(batch []byte) (entries []byte) {
	for count := rareCounts - 1; count >= 0; count-- {
		end := len(batch) - rareTrailer
		start := end - int(binary.LittleEndian.Uint32(batch[end:]))
		r.longest = max(r.longest, int(binary.LittleEndian.Uint32(batch[end+4:])))
		if start < end {
			r.blocks[count], r.size = append(r.blocks[count], slices.Clone(batch[start:end])), r.size+int64(end-start)
		}
		batch = batch[:start]
	}
	return batch
}

// drain empties them into a section.
func (r *rareBlocks) drain(to *shuffle.Writer) error {
	defer func() { *r = rareBlocks{} }()
	for _, ofCount := range slices.Backward(r.blocks[:]) {
		for _, blocks := range ofCount {
			if err := to.AddBlocks(blocks, r.longest); err != nil {
				return err
			}
		}
	}
	return nil
}
