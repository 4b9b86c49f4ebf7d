package compressed

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"

	"github.com/wordmill/wordmill/internal/reading/compressed/inflate"
)

const gzipMagic = "\x1f\x8b\x08"

var (
	errHeader   = errors.New("invalid header")
	errChecksum = errors.New("invalid checksum")
)

// wrapper is what gzip (RFC 1952) or zlib (RFC 1950) puts around a DEFLATE stream.
type wrapper struct {
	skipHeader func(*bufio.Reader) error
	newSum     func() hash.Hash32
	trailer    func(sum, size uint32) []byte
}

var (
	gzipWrapper = wrapper{skipGzipHeader, crc32.NewIEEE, func(sum, size uint32) []byte {
		return binary.LittleEndian.AppendUint64(nil, uint64(size)<<32|uint64(sum))
	}}
	zlibWrapper = wrapper{skipZlibHeader, adler32.New, func(sum, _ uint32) []byte { return binary.BigEndian.AppendUint32(nil, sum) }}
)

func (d *Decoder) startInflating() *inflate.Reader {
	if d.inflate == nil {
		d.inflate = new(inflate.Reader)
	}
	if d.window > 0 {
		d.Release()
	}
	d.inflate.Reset(d.input)
	return d.inflate
}

// members reads concatenated gzip members or zlib streams.
type members struct {
	*Decoder
	wrapper
	// sum is nil before a member's header has been read.
	sum  hash.Hash32
	size uint32
	err  error
}

func (m *members) Read(p []byte) (n int, _ error) {
	for n == 0 && m.err == nil && len(p) > 0 {
		if m.sum == nil {
			m.err = unexpectedEOF(m.skipHeader(m.input))
			m.sum, m.size = m.newSum(), 0
			m.startInflating()
			continue
		}
		n, m.err = m.inflate.Read(p)
		_, _ = m.sum.Write(p[:n])
		if m.size += uint32(n); errors.Is(m.err, io.EOF) {
			m.err = m.endMember()
		}
	}
	return n, m.err
}

func (m *members) endMember() error {
	want := m.trailer(m.sum.Sum32(), m.size)
	m.sum = nil
	if err := expect(m.input, want, errChecksum); err != nil {
		return err
	}
	return m.skipPadding()
}

// expect consumes some bytes, or returns mismatch if the input has others.
func expect(input *bufio.Reader, want []byte, mismatch error) error {
	got, err := input.Peek(len(want))
	if !bytes.HasPrefix(want, got) {
		return mismatch
	}
	_, _ = input.Discard(len(got)) // These bytes are in the buffer.
	return unexpectedEOF(err)
}

// skipGzipHeader differs from compress/gzip in that a name or a comment may have any length.
func skipGzipHeader(input *bufio.Reader) error {
	const hasSum, hasExtra, hasName, hasComment = 2, 4, 8, 16
	if err := expect(input, []byte(gzipMagic), errHeader); err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	_, _ = sum.Write([]byte(gzipMagic))
	header := io.TeeReader(input, sum)
	var fixed [7]byte // The flags, the time, more flags and the operating system.
	_, err := io.ReadFull(header, fixed[:])
	flags := fixed[0]
	if flags&hasExtra != 0 && err == nil {
		var size uint16
		if err = binary.Read(header, binary.LittleEndian, &size); err == nil {
			_, err = io.CopyN(io.Discard, header, int64(size))
		}
	}
	for _, text := range []byte{hasName, hasComment} {
		for last := []byte{flags & text}; last[0] != 0 && err == nil; {
			_, err = io.ReadFull(header, last)
		}
	}
	if flags&hasSum != 0 && err == nil {
		err = expect(input, binary.LittleEndian.AppendUint16(nil, uint16(sum.Sum32())), errHeader)
	}
	return err
}

func skipZlibHeader(input *bufio.Reader) error {
	const deflate, largestWindow, hasDictionary = 8, 7, 0x20
	var header uint16
	switch err := binary.Read(input, binary.BigEndian, &header); {
	case err != nil:
		return err
	case header>>8&15 != deflate || header>>12 > largestWindow || header%31 != 0:
		return errHeader
	case header&hasDictionary != 0:
		// The checksum of an empty dictionary is 1.
		return expect(input, []byte{0, 0, 0, 1}, UnsupportedError("it needs a zlib dictionary"))
	}
	return nil
}
