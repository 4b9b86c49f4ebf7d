// Package inflate decompresses DEFLATE (RFC 1951), the format inside gzip, zlib and zip.
//
// It exists for speed, since inflating is the largest cost of a gzipped corpus. It accepts
// and refuses the same streams as compress/flate, and is fuzzed against that package.
package inflate

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

const (
	// history is how far back a match can reach.
	history = 32 << 10
	// windowSize lets the window stay in the core's own cache.
	windowSize = 256 << 10
	// outputSlack is the most that one round of decodeSymbols writes: the longest match, copied in whole vectors.
	outputSlack = 258 + 32
	// inputSlack is the most that one round of decodeSymbols reads.
	inputSlack = 32
	// lookahead is more than the longest header of a block. The input's buffer must be at least this large.
	lookahead = 1 << 10
)

// ErrCorrupt means that the input is not a DEFLATE stream.
var ErrCorrupt = errors.New("invalid DEFLATE data")

type blockKind int

const (
	betweenBlocks blockKind = iota
	storedBlock
	huffmanBlock
)

// Reader decompresses one stream after another. It must be Reset before each.
type Reader struct {
	decoder
	input *bufio.Reader
	err   error
	// window[returned:written] is yet to be read.
	returned int

	block blockKind
	final bool
	// stored is the number of bytes that are left in a stored block.
	stored int
	// hasFixedCodes says that the tables hold the fixed codes.
	hasFixedCodes bool
	// tail is a copy of the end of the input, followed by zeros. With
	// it, the decoder never has to check for the end in the middle of a symbol.
	tail [2*lookahead + inputSlack]byte
}

// decoder is the state that decodeSymbols works on. The assembly code knows its fields by name.
type decoder struct {
	in []byte
	// in[:taken] has been moved to bits, of which the lowest count are not used yet.
	taken   int
	bits    uint64
	count   uint
	written int

	literals, distances table
	window              [windowSize + outputSlack]byte
}

// Reset starts a stream. The Reader consumes no byte of the input past the stream's end.
func (r *Reader) Reset(input *bufio.Reader) {
	r.input, r.err, r.block, r.final = input, nil, betweenBlocks, false
	r.bits, r.count, r.written, r.returned = 0, 0, 0, 0
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.returned == r.written {
		if r.err != nil {
			return 0, r.err
		}
		if r.written >= windowSize {
			r.written = copy(r.window[:], r.window[r.written-history:r.written])
			r.returned = r.written
		}
		r.err = r.step()
	}
	n := copy(p, r.window[r.returned:r.written])
	r.returned += n
	return n, nil
}

// step reads a block's header, or as much of its content as the input's buffer and the window allow.
func (r *Reader) step() error {
	if r.block == betweenBlocks && r.final {
		return io.EOF
	}
	available, err := r.peek()
	if err != nil {
		return err
	}
	switch r.block {
	case betweenBlocks:
		err = r.readHeader()
	case storedBlock:
		r.copyStored(available)
	case huffmanBlock:
		switch decodeSymbols(&r.decoder) {
		case blockEnded:
			r.block = betweenBlocks
		case badSymbol:
			err = ErrCorrupt
		case paused:
		}
	}

	// Whole bytes that are still in the bit buffer go back to the input.
	r.taken -= int(r.count / 8)
	r.count %= 8
	r.bits &= 1<<r.count - 1
	if r.taken > available {
		r.written = r.returned // Some of that was decoded from the zeros after the end.
		return io.ErrUnexpectedEOF
	}
	_, _ = r.input.Discard(r.taken) // These bytes are in the buffer.
	return err
}

// peek sets in, and returns how many of its bytes are really input.
func (r *Reader) peek() (available int, err error) {
	if _, err := r.input.Peek(lookahead); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	r.in, _ = r.input.Peek(r.input.Buffered())
	if r.taken, available = 0, len(r.in); available < lookahead {
		clear(r.tail[copy(r.tail[:], r.in):])
		r.in = r.tail[:available+lookahead]
	}
	return available, nil
}

func (r *Reader) copyStored(available int) {
	// One byte past the end of the input is enough for step to report that.
	r.taken = copy(r.window[r.written:windowSize], r.in[:min(r.stored, max(available, 1))])
	r.written += r.taken
	if r.stored -= r.taken; r.stored == 0 {
		r.block = betweenBlocks
	}
}

// refill leaves at least 56 unused bits in the bit buffer.
func (d *decoder) refill() {
	d.bits |= binary.LittleEndian.Uint64(d.in[d.taken:]) << d.count
	d.taken += int(63-d.count) / 8
	d.count |= 56
}

// take returns the next n bits.
func (d *decoder) take(n uint) int {
	if d.count < n {
		d.refill()
	}
	value := d.bits & (1<<n - 1)
	d.bits >>= n
	d.count -= n
	return int(value)
}
