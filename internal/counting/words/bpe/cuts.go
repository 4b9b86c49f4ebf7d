package bpe

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Cuts says where a text can be cut so that both sides, each by itself, give the tokens of the whole. It goes by the two
// bytes that meet there and the one after them. It need not know every such place, but more of them make pieces that repeat more often.
type Cuts struct {
	// pairs is indexed by the two bytes, as a little-endian number.
	pairs [1 << 16]uint8
	// startsText is 1 for the bytes that start a character which takes the white space before it.
	startsText [256]uint8
}

// These are the values of a pair. With startsText added, a cut has at least 2.
const never, beforeText, always = 0, 1, 2

func (c *Cuts) pair(before, after byte) *uint8 { return &c.pairs[uint16(before)|uint16(after)<<8] }

// NewCuts works out the cuts of a Vocabulary.
func NewCuts(v *Vocabulary) *Cuts {
	c := new(Cuts)
	if v.ByteLevel {
		c.allowByPatterns(v)
	} else {
		c.allowByMerges(v)
	}
	for _, token := range v.Added {
		c.keepWhole(v, token)
	}
	return c
}

// allowByPatterns allows the cuts at which every whole pattern starts a pre-token, and has not looked ahead to choose the one before.
func (c *Cuts) allowByPatterns(v *Vocabulary) {
	// kinds has those of all the characters that start with each byte.
	var kinds [256]class
	var encoded [utf8.UTFMax]byte
	classes := loadClasses()
	for r, kind := range classes[:0x10000] {
		utf8.EncodeRune(encoded[:], rune(r))
		kinds[encoded[0]] |= kind
	}
	// The white space before a character that an earlier pattern has set apart stays whole.
	keepsBlanks := blank
	if len(v.Patterns) > 1 {
		keepsBlanks |= number
	}
	setsHanApart, isGPT2 := slices.Contains(v.Patterns, "han-or-kana"), slices.Contains(v.Patterns, "gpt2")
	for after, next := range kinds {
		if isApart := setsHanApart && 0xE3 <= after && after <= 0xE9; next != 0 && next&keepsBlanks == 0 && !isApart {
			c.startsText[after] = 1
		}
		isASCII := after < utf8.RuneSelf
		for before, last := range kinds {
			if before >= utf8.RuneSelf {
				last = 0 // The last byte of a longer character says too little about it.
			}
			switch pair := c.pair(byte(before), byte(after)); {
			case isASCII && last&letter != 0 && next&letter == 0 && after != '\'',
				isASCII && last == number && next != number,
				isASCII && last&symbol != 0 && next&(space|otherBlank|number) != 0,
				last == lineEnd && !isGPT2 && next != 0 && next&(blank|slash) == 0:
				*pair = always
			case isASCII && next&(space|otherBlank) != 0, isGPT2 && next == lineEnd:
				*pair = beforeText
			}
		}
	}
}

// allowByMerges allows a cut between any two characters that no merge joins.
func (c *Cuts) allowByMerges(v *Vocabulary) {
	for after := range 256 {
		for before := 0; before < 256 && utf8.RuneStart(byte(after)); before++ {
			*c.pair(byte(before), byte(after)) = always
		}
	}
	for _, merge := range v.Merges {
		c.join(v, v.Tokens[merge.Left], v.Tokens[merge.Right])
	}
}

// join forbids a cut between the end of one text and the start of another.
func (c *Cuts) join(v *Vocabulary, left, right []byte) {
	before, after := left[len(left)-1:], right[:1]
	if !v.ByteLevel && (before[0] == ' ' || bytes.HasSuffix(left, []byte(metaspace))) {
		before = []byte{' ', metaspace[len(metaspace)-1]}
	}
	if !v.ByteLevel && (after[0] == ' ' || bytes.HasPrefix(right, []byte(metaspace))) {
		after = []byte{' ', metaspace[0]}
	}
	for _, b := range before {
		for _, a := range after {
			*c.pair(b, a) = never
		}
	}
}

// keepWhole forbids the cuts that would hide an added token, or part it from what it changes.
func (c *Cuts) keepWhole(v *Vocabulary, token AddedToken) {
	spellings := [][]byte{v.textOf(token)}
	if v.NFC && token.Normalized {
		// Some characters of the text may become those of the token only later.
		spellings = append(spellings, norm.NFD.Bytes(spellings[0]))
		clear(c.startsText[utf8.RuneSelf:])
		if bytes.ContainsAny(spellings[0][1:], " \t\n\v\f\r") {
			c.forbidAfter(func(before byte) bool { return before >= utf8.RuneSelf })
		}
	}
	for _, text := range spellings {
		c.startsText[text[0]] = 0
		for at := 1; at < len(text); at++ {
			c.join(v, text[:at], text[at:])
		}
		if v.MarksStart() || token.RStrip {
			for after := range 256 {
				c.join(v, text, []byte{byte(after)})
			}
		}
	}
	if token.LStrip || token.RStrip {
		c.forbidAfter(func(before byte) bool { return before <= ' ' || before >= utf8.RuneSelf })
	}
}

func (c *Cuts) forbidAfter(matches func(before byte) bool) {
	for pair := range c.pairs {
		if matches(byte(pair)) {
			c.pairs[pair] = never
		}
	}
}

// CutsAfterWords reports whether any text can be cut between an ASCII letter and a space.
func (c *Cuts) CutsAfterWords() bool {
	for letter := byte('a'); letter <= 'z'; letter++ {
		if *c.pair(letter, ' ') != always || *c.pair(letter-'a'+'A', ' ') != always {
			return false
		}
	}
	return true
}

// Step is how many places Find looks at in one call.
const Step = 2048

// Find lists the cuts in a text, up to Step of them from the second byte on, but none before its last byte. Two more bytes must be readable after it.
func (c *Cuts) Find(cuts *[Step]uint16, text []byte) []uint16 {
	found, places := uint(0), min(len(text)-2, Step)
	text = text[:len(text)+2]
	for at := range places {
		// No branch depends on the text.
		three := binary.LittleEndian.Uint32(text[at : at+4])
		cuts[found%Step] = uint16(at + 1)
		found += uint(c.pairs[uint16(three)]+c.startsText[byte(three>>16)]) >> 1
	}
	return cuts[:found]
}
