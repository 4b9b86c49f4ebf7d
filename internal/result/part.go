package result

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/parquet"
)

const (
	// hugePiece is how much of a huge word is encoded at a time.
	hugePiece = 64 << 10
	// codecMemory is more than either compressor holds.
	codecMemory = 6 << 20
)

// ErrEnough ends a merge whose top words have all been written. It is not a failure.
var ErrEnough = errors.New("the top words are written")

// Part writes one output file. Its bytes depend only on the words, not on how
// they are divided into batches. For ranked output, it takes a merge of rankings.
type Part struct {
	layout Layout
	format lineFormat
	out    io.WriteCloser
	// lines is how many lines have been written, and limit is the most that may be.
	lines, limit uint64
}

// NewPart starts a part, which is complete once it is closed.
func NewPart(w io.Writer, layout Layout) (_ *Part, err error) {
	part := &Part{layout: layout, format: formatOf(layout.Format).lines, limit: layout.limit()}
	if layout.Grouped {
		part.limit = math.MaxUint64 // ForRankings applies the limit to each group.
	}
	if layout.Format == job.ParquetRows {
		part.out, err = newTable(w, layout)
	} else {
		part.out, err = codecOf(layout.Compress).newWriter(w)
	}
	return part, err
}

// MergeMemory returns how much memory the merge may use, so that it and the part together stay within memory.
func (p *Part) MergeMemory(memory int64) int64 {
	if p.layout.Format == job.ParquetRows {
		memory -= parquet.Memory
	} else if p.layout.Compress != job.PlainParts {
		memory -= codecMemory
	}
	// A merge expects lines to take half of what it holds.
	return 2 * memory / (1 + p.format.growth)
}

// NewEncoder implements shuffle.Sink.
func (p *Part) NewEncoder() shuffle.Encoder {
	encoder := p.format.newEncoder()
	if p.layout.Grouped {
		encoder = &groupedEncoder{format: p.format}
	}
	switch {
	case p.layout.Ranked && p.layout.Grouped:
		return &rankedGroupsEncoder{Encoder: encoder}
	case p.layout.Ranked:
		return rankedEncoder{encoder}
	case p.layout.MinCount > 0:
		return frequentEncoder{encoder, p.layout.MinCount}
	}
	return encoder
}

// WriteBatch implements shuffle.Sink.
func (p *Part) WriteBatch(encoded []byte) error {
	lines := uint64(bytes.Count(encoded, []byte{'\n'})) // no word holds a line end
	for ; lines > p.limit-p.lines; lines-- {
		encoded = encoded[:bytes.LastIndexByte(encoded[:len(encoded)-1], '\n')+1]
	}
	if _, err := p.out.Write(encoded); err != nil {
		return err
	}
	return p.countLines(lines)
}

func (p *Part) countLines(lines uint64) error {
	if p.lines += lines; p.lines == p.limit {
		return ErrEnough
	}
	return nil
}

// WriteHuge implements shuffle.Sink.
func (p *Part) WriteHuge(word []byte, count uint64) error {
	if count < p.layout.MinCount {
		return nil
	}
	prefix, word := p.layout.cut(word)
	if p.layout.Ranked {
		word = wordOfKey(word)
	}
	if rows, isTable := p.out.(*table); isTable {
		return cmp.Or(rows.Add(group.Name(prefix), word, count), p.countLines(1))
	}
	line := []byte(p.format.start)
	if p.layout.Grouped {
		line = []byte(p.format.startInGroup(group.Name(prefix)))
	}
	for piece := range slices.Chunk(word, hugePiece) {
		line = p.format.appendWord(line, piece)
		if _, err := p.out.Write(line); err != nil {
			return err
		}
		line = line[:0]
	}
	return p.WriteBatch(p.format.appendEnd(line, count))
}

// ForRankings returns the Sink that takes a merge of rankings for this part.
func (p *Part) ForRankings() shuffle.Sink {
	if p.layout.Grouped && p.layout.Top > 0 {
		return &topOfGroups{to: p, encoder: p.NewEncoder(), limit: p.layout.Top}
	}
	return p
}

// Lines says how many words have been written.
func (p *Part) Lines() uint64 { return p.lines }

// Close writes the end of a compressed part, or the footer of a Parquet file.
func (p *Part) Close() error { return p.out.Close() }

// frequentEncoder passes on the words that have at least some count.
type frequentEncoder struct {
	shuffle.Encoder
	least uint64
}

func (e frequentEncoder) Add(word []byte, count uint64) {
	if count >= e.least {
		e.Encoder.Add(word, count)
	}
}

// rankedEncoder passes on the words of a ranking's keys.
type rankedEncoder struct{ shuffle.Encoder }

func (e rankedEncoder) Add(key []byte, count uint64) { e.Encoder.Add(wordOfKey(key), count) }
