// Package archive reads the members of tar and zip archives as streams. It unpacks
// nothing to disk, and its memory does not depend on the number of members.
package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// BySuffix returns the archive format that a lower-case suffix names, if any. Some suffixes name a compression too.
func BySuffix(suffix string) (job.ArchiveFormat, compressed.Format) {
	switch suffix {
	case ".zip":
		return job.Zip, ""
	case ".tar":
		return job.Tar, ""
	case ".tgz":
		return job.Tar, compressed.Gzip
	case ".tbz", ".tbz2":
		return job.Tar, compressed.Bzip2
	case ".txz":
		return job.Tar, compressed.XZ
	case ".tzst":
		return job.Tar, compressed.Zstd
	}
	return "", ""
}

// BySignature returns the archive format that a file's first 512 bytes show, if any.
func BySignature(head []byte) job.ArchiveFormat {
	const tarMagicAt = 257
	switch magic := head[min(tarMagicAt, len(head)):]; {
	case bytes.HasPrefix(head, []byte(localSignature)):
		return job.Zip
	case bytes.HasPrefix(magic, []byte("ustar\x00")), bytes.HasPrefix(magic, []byte("ustar  \x00")):
		return job.Tar
	}
	return ""
}

// Member is a regular file in an archive, or a link in a tar. It is valid until the next one is yielded.
type Member struct {
	Name string
	Size int64
	// Target is set for a link, which has no content. It is the name of the member that has it, if any does.
	Target     string
	IsSymbolic bool
	// HasStart says that the piece that is being read holds the member's first part.
	HasStart bool
	// Start and End are the range of the content that the piece holds. They are equal if it holds none.
	Start, End int64
	// Open returns the content from its start, and ends the use of the reader that it returned before.
	// A second call may have to decompress the archive again. The reader must be read to io.EOF, which verifies it.
	Open func() (io.Reader, error)
}

// A member of at least minShared bytes is divided into equal parts, which may fall to different pieces.
// A piece has to decompress all the parts before its own, so there are only a few.
const (
	minShared   = 1 << 20
	sharedParts = 8
)

// place gives a piece, which is the range from..to of the archive, each part of the member whose middle lies in that range.
func (m Member) place(offset, length, from, to int64) Member {
	parts := int64(sharedParts)
	if m.Size < minShared {
		parts = 1
	}
	partsBefore := func(limit int64) (count int64) {
		for count < parts && length/(2*parts)*(2*count+1) < limit-offset {
			count++
		}
		return count
	}
	boundary := func(part int64) int64 { return m.Size - m.Size/parts*(parts-part) }
	first, next := partsBefore(from), partsBefore(to)
	if m.HasStart, m.Start, m.End = first == 0 && next > 0, boundary(first), boundary(next); m.HasStart {
		m.Start = 0
	}
	return m
}

// Members yields an archive's members in order, for the piece between two stored offsets. It may stop after the piece's own.
func Members(format job.ArchiveFormat, f compressed.File, start, end int64, decoder *compressed.Decoder) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		read := readTar
		if format == job.Zip {
			read = readZip
		}
		stored, stopped := &cursor{file: f}, false
		err := read(stored, start, end, decoder, func(m Member) bool {
			stopped = !yield(m, nil)
			return !stopped
		})
		if err = errors.Join(err, stored.close()); err != nil && !stopped {
			yield(Member{}, err)
		}
	}
}

// YieldsAll reports whether Members yields every member to a piece. It does to at least one piece of each archive.
func YieldsAll(format job.ArchiveFormat, f compressed.File, start, end int64) bool {
	if format == job.Tar && f.Format != "" && f.TextSize == 0 {
		return start == 0
	}
	return end == f.Size
}

// maxSkip is the largest gap that is cheaper to read than to pass with a new request.
const maxSkip = 256 << 10

// cursor reads an archive's stored bytes from any offset, with as few requests as it can.
type cursor struct {
	file   compressed.File
	offset int64
	body   io.ReadCloser
	buffer *bufio.Reader
}

func (c *cursor) moveTo(offset int64) error {
	gap := offset - c.offset
	if c.offset = offset; c.body == nil || gap < 0 || gap > maxSkip || offset >= c.file.Size {
		return c.close()
	}
	_, err := c.buffer.Discard(int(gap))
	return err
}

func (c *cursor) Read(p []byte) (int, error) {
	if c.offset < 0 || c.offset >= c.file.Size {
		return 0, io.EOF
	}
	if c.body == nil {
		body, err := c.file.Open(c.offset, c.file.Size-c.offset)
		if err != nil {
			return 0, err
		}
		if c.buffer == nil {
			c.buffer = bufio.NewReaderSize(nil, 64<<10)
		}
		c.body = body
		c.buffer.Reset(body)
	}
	n, err := c.buffer.Read(p)
	c.offset += int64(n)
	return n, err
}

func (c *cursor) close() (err error) {
	if c.body != nil {
		err, c.body = c.body.Close(), nil
	}
	return err
}

func unexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
