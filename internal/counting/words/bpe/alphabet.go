package bpe

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// metaspace stands for a space in a model that is not byte-level.
const metaspace = "▁"

// noToken is for a byte that a vocabulary lacks.
const noToken = 1<<32 - 1

// byteLevelRunes are how a byte-level model spells each byte. The visible characters of Latin-1 stand for themselves, and the others follow in order from U+0100.
var byteLevelRunes = func() (runes [256]rune) {
	next := rune(0x100)
	for b := range rune(len(runes)) {
		if runes[b] = b; b <= ' ' || 0x7F <= b && b <= 0xA0 || b == 0xAD {
			runes[b], next = next, next+1
		}
	}
	return runes
}()

// AppendByteLevel appends text as a byte-level model spells it.
func AppendByteLevel(to, text []byte) []byte {
	for _, b := range text {
		to = utf8.AppendRune(to, byteLevelRunes[b])
	}
	return to
}

// byteOfRune has one more than the byte that a rune spells, or else zero.
var byteOfRune = func() (bytes [0x180]uint16) {
	for b, r := range byteLevelRunes {
		bytes[r] = uint16(b + 1)
	}
	return bytes
}()

// appendFromByteLevel undoes AppendByteLevel. It is false for a token that spells no text.
func appendFromByteLevel(to, token []byte) (_ []byte, isText bool) {
	for _, r := range string(token) {
		if int(r) >= len(byteOfRune) || byteOfRune[r] == 0 {
			return to, false
		}
		to = append(to, byte(byteOfRune[r]-1))
	}
	return to, true
}

// fallbackToken spells one byte of a character that is no token.
func fallbackToken(b byte) string { return fmt.Sprintf("<0x%02X>", b) }

func isFallbackToken(token string) bool {
	return len(token) == len("<0x00>") && strings.HasPrefix(token, "<0x") && strings.HasSuffix(token, ">")
}

// appendName spells a token for a row. White space would break a row or an n-gram, so it is written as the models write a byte.
func appendName(to, token []byte) []byte {
	for _, b := range token {
		if b <= ' ' && (b == ' ' || b == '\t' || b == '\n' || b == '\r') {
			to = append(to, fallbackToken(b)...)
		} else {
			to = append(to, b)
		}
	}
	return to
}

// alphabet has the tokens from which merging starts.
type alphabet struct {
	ofByte [256]uint32
	// ofRune is nil in a byte-level model.
	ofRune map[rune]uint32
}

func newAlphabet(v *Vocabulary) (a alphabet) {
	ofRune, fallbacks := map[rune]uint32{}, map[string]uint32{}
	for id, token := range v.Tokens {
		if r, size := utf8.DecodeRune(token); size > 0 && size == len(token) {
			ofRune[r] = uint32(id)
		} else if bytes.HasPrefix(token, []byte("<0x")) {
			fallbacks[string(token)] = uint32(id)
		}
	}
	if !v.ByteLevel {
		a.ofRune, ofRune[' '] = ofRune, ofRune['▁']
	}
	for b := range a.ofByte {
		id, found := ofRune[byteLevelRunes[b]]
		if !v.ByteLevel {
			if id, found = ofRune[rune(b)]; !found || b >= utf8.RuneSelf {
				id, found = fallbacks[fallbackToken(byte(b))]
			}
		}
		if a.ofByte[b] = id; !found {
			a.ofByte[b] = noToken
		}
	}
	return a
}

func (a *alphabet) appendTokens(ids []uint32, text []byte) []uint32 {
	for at := 0; at < len(text); at++ {
		if a.ofRune != nil && text[at] >= 0xC0 {
			r, size := utf8.DecodeRune(text[at:])
			if id, found := a.ofRune[r]; found {
				ids, at = append(ids, id), at+size-1
				continue
			}
		}
		if id := a.ofByte[text[at]]; id != noToken {
			ids = append(ids, id)
		}
	}
	return ids
}
