package charset

import "bytes"

// LooksWide reports whether the start of a file with no byte order mark looks like UTF-16
// or UTF-32, and which. Such text can be valid UTF-8 as well, with a zero byte beside each
// letter. It recognizes alphabets up to U+1FFF, such as Latin, Cyrillic, Arabic and Thai.
// Text in other scripts is rarely valid UTF-8, so it fails without this check.
func LooksWide(head []byte) (Charset, bool) {
	if bytes.IndexByte(head, 0) < 0 {
		return Charset{}, false
	}
	for _, c := range marked {
		if c.IsUTF8() {
			continue
		}
		units, likely := len(head)/c.Unit, 0
		for i := range units {
			if isLikelyCharacter(c.valueOf(head[i*c.Unit:][:c.Unit])) {
				likely++
			}
		}
		if likely >= 2 && 2*likely > units {
			return c, true
		}
	}
	return Charset{}, false
}

func (c Charset) valueOf(unit []byte) (value uint32) {
	for i, b := range unit {
		significance := max(i-c.Low, c.Low-i)
		value |= uint32(b) << (8 * significance)
	}
	return value
}

// isLikelyCharacter reports whether a code unit is ordinary in wide text and unusual in UTF-8.
func isLikelyCharacter(value uint32) bool {
	if value < ' ' {
		return value == '\t' || value == '\n' || value == '\r'
	}
	// In UTF-8, any byte before a line end would look like a character of these two blocks.
	return value < 0x2000 && value>>8 != '\n' && value>>8 != '\r'
}
