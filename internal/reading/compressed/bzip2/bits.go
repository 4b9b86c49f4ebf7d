package bzip2

import (
	"encoding/binary"
	"errors"
	"io"
)

// bitReader reads bits, highest first. Past the end of its source it gives zeros, and failure then says so.
type bitReader struct {
	source io.Reader
	err    error
	buffer [32 << 10]byte
	unread []byte
	// The highest count bits of bits are not used yet.
	bits  uint64
	count uint
	// offset is that of the first byte that is not in bits. padding counts the zeros that were made up, in bits.
	offset  int64
	padding uint
}

// reset starts to read a source whose first byte is at an offset in the file.
func (r *bitReader) reset(source io.Reader, offset int64) {
	r.source, r.err, r.unread, r.bits, r.count, r.offset, r.padding = source, nil, nil, 0, 0, offset, 0
}

// position is that of the next bit in the file.
func (r *bitReader) position() int64 { return 8*r.offset - int64(r.count) }

// refill leaves at least 56 unused bits.
func (r *bitReader) refill() {
	if len(r.unread) >= 8 {
		n := (63 - r.count) / 8
		r.bits |= binary.BigEndian.Uint64(r.unread) >> r.count
		r.unread, r.offset, r.count = r.unread[n:], r.offset+int64(n), r.count+8*n
		return
	}
	for ; r.count < 56; r.count, r.offset = r.count+8, r.offset+1 {
		for len(r.unread) == 0 && r.err == nil {
			var n int
			n, r.err = r.source.Read(r.buffer[:])
			r.unread = r.buffer[:n]
		}
		if len(r.unread) == 0 {
			r.padding += 8
			continue
		}
		r.bits |= uint64(r.unread[0]) << (56 - r.count)
		r.unread = r.unread[1:]
	}
}

// peek returns the next n bits, of which there may be up to 56.
func (r *bitReader) peek(n uint) uint64 {
	if r.count < n {
		r.refill()
	}
	return r.bits >> (64 - n)
}

func (r *bitReader) skip(n uint) { r.bits, r.count = r.bits<<(n&63), r.count-n }

func (r *bitReader) take(n uint) int {
	value := r.peek(n)
	r.skip(n)
	return int(value)
}

// atEnd reports whether no bit of the source is left.
func (r *bitReader) atEnd() bool {
	r.peek(1)
	return r.padding >= r.count
}

// failure returns an error if the source failed, or if more bits were taken than it had.
func (r *bitReader) failure() error {
	switch {
	case r.err != nil && !errors.Is(r.err, io.EOF):
		return r.err
	case r.padding > r.count:
		return io.ErrUnexpectedEOF
	}
	return nil
}
