package compressed

import (
	"bytes"
	"slices"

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

// Properties are the facts about a Format. Those of no compression are all zero, except for a Ratio of 1.
type Properties struct {
	// Ratio is about how many times smaller it makes text.
	Ratio int64
	// Cost is what it adds to the work for a byte of text. See planner.Work.
	Cost int64
	// HasWindow says that each file chooses its own window size, and so the memory needed to read it.
	HasWindow bool

	format      Format
	otherSuffix string
	// hasSignature tests a file's first bytes. Each signature holds a byte that text does not start with.
	hasSignature func(head []byte) bool
}

var properties = []Properties{
	{Ratio: 1},
	{format: Gzip, Ratio: 4, Cost: 1, otherSuffix: ".gzip", hasSignature: startsWith(gzipMagic)},
	{format: Deflate, Ratio: 4, Cost: 1},
	{format: Zstd, Ratio: 4, Cost: 1, HasWindow: true, otherSuffix: ".zstd", hasSignature: hasZstdSignature},
	{format: Bzip2, Ratio: 5, Cost: 11, hasSignature: bzip2.HasSignature},
	{format: XZ, Ratio: 5, Cost: 14, HasWindow: true, hasSignature: startsWith(xzMagic)},
}

// Properties returns the facts about f.
func (f Format) Properties() Properties {
	return properties[max(slices.IndexFunc(properties, func(p Properties) bool { return p.format == f }), 0)]
}

func startsWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// hasZstdSignature also knows a skippable frame, which pzstd writes first.
func hasZstdSignature(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) || len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
}

// BySuffix returns the Format that a lower-case suffix names, if any.
func BySuffix(suffix string) Format {
	for _, p := range properties[1:] {
		if suffix == string(p.format) || suffix != "" && suffix == p.otherSuffix {
			return p.format
		}
	}
	return ""
}

// BySignature returns the Format that a file's first bytes show, if any.
func BySignature(head []byte) Format {
	for _, p := range properties {
		if p.hasSignature != nil && p.hasSignature(head) {
			return p.format
		}
	}
	return ""
}
