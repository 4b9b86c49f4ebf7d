package jsonl

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Unquote decodes a string that Find has checked, as encoding/json would. Unlike
// the libraries it works in place, so that a large record is in memory only once.
func Unquote(quoted []byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	text := rest[:0]
	for {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			return append(text, rest...)
		}
		text, rest = append(text, rest[:at]...), rest[at:]
		for len(rest) > 0 && rest[0] == '\\' {
			if rest[1] != 'u' {
				text, rest = append(text, escaped[rest[1]]), rest[2:]
				continue
			}
			var r rune
			r, rest = cutRune(rest)
			text = utf8.AppendRune(text, r)
		}
	}
}

// cutRune decodes a leading \uXXXX, or two that make a pair. Half a pair is U+FFFD.
func cutRune(text []byte) (r rune, rest []byte) {
	const length = len(`\uXXXX`)
	r, rest = codeUnit(text), text[length:]
	if !utf16.IsSurrogate(r) {
		return r, rest
	}
	if bytes.HasPrefix(rest, []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, codeUnit(rest)); pair != utf8.RuneError {
			return pair, rest[length:]
		}
	}
	return utf8.RuneError, rest
}

func codeUnit(escape []byte) rune {
	var unit [2]byte
	_, _ = hex.Decode(unit[:], escape[2:6])
	return rune(binary.BigEndian.Uint16(unit[:]))
}
