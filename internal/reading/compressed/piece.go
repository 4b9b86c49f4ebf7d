package compressed

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/wordmill/wordmill/internal/job"
)

// File is a compressed file, and a way to read any range of its stored bytes.
type File struct {
	job.File
	Format Format
	Open   func(offset, length int64) (io.ReadCloser, error)
}

func (f File) read(offset, length int64) ([]byte, error) {
	body, err := f.Open(offset, length)
	if err != nil {
		return nil, err
	}
	data := make([]byte, length)
	_, err = io.ReadFull(body, data)
	return data, errors.Join(err, body.Close())
}

// Piece reads the text of one piece of a compressed file. Which text that is depends on the file:
//
//   - In bzip2, and in xz with an index, it is the text of the blocks that start in the piece.
//   - If the planner gave the file a TextSize, it is the piece's share of that. The text before it is
//     decompressed and dropped, which pays because counting costs more than decompressing.
//   - Otherwise the first piece has all the text.
//
// Both ends are then moved past the next separator. Neighbouring pieces move their shared end alike.
type Piece struct {
	// Offset is that of the first byte in the file's text, or -1 if only a reader of the whole file could know it. It is known after the first Read.
	Offset int64

	decoder    *Decoder
	file       File
	start, end int64
	separators string
	body       io.ReadCloser

	// text starts with the piece's own text, which is own() bytes long, and goes on to the end of the file.
	text          io.Reader
	own           func() int64
	position      int64
	started, done bool
	// inBlocks says that the piece is cut at bzip2 blocks.
	inBlocks bool
}

// OpenPiece starts to decompress the piece between two stored offsets. If there are no separators, the
// text cannot be cut, and the first piece has all of it. The caller must close the Piece, even after an error.
func (d *Decoder) OpenPiece(f File, start, end int64, separators string) (*Piece, error) {
	p := &Piece{decoder: d, file: f, start: start, end: end, separators: separators, started: start == 0}
	switch {
	case separators == "" || start == 0 && end == f.Size:
		return p, p.openAllOrNothing()
	case f.TextSize > 0:
		return p, p.openText(f.TextRange(start, end))
	case f.Format == Bzip2:
		return p, p.openBzip2Blocks()
	case f.Format == XZ:
		return p, p.openXZBlocks()
	default:
		return p, p.openAllOrNothing()
	}
}

// seek opens the stored bytes from an offset to the end of the file.
func (p *Piece) seek(offset int64) (_ io.Reader, err error) {
	if err := p.Close(); err != nil || offset >= p.file.Size {
		return bytes.NewReader(nil), err
	}
	body, err := p.file.Open(offset, p.file.Size-offset)
	if err == nil {
		p.body = body
	}
	return body, err
}

func (p *Piece) openAllOrNothing() error {
	if p.done = p.start > 0; p.done {
		return nil
	}
	return p.openText(0, math.MaxInt64)
}

func (p *Piece) openText(from, to int64) error {
	stored, err := p.seek(0)
	if err != nil {
		return err
	}
	if p.text, err = p.decoder.Open(p.file.Format, stored); err != nil {
		return err
	}
	p.Offset, p.own = from, func() int64 { return to - from }
	if _, err = io.CopyN(io.Discard, p.text, from); errors.Is(err, io.EOF) {
		p.done, err = true, nil
	}
	return err
}

func (p *Piece) openBzip2Blocks() error {
	if err := p.decoder.reserveBzip2(); err != nil {
		return err
	}
	blocks := p.decoder.bzip2
	p.text, p.own, p.inBlocks = stoppable{p.decoder.ctx, blocks}, blocks.Own, true
	if p.start > 0 {
		p.Offset = -1
	}
	return blocks.ResetPiece(p.seek, p.start, p.end)
}

func (p *Piece) openXZBlocks() error {
	index, err := readXZIndex(p.file)
	if err != nil {
		return err
	}
	if len(index.blocks) == 0 {
		return p.openAllOrNothing()
	}
	first, next := index.firstFrom(p.start), index.firstFrom(p.end)
	if p.done = first == next && p.start > 0; p.done {
		return nil
	}
	own := int64(math.MaxInt64)
	if p.Offset = index.blocks[first].textOffset; next < len(index.blocks) {
		own = index.blocks[next].textOffset - p.Offset
	}
	p.own = func() int64 { return own }
	stored, err := p.seek(index.blocks[first].offset)
	if err != nil {
		return err
	}
	blocks := io.LimitReader(stored, index.offset-index.blocks[first].offset)
	p.text, err = p.decoder.Open(XZ, io.MultiReader(bytes.NewReader(index.header), blocks, bytes.NewReader(index.ending(first))))
	return err
}

func (p *Piece) Read(buffer []byte) (int, error) {
	for !p.done {
		n, err := p.text.Read(buffer)
		if p.done = errors.Is(err, io.EOF); err != nil && !p.done {
			return 0, err
		}
		data, at, own := buffer[:n], p.position, p.own()
		p.position += int64(n)
		if !p.started {
			skip := int64(bytes.IndexAny(data, p.separators) + 1)
			if skip == 0 || at+skip > own {
				// A piece that lies wholly inside one word belongs to an earlier piece.
				p.done = p.done || p.position > own
				continue
			}
			data, at, p.started = buffer[:copy(buffer, data[skip:])], at+skip, true
			if p.Offset >= 0 {
				p.Offset += at
			}
		}
		if from := max(own-at, 0); from < int64(len(data)) {
			if last := bytes.IndexAny(data[from:], p.separators); last >= 0 {
				data, p.done = data[:from+int64(last)+1], true
			}
		}
		if len(data) > 0 {
			return len(data), nil
		}
	}
	return 0, io.EOF
}

// Sums returns what a piece that was read to its end leaves for the whole job to verify.
func (p *Piece) Sums() job.BlockSums {
	if !p.inBlocks {
		return ""
	}
	sum := p.decoder.bzip2.Sum()
	sum.File, sum.Start, sum.End, sum.Size = p.file.Location, p.start, p.end, p.file.Size
	return sum.Encode()
}

// Close closes the stored bytes.
func (p *Piece) Close() (err error) {
	if p.body != nil {
		err, p.body = p.body.Close(), nil
	}
	return err
}
