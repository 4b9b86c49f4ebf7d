package words

import (
	"bytes"
	"encoding/binary"
	"sync"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
)

// lowerer puts words in lower case, in place if it can.
type lowerer struct {
	sink Sink
	speller
	// normalizes puts words in NFC again. NFC composes a small ǰ, but not a capital one.
	normalizes bool
	lower      []byte
}

func (l *lowerer) add(batch Batch) error {
	if len(batch.Positions) == 0 {
		return l.sink(batch)
	}
	if allASCII := lowerASCII(batch.Text[batch.Positions[0].Start:batch.Positions[len(batch.Positions)-1].End]); allASCII {
		return l.sink(batch)
	}
	sent := 0
	for i, pos := range batch.Positions {
		word, err := l.lowerRest(batch.Text[pos.Start:pos.End])
		if err != nil {
			return err
		}
		if len(word) <= pos.length() {
			batch.Positions[i] = pos.respell(batch.Text, word)
			continue
		}
		if err := l.sink(batch.slice(sent, i)); err != nil {
			return err
		}
		if err := l.sink.takeOne(word, batch.slice(i, i+1).Counts); err != nil {
			return err
		}
		sent = i + 1
	}
	return l.sink(batch.slice(sent, len(batch.Positions)))
}

func (b Batch) slice(from, to int) Batch {
	if b.Positions = b.Positions[from:to]; b.Counts != nil {
		b.Counts = b.Counts[from:to]
	}
	return b
}

// lowerASCII converts A to Z, eight bytes at a time.
func lowerASCII(text []byte) (allASCII bool) {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		eight := binary.LittleEndian.Uint64(text)
		seen |= eight
		binary.LittleEndian.PutUint64(text, lowerEight(eight))
	}
	for i, b := range text {
		seen |= uint64(b)
		text[i] = byte(lowerEight(uint64(b)))
	}
	return seen&highBits == 0
}

func lowerEight(eight uint64) uint64 {
	low := eight &^ highBits
	capitals := ((low + (0x80-'A')*eachByte) ^ (low + (0x7f-'Z')*eachByte)) &^ eight & highBits
	return eight | capitals>>2
}

// lowerRest finishes what lowerASCII began. It works in place unless the word's
// length changes, and the result is valid until the next call.
func (l *lowerer) lowerRest(word []byte) ([]byte, error) {
	if at := l.lowerInPlace(word); at < len(word) {
		if len(word) > maxRespelled {
			return nil, errRespelledTooLong
		}
		word = l.lowerCopy(word, at)
	}
	if !l.normalizes {
		return word, nil
	}
	return l.compose(word)
}

// lowerInPlace stops at a character whose lower case has another length.
func (l *lowerer) lowerInPlace(word []byte) (at int) {
	table := twoByteLower()
	for at < len(word) {
		if word[at] < utf8.RuneSelf {
			at++
			continue
		}
		if word[at] < 0xe0 {
			if lower := table[decodeTwoBytes(word[at], word[at+1])]; lower != [2]byte{} {
				word[at], word[at+1] = lower[0], lower[1]
				at += 2
				continue
			}
		}
		r, size := utf8.DecodeRune(word[at:])
		if lower := l.lowerAt(word, at, r); lower != r {
			if utf8.RuneLen(lower) != size {
				break
			}
			utf8.EncodeRune(word[at:], lower)
		}
		at += size
	}
	return at
}

// twoByteLower has the lower case of the characters that take two bytes, as most
// alphabets do. It has zeros for those that need more care. It is the same under all rules.
var twoByteLower = sync.OnceValue(func() *[0x800][2]byte {
	var table [0x800][2]byte
	for r := range rune(len(table)) {
		if lower := chars.Load().ToLower(r); utf8.RuneLen(lower) == 2 && r != 'Σ' {
			utf8.EncodeRune(table[r][:], lower)
		}
	}
	return &table
})

func (l *lowerer) lowerCopy(word []byte, at int) []byte {
	l.lower = append(l.lower[:0], word[:at]...)
	for at < len(word) {
		r, size := utf8.DecodeRune(word[at:])
		l.lower = utf8.AppendRune(l.lower, l.lowerAt(word, at, r))
		at += size
	}
	return l.lower
}

// lowerAt gives the lower case of r, which is at an offset in a word. Greek has
// two small sigmas, of which one ends a word.
func (l *lowerer) lowerAt(word []byte, at int, r rune) rune {
	if r == 'Σ' {
		before, _ := utf8.DecodeLastRune(word[:at])
		after, _ := utf8.DecodeRune(word[at+len("Σ"):])
		if l.chars.IsLetterOrMark(before) && !l.chars.IsLetterOrMark(after) {
			return 'ς'
		}
	}
	return l.chars.ToLower(r)
}

// lowered returns a word in lower case, valid until the next call.
func (l *lowerer) lowered(word []byte) ([]byte, error) {
	word = bytes.Clone(word)
	lowerASCII(word)
	return l.lowerRest(word)
}
