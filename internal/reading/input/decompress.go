package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// minDecompressAhead is the size from which a compressed file is worth a goroutine of its own.
const minDecompressAhead = 256 << 10

// ErrUnexpectedWindow says that a file's first bytes show a compression for which MemoryFor
// left no room. The split must be read again, with Reader.ExpectWindows.
var ErrUnexpectedWindow = errors.New("a file that is not named so needs the memory of a zstd or xz window")

// compressionOf trusts a file's first stored bytes, and its name only if they show nothing.
func (t *task) compressionOf(k Kind, stored []byte) (compressed.Format, error) {
	if t.rules == job.FirstRules {
		return k.Compression, nil
	}
	format := cmp.Or(compressed.BySignature(stored), k.Compression)
	if format.HasWindow() && t.lacksWindow {
		return format, ErrUnexpectedWindow
	}
	return format, nil
}

// decompressWhole turns the content of a whole file from its stored bytes into its text.
func (t *task) decompressWhole(c *content, src source) error {
	text, err := t.decoder.Open(c.compression, c.Reader)
	return c.setDecompressed(text, src, err)
}

// decompressPiece opens the text of a piece of a compressed file.
func (t *task) decompressPiece(c *content, src source, at cuts) (err error) {
	// A piece may start at any byte of the text, and it cannot look back.
	if c.charset.Unit > 1 || at.afterEmptyLine {
		at = nowhere
	}
	c.ranges = t.meter(src, src.Start, src.End)
	c.piece, err = t.decoder.OpenPiece(compressed.File{File: src.File, Format: c.compression, Open: c.ranges.open}, src.Start, src.End, at.separators)
	return c.setDecompressed(c.piece, src, err)
}

func (c *content) setDecompressed(text io.Reader, src source, err error) error {
	if err != nil {
		return decompressError{err}
	}
	if c.Reader = (decompressor{text}); src.End-src.Start >= minDecompressAhead {
		c.ahead = compressed.ReadAhead(c.Reader)
		c.Reader = c.ahead
	}
	return nil
}

// decompressedHead returns a file's first bytes after decompression. With an error, it still returns what it read.
func (t *task) decompressedHead(src source, k Kind) ([]byte, error) {
	if k.Compression == "" {
		return t.storedHead(src)
	}
	ranges := t.meter(src, 0, 0)
	stored, err := ranges.open(0, src.Size)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	var head []byte
	text, err := t.decoder.Open(k.Compression, stored)
	if err == nil {
		head, err = io.ReadAll(io.LimitReader(text, headSize))
	}
	if err != nil {
		return head, cmp.Or(ranges.failure, error(decompressError{err}))
	}
	return head, nil
}

// decompressor wraps the errors of decompression in decompressError.
type decompressor struct{ io.Reader }

func (i decompressor) Read(p []byte) (int, error) {
	n, err := i.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = decompressError{err}
	}
	return n, err
}

// decompressError does not unwrap to its cause, because callers might mistake that for io.EOF.
type decompressError struct{ cause error }

func (e decompressError) Error() string {
	return fmt.Sprintf("is cut short, damaged, or not what its suffix says (%v)", e.cause)
}

// explainDamage explains an error of decompression, or one in the structure of an archive.
func explainDamage(name job.Location, cause error) error {
	switch {
	case isA[buffer.ShortError](cause):
		return fmt.Errorf("%s cannot be read: %w", name, cause)
	case compressed.IsUnsupported(cause):
		return fmt.Errorf("%s cannot be read, because %w: unpack it with another program%s", name, cause, orLeaveOut(name))
	case name == StandardInputName || strings.HasPrefix(string(name), StandardInputName+"/"):
		return fmt.Errorf("%s is cut short or damaged (%w)", name, cause)
	}
	return fmt.Errorf("%s %w: download it again, correct its suffix%s", name, decompressError{cause}, orLeaveOut(name))
}
