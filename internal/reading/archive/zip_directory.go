package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// The layouts are those of PKWARE's APPNOTE.TXT, sections 4.3.12 to 4.3.16.
const (
	entrySignature, entrySize     = "PK\x01\x02", 46
	end64Signature, end64Size     = "PK\x06\x06", 56
	locatorSignature, locatorSize = "PK\x06\x07", 20
	endSignature, endSize         = "PK\x05\x06", 22
)

var (
	errNoDirectory = errors.New("the directory that ends a zip archive is missing")
	errJoined      = compressed.UnsupportedError("it is several zip archives that were joined into one file")
)

// zipDirectory reads the list of members at the end of a zip archive as a stream.
// Package archive/zip would hold all of it in memory, at some 300 bytes for each member.
type zipDirectory struct {
	cursor
	// start and end are the directory's offsets. base is the size of any program in front of a self-extracting archive.
	start, end, base int64
	// left is the number of entries still to come.
	left   uint64
	record []byte
}

type zipEntry struct {
	name                     string
	offset, storedSize, size int64
	crc                      uint32
	method                   uint16
	isRegular, isEncrypted   bool
}

// find finds out where the directory is.
func (d *zipDirectory) find() error {
	tail := make([]byte, min(d.file.Size, end64Size+locatorSize+endSize+math.MaxUint16))
	d.offset = d.file.Size - int64(len(tail))
	if _, err := io.ReadFull(d, tail); err != nil {
		return err
	}
	// The archive's comment follows the record, and may hold the signature too.
	le, at := binary.LittleEndian, len(tail)
	for at+endSize > len(tail) || at+endSize+int(le.Uint16(tail[at+20:])) > len(tail) {
		if at = bytes.LastIndex(tail[:at], []byte(endSignature)); at < 0 {
			return errNoDirectory
		}
	}
	record, afterEnd := tail[at:], tail[at+endSize+int(le.Uint16(tail[at+20:])):]
	disk, size, offset := uint32(le.Uint16(record[4:])), uint64(le.Uint32(record[12:])), uint64(le.Uint32(record[16:]))
	d.left = uint64(le.Uint16(record[10:]))
	if at64 := at - locatorSize - end64Size; at64 >= 0 &&
		bytes.HasPrefix(tail[at64:], []byte(end64Signature)) && bytes.HasPrefix(tail[at-locatorSize:], []byte(locatorSignature)) {
		at, record = at64, tail[at64:]
		disk, d.left, size, offset = le.Uint32(record[16:]), le.Uint64(record[32:]), le.Uint64(record[40:]), le.Uint64(record[48:])
	}
	d.end = d.file.Size - int64(len(tail)-at)
	switch {
	case disk != 0:
		return compressed.UnsupportedError("it is one part of a zip archive that is split into several files")
	case size > uint64(d.end) || offset > uint64(d.end)-size:
		return errNotZip
	}
	d.start = d.end - int64(size)
	d.base = d.start - int64(offset)
	if bytes.HasPrefix(afterEnd, []byte(localSignature)) {
		return errJoined
	}
	return d.refuseJoined()
}

// refuseJoined makes sure that what comes before the archive is not another archive, whose members would be lost.
func (d *zipDirectory) refuseJoined() error {
	if d.base < int64(len(localSignature)) {
		return nil
	}
	var first [len(localSignature)]byte
	if err := d.moveTo(0); err != nil {
		return err
	}
	if _, err := io.ReadFull(d, first[:]); err != nil || string(first[:]) != localSignature {
		return err
	}
	return errJoined
}

// next returns the next entry, or io.EOF.
func (d *zipDirectory) next() (zipEntry, error) {
	if d.offset == d.end {
		// Some writers let the number of entries wrap around at 16 bits.
		if uint16(d.left) != 0 {
			return zipEntry{}, errNotZip
		}
		return zipEntry{}, io.EOF
	}
	d.left--
	d.record = d.record[:0]
	if err := d.extendRecord(entrySize); err != nil || !bytes.HasPrefix(d.record, []byte(entrySignature)) {
		return zipEntry{}, errors.Join(errNotZip, err)
	}
	le := binary.LittleEndian
	nameSize, extraSize, commentSize := int(le.Uint16(d.record[28:])), int(le.Uint16(d.record[30:])), int(le.Uint16(d.record[32:]))
	if err := d.extendRecord(nameSize + extraSize + commentSize); err != nil {
		return zipEntry{}, err
	}

	const unix, encrypted, fileTypeShift, link = 3, 1, 28, 0xa
	r := d.record
	e := zipEntry{
		name:   withSlashes(r[entrySize:][:nameSize]),
		offset: int64(le.Uint32(r[42:])), storedSize: int64(le.Uint32(r[20:])), size: int64(le.Uint32(r[24:])),
		crc: le.Uint32(r[16:]), method: le.Uint16(r[10:]), isEncrypted: r[8]&encrypted != 0,
	}
	e.readZip64(r[entrySize+nameSize:][:extraSize])
	isFolder := strings.HasSuffix(e.name, "/") && e.size == 0
	e.isRegular = !isFolder && (r[5] != unix || le.Uint32(r[38:])>>fileTypeShift != link)
	// A member that lay outside the data would belong to no piece, and be lost.
	if min(e.offset, e.storedSize, e.size) < 0 || e.storedSize >= d.start-d.base-e.offset {
		return zipEntry{}, errNotZip
	}
	e.offset += d.base
	return e, nil
}

// withSlashes replaces the backslashes that some programs on Windows write, against the standard. In a name
// that is not UTF-8, the same byte may be the second of a character in Shift JIS, Big5 or GBK, and then it stays.
func withSlashes(name []byte) string {
	if utf8.Valid(name) {
		return strings.ReplaceAll(string(name), `\`, "/")
	}
	const firstLeadByte = 0x81
	for i := 0; i < len(name); i++ {
		if name[i] >= firstLeadByte {
			i++
		} else if name[i] == '\\' {
			name[i] = '/'
		}
	}
	return string(name)
}

func (d *zipDirectory) extendRecord(size int) error {
	if d.offset+int64(size) > d.end {
		return io.ErrUnexpectedEOF
	}
	filled := len(d.record)
	d.record = slices.Grow(d.record, size)[:filled+size]
	_, err := io.ReadFull(d, d.record[filled:])
	return unexpectedEOF(err)
}

// readZip64 replaces the numbers that did not fit in 32 bits with those from the entry's extra fields.
func (e *zipEntry) readZip64(extra []byte) {
	const zip64 = 1
	le := binary.LittleEndian
	for fields := bytes.NewBuffer(extra); fields.Len() >= 4; {
		id, field := le.Uint16(fields.Next(2)), fields.Next(int(le.Uint16(fields.Next(2))))
		for _, number := range []*int64{&e.size, &e.storedSize, &e.offset} {
			if id == zip64 && *number == math.MaxUint32 && len(field) >= 8 {
				*number, field = int64(le.Uint64(field)), field[8:]
			}
		}
	}
}
