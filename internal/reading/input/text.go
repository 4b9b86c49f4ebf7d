package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// firstReadSize is the size of a file's first read. Most files need no second one.
const firstReadSize = 64 << 10

// content is a piece's bytes after decompression, without any byte order mark.
type content struct {
	io.Reader
	charset charset.Charset
	// format and compression are what the name and the first bytes say together.
	format      job.InputFormat
	compression compressed.Format

	// A piece of a compressed file is read with piece and ranges, and all else with cut and stored.
	cut    *cutReader
	stored meteredReader
	piece  *compressed.Piece
	ranges *meteredRanges
	// mark is the length of the byte order mark, if the piece starts with one.
	mark  int
	ahead *compressed.Ahead
}

// openContent opens a piece, with its ends moved to the next cut. The caller must close the content, even after an error.
func (t *task) openContent(src source, k Kind) (c *content, err error) {
	c = &content{charset: charset.UTF8, format: k.Format}
	if src.Whole() {
		return c, t.openWhole(c, src, k)
	}
	// Where a file may be cut depends on its compression and its encoding, and so on how it starts.
	head, err := t.storedHead(src)
	if err != nil {
		return c, err
	}
	if c.compression, err = t.compressionOf(k, head); err != nil {
		return c, err
	}
	k.Compression = c.compression
	if head, err = t.decompressedHead(src, k); err != nil {
		return c, err
	}
	if err := t.inspectHead(c, src.Location, k, head); err != nil {
		return c, err
	}
	if at, _ := t.formatReader(c.format); c.compression == "" {
		t.openStored(c, src, at)
	} else if err := t.decompressPiece(c, src, at); err != nil {
		return c, err
	}
	if src.Start > 0 {
		c.mark = 0
		return c, nil
	}
	first, err := t.readFirst(c)
	c.unread(first[min(c.mark, len(first)):])
	return c, err
}

// openWhole learns what a file is from its first read, so it makes no request for that.
func (t *task) openWhole(c *content, src source, k Kind) error {
	t.openStored(c, src, nowhere)
	first, err := t.readFirst(c)
	if err != nil {
		return err
	}
	if c.compression, err = t.compressionOf(k, first); err != nil {
		return err
	}
	if k.Compression = c.compression; k.Compression != "" {
		c.unread(bytes.Clone(first))
		if err := t.decompressWhole(c, src); err != nil {
			return err
		}
		if first, err = t.readFirst(c); err != nil {
			return err
		}
	}
	err = t.inspectHead(c, src.Location, k, first[:min(len(first), headSize)])
	c.unread(first[c.mark:])
	return err
}

func (t *task) openStored(c *content, src source, at cuts) {
	c.cut = newCutReader(src, at, c.charset)
	c.stored = meteredReader{ctx: t.ctx, reader: c.cut, count: t.progress}
	c.Reader = &c.stored
}

// readFirst reads at least a head's worth of the content, unless that is shorter. It leaves no Reader if it reached the end.
func (t *task) readFirst(c *content) (first []byte, err error) {
	var filled, n int
	for ; filled < headSize && err == nil; filled += n {
		n, err = c.Read(t.firstRead[filled:])
	}
	if errors.Is(err, io.EOF) {
		c.Reader, err = nil, nil
	}
	return t.firstRead[:filled], err
}

// unread puts what readFirst returned back in front of the content.
func (c *content) unread(first []byte) {
	if c.Reader == nil {
		c.Reader = bytes.NewReader(first)
	} else {
		c.Reader = io.MultiReader(bytes.NewReader(first), c.Reader)
	}
}

// describe gives the place in the file of an offset in the content. It is known after the first Read.
func (c *content) describe(src source, offset int64) string {
	switch offset += int64(c.mark); {
	case c.compression == "":
		return fmt.Sprintf("offset %d", c.cut.offset+offset)
	case c.piece == nil:
		return fmt.Sprintf("offset %d once decompressed", offset)
	case c.piece.Offset < 0:
		return fmt.Sprintf("about offset %d in the text of the blocks from byte %d on", offset, src.Start)
	default:
		return fmt.Sprintf("offset %d once decompressed", c.piece.Offset+offset)
	}
}

// close returns the store's error, if there was one. That is the real cause of whatever error a decoder reported.
func (c *content) close() error {
	if c.ahead != nil {
		c.ahead.Close()
	}
	switch {
	case c.piece != nil:
		err := c.piece.Close()
		return cmp.Or(c.ranges.failure, err)
	case c.cut != nil:
		return errors.Join(c.stored.failure, c.cut.Close())
	}
	return nil
}

// transcoder returns a converter from the content to UTF-8, or nil if none is needed.
func (t *task) transcoder(c *content, k Kind) transform.Transformer {
	switch replace := t.reading.OnInvalid == job.ReplaceInvalid; {
	case k.Format == job.WETInput:
		return nil // Its pages are always UTF-8, and their lengths count bytes.
	case c.charset.IsUTF8() && (!replace || !k.isPlain()):
		return nil
	case replace:
		return c.charset.Replacing()
	default:
		return c.charset.Strict()
	}
}

// readText passes a piece to the reader of its format as UTF-8, and explains any error. Text
// that needed no transcoder has not been validated, so that reader must do it.
func (t *task) readText(src source, k Kind) error {
	c, err := t.openContent(src, k)
	_, read := t.formatReader(c.format)
	transcoder := t.transcoder(c, k)
	if err == nil && transcoder == nil {
		err = read(c.Reader)
	} else if err == nil {
		err = read(transform.NewReader(bufio.NewReaderSize(c, firstReadSize), transcoder))
	}
	if err := c.close(); err != nil {
		return err
	}
	if err == nil {
		if c.piece != nil {
			t.counters.BlockSums.Join(c.piece.Sums())
		}
		return nil
	}

	k.Compression = c.compression
	inFile := func(offset int64) string { return c.describe(src, offset) }
	inText := func(offset int64) string {
		// The piece is read again to find the offset, so that jobs without errors need not track offsets.
		if transcoder != nil {
			again, err := t.openContent(src, k)
			if err == nil {
				offset = charset.SourceOffset(again, c.charset.Replacing(), offset)
			}
			_ = again.close()
		}
		return inFile(offset)
	}
	return t.explain(src, k, err, inFile, inText)
}
