// Package bzip2 decompresses a bzip2 file, or the blocks that start in one piece of it.
//
// The standard library can do only the first. A block needs nothing from the blocks before it, but it
// starts at any bit, and is marked only by a magic number that can also occur by chance inside another
// block. So a piece starts at the first magic number that is followed by a block with a correct checksum.
// The piece before it knows where its own last block ends, and fails unless that is the same place.
package bzip2

import (
	"cmp"
	"errors"
	"io"
	"math"
)

const (
	blockMagic = 0x314159265359
	endMagic   = 0x177245385090
	magicBits  = 48

	// Memory is the size of a Reader.
	Memory = 6*maxBlock + 256<<10

	// nowhere is a position after the end of any file.
	nowhere = math.MaxInt64
)

var (
	errStreamChecksum = errors.New("a bzip2 stream does not match its checksum")
	errBlockInBlock   = errors.New("a bzip2 block holds the bits of another valid block, so the file cannot be cut there")
)

// HasSignature reports whether a file that starts with head is bzip2. Its magic numbers are
// printable, so this also looks at the first block's origin, which starts with a control character.
func HasSignature(head []byte) bool {
	const originAt = 14
	if len(head) < originAt || string(head[:3]) != "BZh" || head[3] < '1' || head[3] > '9' {
		return false
	}
	magic := string(head[4:10])
	return magic == "\x17\x72\x45\x38\x50\x90" || magic == "1AY&SY" && len(head) > originAt && head[originAt] <= maxBlock>>17
}

// Seeker returns a file's bytes from an offset to its end. The reader that it returned before is no longer used.
type Seeker func(offset int64) (io.Reader, error)

// Reader decompresses one file or piece after another.
type Reader struct {
	in    bitReader
	block block
	err   error
	seek  Seeker
	// end is the position of the first bit after the piece.
	end      int64
	inStream bool
	sum      BlockSum
	// returned is the length of the text so far, and own that of the piece's text.
	returned, own int64
}

// Reset starts to read a whole file.
func (r *Reader) Reset(source io.Reader) {
	r.in.reset(source, 0)
	r.block.text, r.err, r.end, r.inStream = runReader{}, nil, nowhere, false
	r.sum, r.returned, r.own = BlockSum{Anchored: true}, 0, nowhere
}

// ResetPiece starts to read the blocks that start between two offsets. If there is one, the rest of the file follows them.
func (r *Reader) ResetPiece(seek Seeker, start, end int64) error {
	r.Reset(nil)
	r.seek, r.end = seek, 8*end
	if start == 0 {
		return r.moveTo(0)
	}
	r.sum, r.inStream = BlockSum{}, true
	found, err := r.findBlock(8*start, r.end)
	if found == nowhere {
		r.err, r.own = io.EOF, 0
	} else {
		r.sum.addBlock(r.block.crc)
	}
	return err
}

// Own is the length of the piece's own text. It is math.MaxInt64 until Read has returned some text from after that.
func (r *Reader) Own() int64 { return r.own }

// Sum is what the piece's blocks add to the checksums of their streams. It is known when Own is, or at the end of the file.
func (r *Reader) Sum() BlockSum { return r.sum }

func (r *Reader) Read(p []byte) (int, error) {
	for r.err == nil {
		if n := r.block.text.read(p); n > 0 || len(p) == 0 {
			r.returned += int64(n)
			return n, nil
		}
		r.err = r.nextBlock()
	}
	return 0, r.err
}

func (r *Reader) nextBlock() error {
	err := r.skipToBlock()
	position := r.in.position()
	if errors.Is(err, io.EOF) {
		position = nowhere
	} else if err != nil {
		return err
	}
	if r.own == nowhere && position >= r.end && r.end != nowhere {
		return r.leavePiece(position)
	}
	if err != nil {
		return err
	}
	r.in.take(magicBits)
	if err = r.block.decode(&r.in); r.own == nowhere {
		r.sum.addBlock(r.block.crc)
	}
	return err
}

// leavePiece decodes the first block after the piece. It searches for that block as the next piece does, to be sure that both agree.
func (r *Reader) leavePiece(position int64) error {
	r.own = r.returned
	found, err := r.findBlock(r.end, min(position, nowhere-1)+1)
	switch {
	case err != nil:
		return err
	case found < position:
		return errBlockInBlock
	case found > position:
		return errCorrupt
	case found == nowhere:
		return io.EOF
	}
	return nil
}

// skipToBlock reads the ends and the headers of streams. It stops before a block's magic number, or returns io.EOF.
func (r *Reader) skipToBlock() error {
	for {
		if !r.inStream {
			header := r.in.take(32)
			if r.inStream = header >= 0x425a6831 && header <= 0x425a6839; !r.inStream { // "BZh1" to "BZh9"
				return cmp.Or(r.in.failure(), errCorrupt)
			}
		}
		if r.in.peek(magicBits) == blockMagic {
			return nil
		}
		magic, stored := r.in.take(magicBits), uint32(r.in.take(32))
		if err := r.in.failure(); err != nil || magic != endMagic {
			return cmp.Or(err, errCorrupt)
		}
		if r.own == nowhere {
			if r.sum.endStream(stored); r.sum.Damaged {
				return errStreamChecksum
			}
		}
		r.inStream = false
		r.in.skip(r.in.count % 8)
		if r.in.peek(8) == 0 {
			return r.skipPadding()
		}
	}
}

// skipPadding returns io.EOF if nothing follows but zeros.
func (r *Reader) skipPadding() error {
	for !r.in.atEnd() {
		if r.in.take(8) != 0 {
			return errCorrupt
		}
	}
	return cmp.Or(r.in.failure(), io.EOF)
}

// findBlock decodes the first valid block that starts between two positions. It returns where that is, or nowhere.
func (r *Reader) findBlock(from, to int64) (int64, error) {
	for ; from < to; from++ {
		if err := r.moveTo(from); err != nil {
			return nowhere, err
		}
		for ; from < to && r.in.peek(magicBits) != blockMagic && r.in.padding < r.in.count; from++ {
			r.in.skip(1)
		}
		if from == to || r.in.atEnd() {
			return nowhere, r.in.failure()
		}
		r.in.skip(magicBits)
		if r.block.decode(&r.in) == nil {
			return from, nil
		}
		if r.in.err != nil && !errors.Is(r.in.err, io.EOF) {
			return nowhere, r.in.err
		}
	}
	return nowhere, nil
}

func (r *Reader) moveTo(position int64) error {
	source, err := r.seek(position / 8)
	if err == nil {
		r.in.reset(source, position/8)
		r.in.take(uint(position % 8))
	}
	return err
}
