// Package charset turns text in any standard encoding into UTF-8, and says
// where such text may be cut.
package charset

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// Charset is an encoding of text.
type Charset struct {
	// Name is the standard one, in lower case.
	Name string
	// Unit is the size in bytes of a space or a line end. Of those bytes, the one
	// at Low holds its ASCII value, and the others are zero.
	Unit, Low int

	// encoding is nil for UTF-8.
	encoding encoding.Encoding
	// mark is the byte order mark that names the charset.
	mark string
}

// UTF8 is the default charset.
var UTF8 = Charset{Name: "utf-8", Unit: 1, mark: "\xEF\xBB\xBF"}

// marked lists the charsets that have a byte order mark. UTF-32 comes before UTF-16, because its mark starts with the same bytes.
var marked = []Charset{
	UTF8,
	{Name: "utf-32le", Unit: 4, Low: 0, encoding: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), mark: "\xFF\xFE\x00\x00"},
	{Name: "utf-32be", Unit: 4, Low: 3, encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), mark: "\x00\x00\xFE\xFF"},
	{Name: "utf-16le", Unit: 2, Low: 0, encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), mark: "\xFF\xFE"},
	{Name: "utf-16be", Unit: 2, Low: 1, encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), mark: "\xFE\xFF"},
}

// ByLabel finds a charset by any of its labels in the WHATWG Encoding Standard. No label means UTF-8.
func ByLabel(label string) (Charset, error) {
	name := strings.ToLower(cmp.Or(label, UTF8.Name))
	found, err := htmlindex.Get(name)
	if err == nil {
		name, err = htmlindex.Name(found)
	}
	for _, c := range marked {
		if c.Name == name {
			return c, nil
		}
	}
	// The standard maps some labels to its "replacement" encoding, which decodes nothing.
	if err != nil || found == encoding.Replacement {
		return Charset{}, fmt.Errorf("%q is not an encoding that Wordmill reads: "+
			"give a label such as gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le", label)
	}
	return Charset{Name: name, Unit: 1, encoding: asInStandard(found)}, nil
}

// ByMark returns the charset that a file's byte order mark names, and the mark's length. With no mark it returns c.
func (c Charset) ByMark(head []byte) (Charset, int) {
	for _, named := range marked {
		if bytes.HasPrefix(head, []byte(named.mark)) {
			return named, len(named.mark)
		}
	}
	return c, 0
}

// IsUTF8 reports whether valid text needs no decoding.
func (c Charset) IsUTF8() bool { return c.encoding == nil }

// IsStateful reports whether the meaning of a byte depends on earlier escape sequences, so that a file cannot be split.
func (c Charset) IsStateful() bool { return c.encoding == japanese.ISO2022JP }

// Replacing returns a decoder that puts U+FFFD for invalid bytes.
func (c Charset) Replacing() transform.Transformer {
	if c.IsUTF8() {
		return replacer{}
	}
	return c.encoding.NewDecoder()
}

// Strict returns a decoder that stops at invalid bytes, with an InvalidError. It must not be called for UTF-8.
func (c Charset) Strict() transform.Transformer {
	// Most charsets have no U+FFFD of their own, and then this is empty.
	genuine, _ := c.encoding.NewEncoder().Bytes(replacement)
	return &strict{Transformer: c.encoding.NewDecoder(), charset: c, genuine: genuine}
}
