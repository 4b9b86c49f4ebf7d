package words

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
)

// maxRespelled limits a word that must be copied to change its spelling. Each
// stage keeps such a copy, and a copy can be three times as long as the word.
const maxRespelled = 1 << 20

var errRespelledTooLong = errors.New("a word is longer than 1 MiB, which is the limit for a word that must be normalized or changes its length in lower case")

// spelling is the rule by which the Unicode and Chinese tokenizers give each word one form.
// It works in two steps. A replacingScanner replaces characters before the text is cut, so
// that they cannot move a word boundary or hide a dictionary word. A speller then finishes each word.
type spelling struct{ chars *chars.Table }

// nextReplaced finds the first character in text[from:] that has a replacement.
// Its offset is len(text) if there is none.
func (s spelling) nextReplaced(text []byte, from int) (at int, r rune, size int) {
	for at = from; at < len(text); at += size {
		switch b := text[at]; {
		case b < utf8.RuneSelf:
			size = 1 + skipASCII(text[at+1:])
		case b < 0xe0:
			if r, size = decodeTwoBytes(b, text[at+1]), 2; s.chars.IsReplaced(r) {
				return at, r, size
			}
		case startsCommonHan(b):
			size = 3
		default:
			if r, size = utf8.DecodeRune(text[at:]); s.chars.IsReplaced(r) {
				return at, r, size
			}
		}
	}
	return len(text), 0, 0
}

// skipASCII returns the length of a prefix of text that is all ASCII. It may stop up to seven bytes early.
func skipASCII(text []byte) (n int) {
	load := func(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }
	for ; n+8 <= len(text); n += 8 {
		if high := load(text[n:]) & highBits; high != 0 {
			return n + bits.TrailingZeros64(high)/8
		}
		for rest := text[n+8:]; len(rest) >= 32 && (load(rest)|load(rest[8:])|load(rest[16:])|load(rest[24:]))&highBits == 0; rest = rest[32:] {
			n += 32
		}
	}
	return n
}

func decodeTwoBytes(first, second byte) rune { return rune(first&0x1f)<<6 | rune(second&0x3f) }

// replacementAfter returns what to write for the character r, given the text that is written before it.
func replacementAfter(before []byte, r rune) string {
	if r == chars.Joiner || r == chars.NonJoiner {
		if previous, _ := utf8.DecodeLastRune(before); chars.NeedsJoiner(previous) {
			return string(r)
		}
	}
	return chars.Replacement(r)
}

// appendReplaced appends text to out with all of its replacements made.
func (s spelling) appendReplaced(out, text []byte) []byte {
	for from := 0; from < len(text); {
		at, r, size := s.nextReplaced(text, from)
		if out = append(out, text[from:at]...); size > 0 {
			out = append(out, replacementAfter(out, r)...)
		}
		from = at + size
	}
	return out
}

// replaceInPlace makes the replacements that need no more room, and returns the shortened text.
// The others turn letters into letters, so they can wait until the words are known. It also leaves
// the full-width punctuation that ends a Chinese clause, because the Chinese tokenizer cuts there.
func (s spelling) replaceInPlace(text []byte) []byte {
	at, r, size := s.nextReplaced(text, 0)
	end := at
	for size > 0 {
		from := at + size
		if with := replacementAfter(text[:end], r); len(with) <= size && !endsClause(r) {
			end += copy(text[end:], with)
		} else {
			end += copy(text[end:], text[at:from])
		}
		at, r, size = s.nextReplaced(text, from)
		end += copy(text[end:], text[from:at])
	}
	return text[:end]
}

// replacingScanner replaces characters in each block before another Scanner sees it.
type replacingScanner struct {
	spelling spelling
	next     Scanner
}

func (s replacingScanner) Scan(block []byte, atEnd bool) (int, error) {
	text := s.spelling.replaceInPlace(block)
	consumed, err := s.next.Scan(text, atEnd)
	if err != nil {
		return 0, err
	}
	// The caller expects the unread rest at the end of the block. Replacing it again changes nothing.
	rest := text[consumed:]
	consumed = len(block) - len(rest)
	copy(block[consumed:], rest)
	return consumed, nil
}

// speller gives single words their final spelling.
type speller struct {
	spelling
	replaced, composed []byte
}

// trim removes underscores from both ends of a word, and a non-joiner that has nothing to keep apart.
func trim(text []byte, word Position) Position {
	rest := bytes.TrimLeftFunc(text[word.Start:word.End], isTrimmed)
	start := word.End - uint32(len(rest))
	return Position{start, start + uint32(len(bytes.TrimRightFunc(rest, isTrimmed)))}
}

func isTrimmed(r rune) bool {
	switch r {
	case '_', '‿', '⁀', '⁔', '︳', '︴', '﹍', '﹎', '﹏', chars.NonJoiner:
		return true
	}
	return false
}

// normalize makes the remaining replacements in a word and puts it in NFC. The
// result is valid until the next call.
func (s *speller) normalize(word []byte) ([]byte, error) {
	if at, _, _ := s.nextReplaced(word, 0); at < len(word) {
		if len(word) > maxRespelled {
			return nil, errRespelledTooLong
		}
		s.replaced = s.appendReplaced(s.replaced[:0], word)
		word = s.replaced
	}
	return s.compose(word)
}

// compose puts a word in NFC. The result is valid until the next call.
func (s *speller) compose(word []byte) ([]byte, error) {
	if isNFC(word) {
		return word, nil
	}
	if len(word) > maxRespelled {
		return nil, errRespelledTooLong
	}
	s.composed = s.chars.AppendNFC(s.composed[:0], word)
	return s.composed, nil
}

// spellEntry spells an entry of a list as the same word would be spelled in a text.
func (s spelling) spellEntry(entry []byte) []byte {
	return s.chars.AppendNFC(nil, s.appendReplaced(nil, entry))
}

// needsOnlyNFC reports whether a word that has been through replaceInPlace certainly needs no trimming and no
// replacement. It looks for the first bytes of the characters that could: ǆ, U+2000 to U+2FFF, and U+F000 to U+FFFF.
func needsOnlyNFC(word []byte) bool {
	for _, b := range word {
		if b == 0xc7 || b == 0xe2 || b == 0xef {
			return false
		}
	}
	return word[0] != '_' && word[len(word)-1] != '_'
}

func isNFC(word []byte) bool { return isPlain(word) || chars.IsNFC(word) }

// isPlain reports whether a word has only characters that NFC never changes: those below
// U+0300, and most of Cyrillic and Han. It is many times as fast as the library.
func isPlain(word []byte) bool {
	for _, b := range word {
		if b >= 0xcc && b != 0xd0 && b != 0xd1 && !startsCommonHan(b) {
			return false
		}
	}
	return true
}

// startsCommonHan reports whether b is the first byte of a character from U+4000 to U+9FFF.
func startsCommonHan(b byte) bool { return 0xe4 <= b && b <= 0xe9 }
