package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
)

const (
	// reach is how far back Google's Snappy copies from, and the length of its longest literal.
	reach     = 64 << 10
	pieceSize = 512 << 10
)

// snappyPieces reads a Snappy block that is too large to hold, which no library
// does. A block is a length and then elements, each a literal or a copy of earlier
// output. So some elements at a time make a block of their own, once the output
// within their reach is put before them as a literal.
type snappyPieces struct {
	input *bufio.Reader
	// left is how much output is still to come.
	left                  int
	block, output, unread []byte
	// tooFar is the error for a block that reaches further.
	tooFar error
}

func (s *snappyPieces) reset(source io.Reader, size int, tooFar error) error {
	if s.input == nil {
		s.input = bufio.NewReaderSize(nil, pieceSize/2)
	}
	s.input.Reset(source)
	s.left, s.output, s.unread, s.tooFar = size, s.output[:0], nil, tooFar
	length, err := binary.ReadUvarint(s.input)
	if err == nil && length != uint64(size) {
		return s2.ErrCorrupt
	}
	return err
}

func (s *snappyPieces) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.decodePiece(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *snappyPieces) decodePiece() error {
	data, err := s.input.Peek(s.input.Size())
	if err != nil && !errors.Is(err, io.EOF) || len(data) == 0 && s.left == 0 {
		return err
	}
	taken, yield := wholeElements(data)
	switch {
	case taken == 0 && len(data) > 0:
		return s.tooFar
	case taken == 0 || yield > s.left:
		return s2.ErrCorrupt
	}

	history := s.output[max(len(s.output)-reach, 0):]
	s.block = binary.AppendUvarint(s.block[:0], uint64(len(history)+yield))
	if len(history) > 0 {
		const literalWithTwoByteLength = 61 << 2
		s.block = binary.LittleEndian.AppendUint16(append(s.block, literalWithTwoByteLength), uint16(len(history)-1))
	}
	s.block = append(append(s.block, history...), data[:taken]...)
	if s.output, err = s2.Decode(s.output[:cap(s.output)], s.block); err != nil {
		return err
	}
	s.unread, s.left = s.output[len(history):], s.left-yield
	_, err = s.input.Discard(taken)
	return err
}

// wholeElements measures the elements that data starts with, and their output.
// It stops at a piece's worth, or at one that is cut or out of reach.
func wholeElements(data []byte) (taken, yield int) {
	const literal, copy1, copy2, copy4 = 0, 1, 2, 3
	for taken < len(data) && yield < pieceSize {
		tag := int(data[taken])
		size, length := 0, tag>>2+1
		switch tag & 3 {
		case literal:
			// A tag with one of the four greatest lengths says how many bytes hold the real one.
			if size = 1 + max(length-60, 0); size > 1 {
				length = 1 + littleEndian(data[taken+1:], size-1)
			}
			size += length
		case copy1:
			size, length = 2, 4+tag>>2&7
		case copy2:
			size = 3
		case copy4:
			if size = 5; littleEndian(data[taken+1:], 4) > reach {
				return taken, yield
			}
		}
		if size > len(data)-taken {
			break
		}
		taken, yield = taken+size, yield+length
	}
	return taken, yield
}

func littleEndian(data []byte, size int) int {
	var number [4]byte
	copy(number[:size], data)
	return int(binary.LittleEndian.Uint32(number[:]))
}
