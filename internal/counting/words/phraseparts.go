package words

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
	"github.com/wordmill/wordmill/internal/job"
)

// UAX #29 makes one word of "Question:Which", of "mill's", and of a run of Katakana or Hangul, and so could hide a phrase that starts or
// ends inside one. For phrases, such a word is divided into parts, with glue between them. A phrase that has the whole word still needs all of it.
const glue = "\x01"

// mayDivide is true for the bytes without which no word is divided. The last are those that start Katakana and Hangul.
var mayDivide = [256]bool{'.': true, ':': true, '\'': true, '+': true, '#': true, 0xE3: true, 0xEA: true, 0xEB: true, 0xEC: true, 0xED: true}

// isShortAndPlain reports, with no loop, whether a word is short and has only bytes from 0x40 to 0x7F, as the ASCII letters are. Padding must follow it.
func isShortAndPlain(word []byte) bool {
	const upperBits, ofLetters = 0xC0C0C0C0C0C0C0C0, 0x4040404040404040
	if len(word) > shortWord {
		return false
	}
	start, masks := word[:shortWord], &shortMasks[len(word)]
	return ((binary.LittleEndian.Uint64(start)^ofLetters)&masks[0]|(binary.LittleEndian.Uint64(start[8:])^ofLetters)&masks[1])&upperBits == 0
}

// dividing returns a Sink that passes on each word as its parts.
func dividing(sink Sink) Sink {
	parts := Collector{Sink: sink}
	return func(batch Batch) error {
		from := 0
		for i, pos := range batch.Positions {
			word := batch.Text[pos.Start:pos.End]
			if isShortAndPlain(word) || !slices.ContainsFunc(word, func(b byte) bool { return mayDivide[b] }) || firstPart(word) == len(word) {
				continue
			}
			err := sink(Batch{Text: batch.Text, Positions: batch.Positions[from:i]})
			for from = i + 1; err == nil && len(word) > 0; {
				size := firstPart(word)
				if err, word = parts.Add(nil, word[:size]), word[size:]; err == nil && len(word) > 0 {
					err = parts.Add(nil, []byte(glue))
				}
			}
			if err = cmp.Or(err, parts.Flush()); err != nil {
				return err
			}
		}
		return sink(Batch{Text: batch.Text, Positions: batch.Positions[from:]})
	}
}

// firstPart returns the size of the first part of a word, or of what is left of one.
func firstPart(word []byte) int {
	isSyllable := func(r rune) bool { return 0x30A1 <= r && r <= 0x30FF || 0xAC00 <= r && r <= 0xD7A3 }
	previous, at := utf8.DecodeRune(word)
	if previous == '.' || previous == ':' {
		return at
	}
	for at < len(word) {
		r, size := utf8.DecodeRune(word[at:])
		switch rest := word[at:]; {
		case isSyllable(previous), isSyllable(r), r == '\'' && len(rest) == 2 && rest[1]|0x20 == 's',
			(r == '.' || r == ':') && (previous < '0' || previous > '9'),
			isSign(r) && !isSign(previous) && at > 1: // C is no part of C++, but Notepad is one of Notepad++.
			return at
		}
		previous, at = r, at+size
	}
	return at
}

func isSign(r rune) bool { return r == '+' || r == '#' }

// signKeeper is a Scanner of UAX #29 words that keep the signs at their end, so that C++ and C# are not both C.
type signKeeper struct{ next Scanner }

func keepingSigns(tokenizer scannerMaker) scannerMaker {
	return func(span job.Span, sink Sink) Scanner {
		return signKeeper{tokenizer(span, func(batch Batch) error {
			for i, pos := range batch.Positions {
				if after := batch.Text[pos.End:]; len(after) > 0 && isSign(rune(after[0])) {
					batch.Positions[i].End += uint32(signsOf(batch.Text[pos.Start:pos.End], after))
				}
			}
			return sink(batch)
		})}
	}
}

// maxSigns is the most signs that a word may end with.
const maxSigns = 2

// signsOf returns how many of the bytes after a word belong to it. Only a word in ASCII is sure to be where it was written.
func signsOf(word, after []byte) int {
	after = after[:min(len(after), maxSigns+utf8.UTFMax)]
	rest := bytes.TrimLeftFunc(after, isSign)
	signs := len(after) - len(rest)
	if signs > maxSigns || startsWithLatin(rest) || classes[word[len(word)-1]] != letter || utf8.RuneCount(word) < len(word) {
		return 0
	}
	return signs
}

// startsWithLatin looks for an ASCII letter or digit, with any accents. The text may or may not have been put in NFC yet.
func startsWithLatin(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	if decomposed := norm.NFD.Properties(text).Decomposition(); decomposed != nil {
		text = decomposed
	}
	return classes[text[0]].isAlphanumeric()
}

// Scan holds back the signs that end a block, and with them the word before, since more of either may follow.
func (s signKeeper) Scan(block []byte, atEnd bool) (int, error) {
	if text := bytes.TrimRightFunc(block, isSign); !atEnd && len(block)-len(text) <= maxSigns {
		block = text
	}
	return s.next.Scan(block, atEnd)
}

// appendRow spells the parts of a phrase as its row. With unspaced, no space lies between two Han characters.
func appendRow(to, parts []byte, unspaced bool) []byte {
	afterHan, isGlued := false, true
	for part := range bytes.SplitSeq(parts, []byte(" ")) {
		if string(part) == glue {
			isGlued = true
			continue
		}
		first, _ := utf8.DecodeRune(part)
		isHan := unspaced && chars.IsHan(first)
		if !isGlued && (!afterHan || !isHan) {
			to = append(to, ' ')
		}
		to, afterHan, isGlued = append(to, part...), isHan, false
	}
	return to
}

// spellingRows returns a Sink that passes on phrases as appendRow spells them.
func spellingRows(unspaced bool, sink Sink) Sink {
	rows, row := Collector{Sink: sink}, []byte(nil)
	return func(batch Batch) error {
		if len(batch.Positions) == 0 {
			return sink(batch)
		}
		for i, pos := range batch.Positions {
			row = appendRow(row[:0], batch.Text[pos.Start:pos.End], unspaced)
			if err := rows.AddCount(nil, row, batch.Counts[i]); err != nil {
				return err
			}
		}
		return rows.Flush()
	}
}
