package words

import (
	"bytes"
	"math"
	"runtime"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

// A pieceCache starts small, since most texts are, and grows each time that it is full.
const (
	leastCacheSlots = 1 << 11
	mostCacheMemory = 8 << 20
	// cacheBytesPerSlot is for the text, and cacheMemoryPerSlot for all.
	cacheBytesPerSlot, cacheMemoryPerSlot = 32, 64
)

// pieceCache is a Sink that turns short pieces into their words, in order. An empty piece gives an empty word.
type pieceCache struct {
	tokenizer Scanner
	// found holds the words for the sink. Its text has each remembered piece, followed by its words.
	found     Batch
	sink      Sink
	slots     []cachedPiece
	mostSlots int
	// hashes are those of the current batch, and piece is a copy for the tokenizer to overwrite.
	hashes []uint32
	piece  []byte
}

// cachedPiece is forgotten when another piece needs its slot.
type cachedPiece struct {
	hash, start uint32
	words       uint8
	// ends has the end of the piece and of each word, counted from start.
	ends [7]uint8
}

func newPieceCache(r *Rules, sink Sink) *pieceCache {
	c := &pieceCache{sink: sink, mostSlots: max(int(r.cacheMemory/cacheMemoryPerSlot), leastCacheSlots), piece: make([]byte, 0, maxPiece+Padding)}
	c.tokenizer = r.newTokenizer(job.Line, func(batch Batch) error {
		for _, pos := range batch.Positions {
			start := len(c.found.Text)
			c.found.Text = append(c.found.Text, batch.Text[pos.Start:pos.End]...)
			c.found.Positions = append(c.found.Positions, Position{uint32(start), uint32(len(c.found.Text))})
		}
		return nil
	})
	return c
}

func (c *pieceCache) add(batch Batch) error {
	for pieces := range slices.Chunk(batch.Positions, batchSize/4) {
		if len(c.found.Text) >= len(c.slots)*cacheBytesPerSlot {
			c.restart()
		}
		c.fetch(batch.Text[:len(batch.Text)+Padding], pieces)
		c.found.Positions = c.found.Positions[:0]
		for i, pos := range pieces {
			if err := c.find(batch.Text[pos.Start:pos.End], c.hashes[i]); err != nil {
				return err
			}
		}
		c.found.Text = slices.Grow(c.found.Text, Padding)
		if err := c.sink(c.found); err != nil {
			return err
		}
	}
	return nil
}

func (c *pieceCache) restart() {
	if size := max(4*len(c.slots), leastCacheSlots); size <= c.mostSlots {
		c.slots, c.found.Text = make([]cachedPiece, size), make([]byte, 0, size*cacheBytesPerSlot*9/8)
	} else {
		clear(c.slots)
	}
	c.found.Text = append(c.found.Text[:0], 0) // A free slot points here.
}

// fetch hashes the pieces, and loads their slots and then their texts, so that the cache misses overlap.
func (c *pieceCache) fetch(text []byte, pieces []Position) {
	c.hashes = slices.Grow(c.hashes[:0], len(pieces))[:len(pieces)]
	for i, pos := range pieces {
		c.hashes[i] = uint32(hashWord(text[pos.Start:pos.End]) >> 16)
	}
	var loaded byte
	for _, hash := range c.hashes {
		loaded += c.found.Text[c.slots[int(hash)&(len(c.slots)-1)].start]
	}
	runtime.KeepAlive(loaded)
}

func (c *pieceCache) find(piece []byte, hash uint32) error {
	if len(piece) == 0 {
		c.found.Positions = append(c.found.Positions, Position{})
		return nil
	}
	slot := &c.slots[int(hash)&(len(c.slots)-1)]
	if slot.hash != hash || !bytes.Equal(c.found.Text[slot.start:slot.start+uint32(slot.ends[0])], piece) {
		return c.learn(piece, hash, slot)
	}
	for i := range slot.words {
		c.found.Positions = append(c.found.Positions, Position{slot.start + uint32(slot.ends[i]), slot.start + uint32(slot.ends[i+1])})
	}
	return nil
}

// learn cuts a piece, and remembers its words if they fit in a slot.
func (c *pieceCache) learn(piece []byte, hash uint32, slot *cachedPiece) error {
	start, first := len(c.found.Text), len(c.found.Positions)
	c.found.Text = append(c.found.Text, piece...)
	if _, err := c.tokenizer.Scan(append(c.piece[:0], piece...), true); err != nil {
		return err
	}
	words := c.found.Positions[first:]
	if len(words) >= len(slot.ends) || len(c.found.Text)-start > math.MaxUint8 {
		return nil
	}
	*slot = cachedPiece{hash: hash, start: uint32(start), words: uint8(len(words))}
	slot.ends[0] = uint8(len(piece))
	for i, word := range words {
		slot.ends[i+1] = uint8(int(word.End) - start)
	}
	return nil
}
