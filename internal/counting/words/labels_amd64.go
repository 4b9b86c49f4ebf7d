//go:build !purego

package words

import "bytes"

// labelVectors holds the constants of findLabelsAVX2, each in all bytes of a vector.
type labelVectors struct {
	// Adding one of these moves the letters or the digits to the lowest signed bytes, which end at the other.
	fromLetters, lettersEnd, fromDigits, digitsEnd        [32]byte
	underscore, colon, comma, semicolon, stop, apostrophe [32]byte
	// outside is also the bit that makes a letter small.
	outside, inside, undecided [32]byte
	blanks                     [32]byte
}

var vectorsOfLabels = func() labelVectors {
	all := func(b byte) [32]byte { return [32]byte(bytes.Repeat([]byte{b}, 32)) }
	return labelVectors{
		all(0x80 - 'a'), all(0x80 + 26), all(0x80 - '0'), all(0x80 + 10),
		all('_'), all(':'), all(','), all(';'), all('.'), all('\''),
		all(labelOutside), all(labelInside), all(labelUndecided),
		[32]byte(bytes.Repeat(whitespace.byLowNibble[:], 2)),
	}
}()

func findLabels(labels, text []byte) {
	if !hasVectors || len(text) < 8 {
		findLabelsGeneric(labels, text)
		return
	}
	// The assembly checks no bounds. It labels the bytes that have two neighbours.
	_, _ = text[:len(text)+Padding], labels[:len(text)+Padding]
	findLabelsAVX2(labels, text, &vectorsOfLabels)
	last := len(text) - 1
	labels[0] = labelOf(blank, classes[text[0]], classes[text[1]])
	labels[last] = labelOf(classes[text[last-1]], classes[text[last]], blank)
}

//go:noescape
func findLabelsAVX2(labels, text []byte, vectors *labelVectors)
