package charset

import (
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/transform"
)

// asInStandard corrects the places where the library rejects bytes that the WHATWG Encoding Standard accepts.
func asInStandard(e encoding.Encoding) encoding.Encoding {
	switch e {
	case simplifiedchinese.GBK, simplifiedchinese.GB18030: // The standard has one decoder for both.
		return completed{simplifiedchinese.GB18030, missingInGB18030}
	case japanese.ShiftJIS:
		return completed{e, missingInShiftJIS}
	case charmap.ISO8859_8I:
		e = charmap.ISO8859_8
	}
	if table, ok := e.(*charmap.Charmap); ok {
		return singleByte{table}
	}
	return e
}

// singleByte is an encoding with one byte for each character. It decodes an
// unassigned byte from 0x80 to 0x9F as the control character of the same number.
type singleByte struct{ *charmap.Charmap }

// NewDecoder implements encoding.Encoding.
func (s singleByte) NewDecoder() *encoding.Decoder { return &encoding.Decoder{Transformer: s} }

// Reset implements transform.Transformer.
func (singleByte) Reset() {}

// Transform implements transform.Transformer.
func (s singleByte) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for i, b := range src {
		if b < utf8.RuneSelf && written < len(dst) {
			dst[written] = b
			written++
			continue
		}
		r := s.DecodeByte(b)
		if r == utf8.RuneError && b <= 0x9F {
			r = rune(b)
		}
		if len(dst)-written < utf8.RuneLen(r) {
			return written, i, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
	}
	return written, len(src), nil
}
