package compressed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/mikelolasagasti/xz"
)

const (
	xzMagic = "\xfd7zXZ\x00"
	// xzEdgeSize is the size of a stream's header, and also that of its footer.
	xzEdgeSize = 12
)

func (d *Decoder) openXZ() (_ io.Reader, err error) {
	// An empty file, or one that ends in a stream's header, is cut short.
	if _, err := d.input.Peek(xzEdgeSize); err != nil {
		return nil, unexpectedEOF(err)
	}
	if d.xz == nil {
		d.Release()
		if d.xz, err = xz.NewReader(nil, math.MaxUint32); err != nil { // The budget is the limit.
			return nil, err
		}
	}
	units := &xzUnits{Decoder: d}
	units.next = units.streamHeader
	return xzErrors{d.xz}, explainXZ(d.xz.Reset(units))
}

type xzErrors struct{ io.Reader }

func (x xzErrors) Read(p []byte) (int, error) {
	n, err := x.Reader.Read(p)
	return n, explainXZ(err)
}

func explainXZ(err error) error {
	if errors.Is(err, xz.ErrOptions) || errors.Is(err, xz.ErrUnsupportedCheck) {
		return UnsupportedError("it uses an xz filter or check that Wordmill lacks, such as the filter for ARM64 or RISC-V programs")
	}
	return err
}

// xzUnits passes the input on, and reserves memory for each block's dictionary before the library sees it.
// The library could refuse a dictionary, but not say what it needs. The library still verifies everything.
type xzUnits struct {
	*Decoder
	// left is how many bytes lie before the next unit. next looks at that unit, and returns its size.
	left int
	next func() (int, error)
	// passed counts the bytes of the stream so far, since blocks and the index are padded to a multiple of four.
	passed    int
	checkSize int
	// numbers is how many numbers of the index are left.
	numbers uint64
}

func (u *xzUnits) Read(p []byte) (n int, err error) {
	for u.left == 0 {
		if u.left, err = u.next(); err != nil {
			return 0, err
		}
		u.passed += u.left
	}
	n, err = u.input.Read(p[:min(len(p), u.left)])
	u.left -= n
	return n, unexpectedEOF(err)
}

func (u *xzUnits) peek(n int) ([]byte, error) {
	data, err := u.input.Peek(n)
	return data, unexpectedEOF(err)
}

func (u *xzUnits) streamHeader() (int, error) {
	header, err := u.peek(xzEdgeSize)
	if err != nil {
		return 0, err
	}
	u.next, u.passed, u.checkSize = u.blockOrIndex, 0, 0
	if check := int(header[7] & 15); check > 0 {
		u.checkSize = 4 << ((check - 1) / 3)
	}
	return xzEdgeSize, nil
}

func (u *xzUnits) blockOrIndex() (int, error) {
	start, err := u.peek(xzEdgeSize) // Even the last index has a footer after it.
	if err != nil {
		return 0, err
	}
	if start[0] == 0 {
		blocks, size := binary.Uvarint(start[1:])
		u.next, u.numbers = u.indexNumber, 2*blocks
		return 1 + max(size, 0), nil
	}
	header, err := u.peek(4*int(start[0]) + 4)
	if err != nil {
		return 0, err
	}
	u.next = u.chunk
	if dictionary := dictionaryOf(header); dictionary > u.window {
		// The smaller dictionary lives until the larger one is made.
		if err := u.budget.Hold(u.use, u.window+dictionary); err != nil {
			return 0, fmt.Errorf("its xz dictionary is %s; %w", humanize.IBytes(uint64(dictionary)), err)
		}
		u.window = dictionary
	}
	return len(header), nil
}

// chunk measures a chunk of LZMA2 data, or the end of the block.
func (u *xzUnits) chunk() (int, error) {
	const compressed, hasProperties = 0x80, 0xc0
	header, err := u.peek(5)
	switch {
	case err != nil:
		return 0, err
	case header[0] == 0:
		u.next = u.blockOrIndex
		return 1 + -(u.passed+1)&3 + u.checkSize, nil
	case header[0] < compressed:
		return 3 + int(binary.BigEndian.Uint16(header[1:])) + 1, nil
	case header[0] < hasProperties:
		return 5 + int(binary.BigEndian.Uint16(header[3:])) + 1, nil
	default:
		return 6 + int(binary.BigEndian.Uint16(header[3:])) + 1, nil
	}
}

// indexNumber measures one number of the index, or all that follows the last one.
func (u *xzUnits) indexNumber() (int, error) {
	if u.numbers == 0 {
		u.next = u.padding
		return -u.passed&3 + crc32.Size + xzEdgeSize, nil
	}
	data, err := u.peek(binary.MaxVarintLen64)
	_, size := binary.Uvarint(data)
	u.numbers--
	return max(size, 1), err
}

// padding passes the zeros after a stream.
func (u *xzUnits) padding() (int, error) {
	if _, err := u.input.Peek(1); err != nil {
		return 0, err
	}
	data, _ := u.input.Peek(u.input.Buffered())
	zeros := len(data) - len(bytes.TrimLeft(data, "\x00"))
	if zeros == 0 {
		u.next = u.streamHeader
	}
	return zeros, nil
}

// dictionaryOf returns the size that a block's header asks for, or 0 if the library will refuse the header.
func dictionaryOf(header []byte) int64 {
	const lzma2, largest = 0x21, 40
	fields, sum := header[:len(header)-crc32.Size], header[len(header)-crc32.Size:]
	if crc32.ChecksumIEEE(fields) != binary.LittleEndian.Uint32(sum) {
		return 0
	}
	flags, rest := fields[1], bytes.NewBuffer(fields[2:])
	number := func() uint64 {
		n, _ := binary.ReadUvarint(rest)
		return n
	}
	for _, sizeIsGiven := range []byte{0x40, 0x80} {
		if flags&sizeIsGiven != 0 {
			number()
		}
	}
	for range flags&3 + 1 {
		filter, properties := number(), rest.Next(int(uint16(number())))
		if filter == lzma2 && len(properties) == 1 && properties[0] <= largest {
			return int64(2|properties[0]&1) << (properties[0]/2 + 11)
		}
	}
	return 0
}
