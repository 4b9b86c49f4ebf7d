package archive

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

const localSignature = "PK\x03\x04"

var (
	errNotZip      = errors.New("invalid zip structure")
	errZipChecksum = errors.New("it does not match its size or its checksum in the zip archive")
	errEncrypted   = compressed.UnsupportedError("it is encrypted")

	zipMethods      = map[uint16]compressed.Format{0: "", 8: compressed.RawDeflate, 12: compressed.Bzip2, 93: compressed.Zstd, 95: compressed.XZ}
	otherZipMethods = map[uint16]string{1: " (Shrink)", 6: " (Implode)", 9: " (Deflate64)", 14: " (LZMA)", 98: " (PPMd)"}
)

func readZip(stored *cursor, start, end int64, decoder *compressed.Decoder, yield func(Member) bool) (err error) {
	if stored.file.Format != "" {
		return compressed.UnsupportedError(fmt.Sprintf("it is a zip archive that is compressed again as %s", stored.file.Format))
	}
	directory := &zipDirectory{cursor: cursor{file: stored.file}}
	defer func() { err = errors.Join(err, directory.close()) }()
	if err := directory.find(); err != nil {
		return err
	}
	from, to := job.Piece{File: stored.file.File, Start: start, End: end}.Share(stored.file.Size - directory.start)
	if from == to {
		return nil
	}
	if err := directory.moveTo(directory.start); err != nil {
		return err
	}
	for {
		entry, err := directory.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		open := func() (io.Reader, error) { return entry.open(stored, decoder) }
		if entry.isRegular && !yield(Member{Name: entry.name, Size: entry.size, Open: open}.place(entry.offset, entry.storedSize, from, to)) {
			return nil
		}
	}
}

func (e zipEntry) open(stored *cursor, decoder *compressed.Decoder) (io.Reader, error) {
	format, known := zipMethods[e.method]
	switch {
	case e.isEncrypted:
		return nil, errEncrypted
	case !known:
		return nil, compressed.UnsupportedError(fmt.Sprintf("it is compressed with zip method %d%s", e.method, otherZipMethods[e.method]))
	}
	if err := stored.moveTo(e.offset); err != nil {
		return nil, err
	}
	var header [30]byte
	if _, err := io.ReadFull(stored, header[:]); err != nil {
		return nil, unexpectedEOF(err)
	}
	if string(header[:4]) != localSignature {
		return nil, errNotZip
	}
	nameAndExtra := int64(binary.LittleEndian.Uint16(header[26:])) + int64(binary.LittleEndian.Uint16(header[28:]))
	content, err := io.LimitReader(stored, e.storedSize), stored.moveTo(stored.offset+nameAndExtra)
	if err == nil && format != "" && e.storedSize > 0 {
		content, err = decoder.Open(format, content)
	}
	return &verifiedContent{content: content, left: e.size, want: e.crc}, err
}

// verifiedContent fails in place of io.EOF unless a member had the size and the checksum that the directory gives.
type verifiedContent struct {
	content   io.Reader
	left      int64
	sum, want uint32
}

func (v *verifiedContent) Read(p []byte) (int, error) {
	n, err := v.content.Read(p)
	v.sum, v.left = crc32.Update(v.sum, crc32.IEEETable, p[:n]), v.left-int64(n)
	if v.left < 0 || errors.Is(err, io.EOF) && (v.left > 0 || v.sum != v.want) {
		return 0, errZipChecksum
	}
	return n, err
}
