package compressed

import (
	"bytes"

	"github.com/wordmill/wordmill/internal/reading/compressed/bzip2"
)

// Format is a way to compress. The empty one is no compression.
type Format string

// The formats, each named by its suffix.
const (
	Gzip  Format = ".gz"
	Zstd  Format = ".zst"
	Bzip2 Format = ".bz2"
	XZ    Format = ".xz"
	// Deflate is what Hadoop writes by default: zlib streams.
	Deflate Format = ".deflate"
	// RawDeflate is one stream with no header and no checksum, as in a zip archive.
	RawDeflate Format = "deflate"
)

// BySuffix returns the Format that a lower-case suffix names, if any.
func BySuffix(suffix string) Format {
	switch format := Format(suffix); format {
	case Gzip, Zstd, Bzip2, XZ, Deflate:
		return format
	case ".gzip":
		return Gzip
	case ".zstd":
		return Zstd
	default:
		return ""
	}
}

// SignatureSize is how many of a file's first bytes BySignature needs.
const SignatureSize = 16

// BySignature returns the Format that a file's first bytes show, if any. Each
// signature holds a byte that text does not start with. Deflate has none.
func BySignature(head []byte) Format {
	switch {
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		return Gzip
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18":
		return Zstd // The second signature is that of a skippable frame, which pzstd writes first.
	case bytes.HasPrefix(head, []byte(xzMagic)):
		return XZ
	case bzip2.HasSignature(head):
		return Bzip2
	}
	return ""
}

// Ratio is about how many times smaller the format makes text.
func (f Format) Ratio() int64 {
	switch f {
	case Gzip, Deflate, Zstd:
		return 4
	case Bzip2, XZ:
		return 5
	default:
		return 1
	}
}

// HasWindow reports whether each file chooses its own window size, and so the memory needed to read it.
func (f Format) HasWindow() bool { return f == Zstd || f == XZ }
