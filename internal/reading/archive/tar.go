package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/wordmill/wordmill/internal/reading/compressed"
)

const tarBlockSize = 512

// tarReader reads the headers of a tar archive, which may be compressed.
type tarReader struct {
	stored  *cursor
	decoder *compressed.Decoder
	// text is the decompressed archive, and position is where it has been read to.
	text     io.Reader
	position int64
	// exhausted says that a read found nothing more.
	exhausted bool
	members   *tar.Reader
	// headers counts the headers that have been read.
	headers int64
	// pending was read from text, and is to be read again.
	pending []byte
}

func readTar(stored *cursor, start, end int64, decoder *compressed.Decoder, yield func(Member) bool) error {
	file := stored.file
	if file.Format == "" {
		file.TextSize = file.Size
	}
	if file.TextSize == 0 && start > 0 {
		return nil // The first piece has it all.
	}
	from, to := file.TextRange(start, end)
	t := &tarReader{stored: stored, decoder: decoder}
	if err := t.rewind(); err != nil {
		return err
	}
	for {
		header, err := t.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case t.position >= to:
			return nil
		}
		member := Member{Name: header.Name, Size: header.Size}
		switch kind := header.Typeflag; {
		case kind == tar.TypeLink:
			member.Size, member.Target = 0, header.Linkname
		case kind == tar.TypeSymlink && !path.IsAbs(header.Linkname):
			member.Size, member.Target, member.IsSymbolic = 0, path.Join(path.Dir(header.Name), header.Linkname), true
		case kind != tar.TypeReg && kind != tar.TypeGNUSparse && kind != tar.TypeCont:
			continue
		}
		opened := false
		member.Open = func() (_ io.Reader, err error) {
			if opened {
				err = t.readAgain()
			}
			opened = true
			return t.members, err
		}
		if !yield(member.place(t.position, member.Size, from, to)) {
			return nil
		}
	}
}

func (t *tarReader) rewind() (err error) {
	t.text, t.position, t.headers, t.pending = t.stored, 0, 0, nil
	if err = t.stored.moveTo(0); err == nil && t.stored.file.Format != "" {
		t.text, err = t.decoder.Open(t.stored.file.Format, t.stored)
	}
	t.members = tar.NewReader(t)
	return err
}

// readAgain returns to the start of the current member.
func (t *tarReader) readAgain() error {
	current := t.headers
	err := t.rewind()
	for err == nil && t.headers < current {
		_, err = t.next()
	}
	return unexpectedEOF(err)
}

// next returns the next header. It goes on past the end of an archive, since cat may have joined several.
func (t *tarReader) next() (*tar.Header, error) {
	for {
		t.exhausted = false
		header, err := t.members.Next()
		switch {
		case err == nil || errors.Is(err, tar.ErrInsecurePath): // No name is ever used as a path.
			t.headers++
			return header, nil
		case !errors.Is(err, io.EOF):
			return nil, err
		case t.exhausted:
			// The library accepts an archive that is cut between two members.
			return nil, fmt.Errorf("the blocks of zeros that end a tar archive are missing: %w", io.ErrUnexpectedEOF)
		}
		if err := t.skipZeros(); err != nil {
			return nil, err
		}
		t.members = tar.NewReader(t)
	}
}

// skipZeros stops before the next block that holds anything, or returns io.EOF.
func (t *tarReader) skipZeros() error {
	var block bytes.Buffer
	for {
		block.Reset()
		_, err := io.CopyN(&block, t, tarBlockSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(bytes.TrimLeft(block.Bytes(), "\x00")) > 0 {
			t.pending, t.position = block.Bytes(), t.position-int64(block.Len())
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (t *tarReader) Read(p []byte) (n int, err error) {
	if len(t.pending) > 0 {
		n = copy(p, t.pending)
		t.pending = t.pending[n:]
	} else {
		n, err = t.text.Read(p)
	}
	t.position += int64(n)
	t.exhausted = t.exhausted || n < len(p) && err != nil
	return n, err
}

// Seek lets the library pass over the members that are not read. It only ever seeks forward from the current position.
func (t *tarReader) Seek(distance int64, whence int) (int64, error) {
	if t.stored.file.Format != "" || whence != io.SeekCurrent {
		return -1, errors.ErrUnsupported
	}
	t.position += distance
	return t.position, t.stored.moveTo(t.position)
}
