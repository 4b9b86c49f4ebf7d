package input

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// minDecompressAhead is the size from which a compressed file is worth a goroutine of its own.
const minDecompressAhead = 256 << 10

// opener opens one piece after another, with the same buffers.
type opener struct {
	ctx        context.Context
	spec       job.Spec
	identifier *format.Identifier
	progress   *atomic.Int64
	// records is what the format of the open piece reads from.
	records *record.Source
	// storedHead holds the first bytes of headFile as they are stored, and textHead those of a compressed file's text.
	storedHead, textHead []byte
	headFile             job.File
}

func newOpener(ctx context.Context, spec job.Spec, allowance int64, progress *atomic.Int64) *opener {
	return &opener{
		ctx:        ctx,
		spec:       spec,
		identifier: format.NewIdentifier(spec),
		progress:   progress,
		records:    record.NewSource(ctx, spec.Reading, buffer.NewBudget(allowance)),
		storedHead: make([]byte, format.HeadSize),
		textHead:   make([]byte, format.HeadSize),
	}
}

// content is an open piece.
type content struct {
	*opener
	source
	kind   format.Kind
	stored *meter
	// text is the piece's bytes after decompression, and head is the start of the whole file's.
	text io.Reader
	head []byte

	// A whole file is read with body, a piece of a compressed file with piece, and any other piece with cut.
	body  io.ReadCloser
	piece *compressed.Piece
	cut   *cutReader
	ahead *compressed.Ahead
}

// open identifies a piece's file, and makes o.records ready for its format. The
// caller must close or finish the content, even after an error.
func (o *opener) open(src source) (*content, error) {
	c, err := o.openUndecoded(src)
	if err != nil {
		return c, err
	}
	text := c.text
	if transcoder := c.transcoder(); transcoder != nil {
		text = transform.NewReader(bufio.NewReaderSize(text, 64<<10), transcoder)
	}
	o.records.Piece, o.records.Open, o.records.ReadsRanges = src.Piece, c.stored.open, c.kind.ReadsRanges
	o.records.Text.Reset(text)
	o.records.Own = record.Everything
	if c.kind.SharesRecords() {
		o.records.Own.From = src.Start
		if src.End < src.Size { // The last piece has no end, since the text may be longer than the file.
			o.records.Own.To = src.End
		}
	}
	return c, nil
}

func (c *content) transcoder() transform.Transformer {
	return c.kind.Transcoder(c.spec.Reading.OnInvalid)
}

func (o *opener) newContent(src source) *content {
	return &content{opener: o, source: src, stored: &meter{ctx: o.ctx, source: src, progress: o.progress}}
}

// openUndecoded leaves the text in its own encoding, without any byte order mark.
func (o *opener) openUndecoded(src source) (c *content, err error) {
	c = o.newContent(src)
	// A whole file shows what it is as it is read, so that takes no further request.
	head := format.Head{Read: c.peekAtStream}
	if !src.Whole() {
		head.Read = c.fetchHead
	}
	c.kind, err = o.identifier.Identify(src.File, head)
	switch {
	case err != nil:
	case c.kind.Archive != "" || c.kind.ReadsRanges:
		return c, c.close() // Their readers open the ranges that they need.
	case src.Whole():
	case c.kind.SharesRecords():
		c.body, err = c.stored.open(0, c.Size)
		c.text = c.body
	case c.kind.Compression == "":
		c.cut = newCutReader(source{src.Piece, c.stored.open}, c.kind.Cuts, c.kind.Charset)
		c.text = c.cut
	default:
		c.piece, err = o.records.Decoder.OpenPiece(c.compressedFile(), src.Start, src.End, c.kind.Cuts.Separators)
		err = c.setDecompressed(c.piece, err)
	}
	if err == nil && (src.Start == 0 || c.kind.SharesRecords()) && c.kind.Mark > 0 {
		_, err = io.CopyN(io.Discard, c.text, int64(c.kind.Mark))
	}
	return c, err
}

func (c *content) compressedFile() compressed.File {
	return compressed.File{File: c.File, Format: c.kind.Compression, Open: c.stored.open}
}

// peekAtStream is a format.Head that opens the whole file as c.text, and leaves the head in front of it.
func (c *content) peekAtStream(compression compressed.Format) (_ []byte, err error) {
	into := c.textHead
	if compression == "" {
		into, c.headFile = c.storedHead, job.File{}
		c.body, err = c.stored.open(0, c.Size)
		c.text = c.body
	} else {
		err = c.setDecompressed(c.records.Decoder.Open(compression, c.text))
	}
	if err != nil {
		return nil, err
	}
	c.head, err = readHead(c.text, into)
	if start := bytes.NewReader(c.head); len(c.head) < format.HeadSize {
		c.text = start
	} else {
		c.text = io.MultiReader(start, c.text)
	}
	return c.head, err
}

// fetchHead is a format.Head that makes requests of its own. It reads the stored head only once for consecutive pieces of one file.
func (c *content) fetchHead(compression compressed.Format) (_ []byte, err error) {
	if compression != "" {
		c.head, err = c.decompressHead(compression)
		return c.head, err
	}
	if c.head = c.storedHead[:min(c.Size, format.HeadSize)]; c.headFile == c.File {
		return c.head, nil
	}
	c.headFile = job.File{}
	body, err := c.stored.openUncounted(0, int64(len(c.head)))
	if err != nil {
		return nil, err
	}
	c.head, err = readHead(body, c.storedHead)
	if err = cmp.Or(body.Close(), err); err == nil {
		c.headFile = c.File
	}
	return c.head, err
}

func (c *content) decompressHead(compression compressed.Format) ([]byte, error) {
	body, err := c.stored.openUncounted(0, c.Size)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	text, err := c.records.Decoder.Open(compression, body)
	if err != nil {
		return nil, decompressError{err}
	}
	return readHead(decompressor{text}, c.textHead)
}

// readHead differs from io.ReadFull in that the end of the text is no error.
func readHead(text io.Reader, into []byte) (_ []byte, err error) {
	var filled, n int
	for ; filled < len(into) && err == nil; filled += n {
		n, err = text.Read(into[filled:])
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return into[:filled], err
}

func (c *content) setDecompressed(text io.Reader, err error) error {
	if err != nil {
		return decompressError{err}
	}
	if c.text = (decompressor{text}); c.End-c.Start >= minDecompressAhead {
		c.ahead = compressed.ReadAhead(c.text)
		c.text = c.ahead
	}
	return nil
}

// decompressor wraps the errors of decompression in decompressError.
type decompressor struct{ io.Reader }

func (d decompressor) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = decompressError{err}
	}
	return n, err
}

// close returns the store's error, if there was one. That is the real cause of whatever error a reader reported.
func (c *content) close() error {
	if c.ahead != nil {
		c.ahead.Close()
	}
	// The meter notes the errors of these.
	switch {
	case c.body != nil:
		_ = c.body.Close()
	case c.piece != nil:
		_ = c.piece.Close()
	case c.cut != nil:
		_ = c.cut.Close()
	}
	c.ahead, c.body = nil, nil
	return c.stored.failure
}

// finish closes the content, and explains any error that arose from it.
func (c *content) finish(err error) error {
	if failure := c.close(); failure != nil || err == nil {
		return failure
	}
	return c.explain(err)
}
