package jsonrecord

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

const unicodeEscape = len(`\uXXXX`)

var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// hexDigits holds the value of each hexadecimal digit, and -1 for any other byte.
var hexDigits = func() (digits [256]int8) {
	for b := range digits {
		value, err := strconv.ParseInt(string(rune(b)), 16, 8)
		if digits[b] = int8(value); err != nil {
			digits[b] = -1
		}
	}
	return digits
}()

// decode returns the text of a value that a Reader found. A number or a boolean stays as it is
// written. A string is decoded in place, so that a large record is in memory only once.
func decode(value []byte) []byte {
	if value[0] != '"' {
		return value
	}
	return unquote(value)
}

// decodeString checks and decodes a string in one pass, from after its opening quote. It is the fast path
// only: read is zero if the string is malformed, or if its end is not well within both source and text.
func decodeString(text, source []byte) (written, read int) {
	const longestEscape = 2 * unicodeEscape
	// The text is never longer than its source, so one limit serves both.
	for limit := min(len(source), len(text)) - plainReach - longestEscape; read < limit; {
		if written, read = decodePlain(text, source, written, read, limit); read >= limit {
			break
		}
		if source[read] == '"' {
			return written, read + 1
		}
		// In many languages, Python writes nearly every character as an escape.
		start := read
		for read < limit {
			escape := (*[longestEscape]byte)(source[read:])
			r, length := codeUnit(escape[:]), unicodeEscape
			if escape[0] != '\\' || escape[1] != 'u' || r < 0 {
				break
			}
			if utf16.IsSurrogate(r) {
				r, length = decodePair(escape[:])
			}
			written, read = written+utf8.EncodeRune(text[written:], r), read+length
		}
		if read == start {
			break // The byte is a control character, or starts a bad escape.
		}
	}
	return 0, 0
}

// plainReach is how far past its limit decodePlain may read and write.
const plainReach = 32 + len(`\n`)

// decodePlainGeneric goes on with a string's plain bytes and its escapes of one letter. It stops at anything else, or once read has reached limit.
func decodePlainGeneric(text, source []byte, written, read, limit int) (_, _ int) {
	const step = 16
	for read < limit {
		from, to := (*[step]byte)(source[read:]), (*[step]byte)(text[written:])
		*to = *from
		first, second := specialBytes(binary.LittleEndian.Uint64(from[:8])), specialBytes(binary.LittleEndian.Uint64(from[8:]))
		if first|second == 0 {
			written, read = written+step, read+step
			continue
		}
		// This is free of branches, because no CPU can predict where the escapes are.
		low := bits.TrailingZeros64(first)
		plain := (low + bits.TrailingZeros64(second)&-(low>>6)) >> 3
		written, read = written+plain, read+plain
		b := escaped[source[read+1]]
		if source[read] != '\\' || b == 0 {
			break
		}
		text[written] = b
		written, read = written+1, read+len(`\n`)
	}
	return written, read
}

// unquote decodes a valid string as encoding/json would, and overwrites it.
func unquote(quoted []byte) []byte {
	text := quoted[1 : len(quoted)-1]
	from := bytes.IndexByte(text, '\\')
	if from < 0 {
		return text
	}
	to := from
	for from < len(text) {
		switch rest := text[from:]; {
		case rest[0] != '\\':
			plain := bytes.IndexByte(rest, '\\')
			if plain < 0 {
				plain = len(rest)
			}
			to, from = to+copy(text[to:], rest[:plain]), from+plain
		case rest[1] != 'u':
			text[to] = escaped[rest[1]]
			to, from = to+1, from+len(`\n`)
		default:
			r, length := codeUnit(rest), unicodeEscape
			if utf16.IsSurrogate(r) {
				r, length = decodePair(rest)
			}
			to, from = to+utf8.EncodeRune(text[to:], r), from+length
		}
	}
	return text[:to]
}

// decodePair decodes the two escapes of a surrogate pair. Half a pair is U+FFFD.
func decodePair(text []byte) (r rune, length int) {
	if second := text[unicodeEscape:]; bytes.HasPrefix(second, []byte(`\u`)) {
		if r = utf16.DecodeRune(codeUnit(text), codeUnit(second)); r != utf8.RuneError {
			return r, 2 * unicodeEscape
		}
	}
	return utf8.RuneError, unicodeEscape
}

// codeUnit decodes \uXXXX. The result is negative if one of the digits is not hexadecimal.
func codeUnit(escape []byte) rune {
	_ = escape[5]
	return rune(hexDigits[escape[2]])<<12 | rune(hexDigits[escape[3]])<<8 | rune(hexDigits[escape[4]])<<4 | rune(hexDigits[escape[5]])
}
