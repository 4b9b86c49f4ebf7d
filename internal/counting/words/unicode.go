package words

import (
	"bytes"
	"unicode/utf8"
)

// In ASCII, whether a byte is part of a UAX #29 word depends only on its class
// and on those of its two neighbours. So a table gives each byte a label, and
// the kernel that finds the words between blanks is run on the labels. Where
// the table cannot decide, the UAX #29 library cuts the text.
const (
	labelOutside   = ' '
	labelInside    = 'w'
	labelUndecided = '?'
)

type class uint8

const (
	blank class = iota
	symbol
	letter
	digit
	underscore
	joinsLetters // as in "a:b"
	joinsDigits  // as in "1,5"
	joinsEither  // as in "don't" and "1.5"
	notASCII

	classBits = 4
)

var classes, labelsByClasses = labelTables()

func labelTables() (classes [256]class, labels [1 << (3 * classBits)]byte) {
	for b := range classes {
		classes[b] = classOf(byte(b))
	}
	for before := range notASCII + 1 {
		for c := range notASCII + 1 {
			for after := range notASCII + 1 {
				labels[(int(before)<<classBits|int(c))<<classBits|int(after)] = labelOf(before, c, after)
			}
		}
	}
	return classes, labels
}

func classOf(b byte) class {
	switch b {
	case ' ', '\t', '\f', '\r', '\n':
		return blank
	case '_':
		return underscore
	case ':':
		return joinsLetters
	case ',', ';':
		return joinsDigits
	case '.', '\'':
		return joinsEither
	}
	switch {
	case b >= utf8.RuneSelf:
		return notASCII
	case isASCIILetter(rune(b)):
		return letter
	case '0' <= b && b <= '9':
		return digit
	}
	return symbol
}

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func (c class) isAlphanumeric() bool { return c == letter || c == digit }

func labelOf(before, c, after class) byte {
	switch {
	case c == blank:
		return labelOutside
	case before == notASCII, c == notASCII, after == notASCII:
		return labelUndecided
	case c == underscore && (!before.isAlphanumeric() || !after.isAlphanumeric()):
		return labelUndecided // it may be at the end of a word, or in no word at all
	case c == letter, c == digit, c == underscore,
		before == letter && after == letter && (c == joinsLetters || c == joinsEither),
		before == digit && after == digit && (c == joinsDigits || c == joinsEither):
		return labelInside
	}
	return labelOutside
}

// unicodeScanner finds the words of UAX #29.
type unicodeScanner struct {
	words  normalizer
	labels [chunkSize + Padding]byte
	edges  [chunkSize + 1 + edgeSlack]uint32
}

func newUnicodeScanner(s spelling, sink Sink) *unicodeScanner {
	return &unicodeScanner{words: newNormalizer(s, sink)}
}

func (s *unicodeScanner) Scan(block []byte, atEnd bool) (consumed int, err error) {
	for consumed < len(block) {
		rest := block[consumed:]
		labels := s.label(rest[:min(len(rest), chunkSize)])
		if !atEnd || len(labels) < len(rest) {
			// The last label was chosen without knowing the byte after it.
			labels = labels[:bytes.LastIndexByte(labels[:len(labels)-1], labelOutside)+1]
		}
		n := len(labels)
		if s.words.start(rest); n > 0 {
			err = s.scanLabelled(rest, labels)
		} else {
			n, err = s.scanToBlank(rest, atEnd)
		}
		if err == nil {
			err = s.words.flush()
		}
		if err != nil || n == 0 {
			break
		}
		consumed += n
	}
	return consumed, err
}

// label returns a label for each byte of a text that starts at a word boundary.
func (s *unicodeScanner) label(text []byte) []byte {
	labels := s.labels[:len(text)]
	findLabels(labels, text)
	return labels
}

// findLabelsGeneric labels each byte of a text that is not empty. Padding must follow both slices.
func findLabelsGeneric(labels, text []byte) {
	window := uint(classes[text[0]])
	for i, b := range text[1:] {
		window = window<<classBits | uint(classes[b])
		labels[i] = labelsByClasses[window%uint(len(labelsByClasses))]
	}
	labels[len(text)-1] = labelsByClasses[window<<classBits%uint(len(labelsByClasses))]
}

func (s *unicodeScanner) scanLabelled(text, labels []byte) error {
	found := findEdges(s.edges[:], labels, 0, 0, whitespace)
	s.edges[found] = uint32(len(labels))
	runs := positionsOf(s.edges[:found+1])
	if bytes.IndexByte(labels, labelUndecided) < 0 {
		return s.words.sink(Batch{Text: text, Positions: runs})
	}
	undecided := -1
	for _, run := range runs {
		if undecided < int(run.Start) {
			before, _, _ := bytes.Cut(labels[run.Start:], []byte{labelUndecided})
			undecided = int(run.Start) + len(before)
		}
		var err error
		if undecided < int(run.End) {
			_, err = s.askLibrary(run, true)
		} else {
			err = s.words.add(run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scanToBlank reads up to the next blank. It is used when the labels show no place to cut.
func (s *unicodeScanner) scanToBlank(text []byte, atEnd bool) (consumed int, err error) {
	end := bytes.IndexAny(text, whitespace.bytes)
	if end < 0 {
		return s.askLibrary(Position{0, uint32(len(text))}, atEnd)
	}
	_, err = s.askLibrary(Position{0, uint32(end)}, true)
	return end + 1, err
}

func (s *unicodeScanner) askLibrary(run Position, complete bool) (end int, err error) {
	for segment := range segments(s.words.batch.Text, run, complete) {
		if end, err = int(segment.End), s.words.addIfWord(segment); err != nil {
			break
		}
	}
	return end, err
}
