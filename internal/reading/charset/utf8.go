package charset

import (
	"unicode/utf8"

	vectorutf8 "github.com/segmentio/asm/utf8"
	"golang.org/x/text/transform"
)

// replacer puts U+FFFD for invalid UTF-8 exactly as Java does, and so Hadoop.
// Go's decoders give more of them for a cut character or an encoded surrogate.
type replacer struct{ transform.NopResetter }

// Transform implements transform.Transformer.
func (replacer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if clean := WholeRunes(src[:min(len(src), len(dst))]); vectorutf8.Valid(clean) {
		read = copy(dst, clean)
		written = read
	}
	for read < len(src) {
		r, size := utf8.DecodeRune(src[read:])
		if r == utf8.RuneError && size == 1 {
			if !atEOF && len(src)-read < utf8.UTFMax {
				return written, read, transform.ErrShortSrc
			}
			size = malformedLength(src[read:])
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}

// malformedLength is the number of bytes that one U+FFFD replaces: the longest
// prefix that could begin a character. An encoded surrogate counts as a character here.
func malformedLength(data []byte) int {
	const surrogateLead = 0xED
	length := 1
	if data[0] == surrogateLead {
		for length < min(3, len(data)) && !utf8.RuneStart(data[length]) {
			length++
		}
		return length
	}
	for length < len(data) && !utf8.FullRune(data[:length+1]) {
		length++
	}
	return length
}

// WholeRunes leaves out a last character that more data may complete.
func WholeRunes(data []byte) []byte {
	for at := len(data) - 1; at >= max(0, len(data)-utf8.UTFMax+1); at-- {
		if utf8.RuneStart(data[at]) && !utf8.FullRune(data[at:]) {
			return data[:at]
		}
	}
	return data
}

// FirstInvalid returns the offset of the first byte that is not UTF-8, or -1.
func FirstInvalid(data []byte) (at int) {
	if vectorutf8.Valid(data) {
		return -1
	}
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}
