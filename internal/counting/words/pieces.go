package words

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

// A piece is the text between two blanks, or between two cuts of a language model. Pieces are found at the speed of memory, and few of them are
// new. So a tokenizer whose words depend only on their piece need cut and spell each distinct piece only once.
// Where the order of the words matters, a pieceCache remembers them. Elsewhere the pieces are counted first, and then given to a PieceCutter.

// maxPiece is the size in bytes above which a piece is unlikely to come again.
const maxPiece = 128

// pieceScanner hands short pieces to a sink, and long ones to a tokenizer, in the order of the text.
// A long piece need not be held whole, as text in some scripts has no blanks at all.
type pieceScanner struct {
	pieces    Scanner
	tokenizer Scanner
	// whole takes the blocks that are nearly all ASCII, if the tokenizer cuts those faster than their pieces can be looked up.
	whole Scanner
}

// newPieceScanner takes a function that makes the Scanner of all pieces between blanks. That may put empty ones among them.
func (r *Rules) newPieceScanner(split func(*separators, Sink) Scanner, short Sink, tokenizer, whole Scanner) Scanner {
	s := &pieceScanner{tokenizer: tokenizer}
	if r.fastOnASCII {
		s.whole = whole
	}
	s.pieces = split(whitespace, func(pieces Batch) error { return dividePieces(pieces, short, tokenizer) })
	return s
}

func (s *pieceScanner) Scan(block []byte, atEnd bool) (int, error) {
	if s.whole != nil && isNearlyASCII(block) {
		return s.whole.Scan(block, atEnd)
	}
	consumed, err := s.pieces.Scan(block, atEnd)
	if err != nil || len(block)-consumed <= maxPiece {
		return consumed, err
	}
	more, err := s.tokenizer.Scan(block[consumed:], false)
	return consumed + more, err
}

// isNearlyASCII reports whether a text has fewer than one other character in 500 bytes, going by its first few kilobytes.
func isNearlyASCII(text []byte) bool {
	text = text[:min(len(text), chunkSize)]
	others := 0
	for at := 0; at+8 <= len(text); at += 8 {
		others += bits.OnesCount64(binary.LittleEndian.Uint64(text[at:]) & highBits)
	}
	return others <= len(text)/256
}

func dividePieces(batch Batch, short Sink, tokenizer Scanner) error {
	from := 0
	for i, pos := range batch.Positions {
		if pos.End-pos.Start <= maxPiece {
			continue
		}
		if err := short(batch.slice(from, i)); err != nil {
			return err
		}
		if _, err := tokenizer.Scan(batch.Text[pos.Start:pos.End], true); err != nil {
			return err
		}
		from = i + 1
	}
	return short(batch.slice(from, len(batch.Positions)))
}

// PieceCutter turns counted pieces into counted words.
type PieceCutter struct {
	tokenizer Scanner
	words     Collector
	// texts gathers the pieces that have each of the low counts, since a tokenizer is faster on a long text. count is that of the text being cut.
	texts [8][]byte
	count uint64
	// alone says that pieces cannot be gathered, since a blank does not keep them apart.
	alone bool
}

// NewPieceCutter returns a PieceCutter for the pieces of NewPieceScanner.
func (r *Rules) NewPieceCutter(sink Sink) *PieceCutter {
	c := &PieceCutter{words: Collector{Sink: sink}, alone: r.model != nil}
	c.tokenizer = r.newTokenizer(job.Line, func(batch Batch) error {
		if c.count == 1 && !c.alone {
			return sink(batch)
		}
		for _, pos := range batch.Positions {
			if err := c.words.AddCount(nil, batch.Text[pos.Start:pos.End], c.count); err != nil {
				return err
			}
		}
		return nil
	})
	return c
}

// Add takes a piece that occurs count times.
func (c *PieceCutter) Add(piece []byte, count uint64) error {
	if c.alone {
		c.count = count
		_, err := c.tokenizer.Scan(piece, true)
		return err
	}
	last := uint64(len(c.texts))
	text := &c.texts[min(count, last)-1]
	*text = append(append(slices.Grow(*text, len(piece)+1+Padding), piece...), ' ')
	if count < last && len(*text) < chunkSize-maxPiece {
		return nil
	}
	return c.cut(text, count)
}

func (c *PieceCutter) cut(text *[]byte, count uint64) error {
	c.count = count
	_, err := c.tokenizer.Scan(*text, true)
	*text = (*text)[:0]
	return err
}

// Flush hands on all the words.
func (c *PieceCutter) Flush() error {
	for i := range c.texts {
		if len(c.texts[i]) == 0 {
			continue
		}
		if err := c.cut(&c.texts[i], uint64(i+1)); err != nil {
			return err
		}
	}
	return c.words.Flush()
}
