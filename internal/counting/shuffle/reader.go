package shuffle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// reader reads a section's blocks, and checks each before anything sees it.
type reader struct {
	Source
	stream   io.ReadCloser
	left     int64
	checksum uint32

	// next is the first block that no batch has taken, or nil at the end. previous is
	// the block before it, or nil if that one was huge.
	next, previous block
	header         [headerSize]byte
	spare, huge    []byte
}

func corrupt(source, problem string) error {
	return fmt.Errorf("%s: %w: %s", source, ErrCorrupt, problem)
}

func (r *reader) open(ctx context.Context) error {
	stream, err := r.Open(ctx)
	if err != nil {
		return fmt.Errorf("open %s: %w", r.Name, err)
	}
	r.stream, r.left = stream, r.Section.Length
	return r.advance()
}

func (r *reader) close() {
	if r.stream != nil {
		_ = r.stream.Close() // all that was read has been checked
		r.stream = nil
	}
}

// advance moves on by a block. It overwrites previous, and next if that is huge.
func (r *reader) advance() error {
	if r.previous != nil {
		r.spare = r.previous
	}
	r.previous, r.next = r.next, nil
	if r.previous != nil && r.previous.isHuge() {
		r.previous = nil
	}
	if r.left == 0 {
		return nil
	}
	next, err := r.readBlock()
	if err != nil {
		return err
	}
	if r.previous != nil && bytes.Compare(r.previous.first(), next.first()) >= 0 {
		return corrupt(r.Name, "blocks are out of order")
	}
	r.checksum = crc32.Update(r.checksum, crc32.IEEETable, next)
	if r.left == 0 {
		if r.checksum != r.Section.Checksum {
			return corrupt(r.Name, "the section's checksum is wrong")
		}
		r.close()
	}
	r.next = next
	return nil
}

func (r *reader) readBlock() (block, error) {
	header := block(r.header[:])
	if err := r.read(header); err != nil {
		return nil, err
	}
	if header.version() != formatVersion {
		return nil, corrupt(r.Name, fmt.Sprintf("a block has format %d, and this release reads format %d", header.version(), formatVersion))
	}
	limit := r.Section.maxBlock()
	if header.firstSize() > int(r.Section.Longest) || header.plainSize() > limit || header.storedSize() > header.plainSize() ||
		int64(header.size()-headerSize) > r.left {
		return nil, corrupt(r.Name, "a block's sizes are impossible")
	}

	var next block
	if header.isHuge() {
		if len(r.huge) < header.size() {
			r.huge = make([]byte, min(int64(r.Section.Longest)+int64(limit), r.Section.Length))
		}
		next = r.huge[:header.size()]
	} else {
		next, r.spare = slices.Grow(r.spare[:0], header.size())[:header.size()], nil
	}
	if err := r.read(next[copy(next, header):]); err != nil {
		return nil, err
	}
	if crc32.Checksum(next[4:], castagnoli) != next.checksum() {
		return nil, corrupt(r.Name, "a block's checksum is wrong")
	}
	return next, nil
}

// read does not use io.ReadFull, which would make a section that is too short look
// like a broken connection: both would be io.ErrUnexpectedEOF.
func (r *reader) read(into []byte) error {
	if r.left -= int64(len(into)); r.left < 0 {
		return corrupt(r.Name, "the section ends inside a block")
	}
	for len(into) > 0 {
		n, err := r.stream.Read(into)
		switch into = into[n:]; {
		case err == nil, len(into) == 0:
		case errors.Is(err, io.EOF) && errors.Unwrap(err) == nil:
			return corrupt(r.Name, "the section is cut short")
		default:
			return fmt.Errorf("read %s: %w", r.Name, err)
		}
	}
	return nil
}
