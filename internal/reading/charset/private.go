package charset

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// completed is an encoding whose library decoder lacks some codes of the standard, most of them for characters that users define.
type completed struct {
	encoding.Encoding
	// missing returns the character that a text starts with and its size, or zeros if the library decodes it rightly.
	missing func(text []byte) (rune, int)
}

// NewDecoder implements encoding.Encoding.
func (c completed) NewDecoder() *encoding.Decoder {
	return &encoding.Decoder{Transformer: completing{c.Encoding.NewDecoder(), c.missing}}
}

type completing struct {
	transform.Transformer
	missing func(text []byte) (rune, int)
}

// Transform implements transform.Transformer.
func (c completing) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = c.Transformer.Transform(dst, src, atEOF)
	if !bytes.Contains(dst[:written], replacement) && !bytes.Contains(src[:read], []byte(movedInGB18030)) {
		return written, read, err
	}
	for written, read = 0, 0; ; {
		out, in, err := decodeOne(c.Transformer, dst[written:], src[read:], atEOF)
		if r, size := c.missing(src[read:]); size > 0 && out == utf8.RuneLen(r) {
			utf8.EncodeRune(dst[written:], r)
			in, err = size, transform.ErrShortDst
		}
		if written, read = written+out, read+in; in == 0 || !errors.Is(err, transform.ErrShortDst) {
			return written, read, err
		}
	}
}

// movedInGB18030 is a code that the library decodes as an older edition of GB 18030 did.
const movedInGB18030 = "\x81\x35\xF4\x37"

// gapsInGB18030 are the other codes that the library lacks. Each range has its first and last code, and its first character.
var gapsInGB18030 = [][3]rune{
	{0xA2AB, 0xA2B0, 0xE766}, {0xA2E4, 0xA2E4, 0xE76D}, {0xA2EF, 0xA2F0, 0xE76E}, {0xA2FD, 0xA2FE, 0xE770}, {0xA4F4, 0xA4FE, 0xE772},
	{0xA5F7, 0xA5FE, 0xE77D}, {0xA6B9, 0xA6C0, 0xE785}, {0xA6D9, 0xA6D9, 0xFE10}, {0xA6DA, 0xA6DA, 0xFE12}, {0xA6DB, 0xA6DB, 0xFE11},
	{0xA6DC, 0xA6DF, 0xFE13}, {0xA6EC, 0xA6ED, 0xFE17}, {0xA6F3, 0xA6F3, 0xFE19}, {0xA6F6, 0xA6FE, 0xE797}, {0xA7C2, 0xA7D0, 0xE7A0},
	{0xA7F2, 0xA7FE, 0xE7AF}, {0xA896, 0xA8A0, 0xE7BC}, {0xA8BC, 0xA8BC, 0x1E3F}, {0xA8C1, 0xA8C4, 0xE7C9}, {0xA8EA, 0xA8FE, 0xE7CD},
	{0xA958, 0xA958, 0xE7E2}, {0xA95B, 0xA95B, 0xE7E3}, {0xA95D, 0xA95F, 0xE7E4}, {0xA997, 0xA9A3, 0xE7F4}, {0xA9F0, 0xA9FE, 0xE801},
	{0xD7FA, 0xD7FE, 0xE810}, {0xFE51, 0xFE53, 0xE816}, {0xFE59, 0xFE59, 0x9FB4}, {0xFE61, 0xFE61, 0x9FB5}, {0xFE66, 0xFE67, 0x9FB6},
	{0xFE6C, 0xFE6C, 0xE831}, {0xFE6D, 0xFE6D, 0x9FB8}, {0xFE76, 0xFE76, 0xE83B}, {0xFE7E, 0xFE7E, 0x9FB9}, {0xFE90, 0xFE90, 0x9FBA},
	{0xFE91, 0xFE91, 0xE855}, {0xFEA0, 0xFEA0, 0x9FBB},
}

func missingInGB18030(text []byte) (rune, int) {
	if bytes.HasPrefix(text, []byte(movedInGB18030)) {
		return 0xE7C7, len(movedInGB18030)
	}
	if len(text) < 2 || text[0] < 0xA1 || text[0] == 0xFF || text[1] < 0x40 || text[1] == 0x7F || text[1] == 0xFF {
		return 0, 0
	}
	lead, trail := rune(text[0]), rune(text[1])
	switch {
	case trail >= 0xA1 && lead >= 0xAA && lead <= 0xAF:
		return 0xE000 + (lead-0xAA)*94 + trail - 0xA1, 2
	case trail >= 0xA1 && lead >= 0xF8:
		return 0xE234 + (lead-0xF8)*94 + trail - 0xA1, 2
	case trail < 0xA1 && lead <= 0xA7 && (lead != 0xA3 || trail != 0xA0):
		return 0xE4C6 + (lead-0xA1)*96 + trailNumber(trail), 2
	}
	for _, gap := range gapsInGB18030 {
		if code := lead<<8 | trail; gap[0] <= code && code <= gap[1] {
			return gap[2] + code - gap[0], 2
		}
	}
	return 0, 0
}

func missingInShiftJIS(text []byte) (rune, int) {
	if len(text) < 2 || text[0] < 0xF0 || text[0] > 0xF9 || text[1] < 0x40 || text[1] == 0x7F || text[1] > 0xFC {
		return 0, 0
	}
	return 0xE000 + rune(text[0]-0xF0)*188 + trailNumber(rune(text[1])), 2
}

// trailNumber counts the second bytes of a code, which start at 0x40 and leave out 0x7F.
func trailNumber(trail rune) rune { return trail - 0x40 - trail>>7 }
