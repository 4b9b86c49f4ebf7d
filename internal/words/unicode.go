package words

import (
	"bytes"
	"unicode/utf8"
)

// In ASCII, whether a byte is part of a UAX #29 word depends only on its class
// and on those of its two neighbours. So a table turns a stretch of text into
// marks, and the kernel that finds blanks in a text finds the words in the marks.
// The library settles the runs that hold a doubt.
const (
	markOutside = ' '
	markInside  = 'w'
	markDoubt   = '?'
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

var classes, marksByClasses = markTables()

func markTables() (classes [256]class, marks [1 << (3 * classBits)]byte) {
	for b := range classes {
		classes[b] = classOf(byte(b))
	}
	for before := range notASCII + 1 {
		for c := range notASCII + 1 {
			for after := range notASCII + 1 {
				marks[(int(before)<<classBits|int(c))<<classBits|int(after)] = markOf(before, c, after)
			}
		}
	}
	return classes, marks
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
	case 'a' <= b|0x20 && b|0x20 <= 'z':
		return letter
	case '0' <= b && b <= '9':
		return digit
	}
	return symbol
}

func markOf(before, c, after class) byte {
	switch {
	case c == blank:
		return markOutside
	case before == notASCII, c == notASCII, after == notASCII:
		return markDoubt
	case c == underscore && before != letter && before != digit && after != letter && after != digit:
		return markDoubt // underscores alone are no word
	case c == letter, c == digit, c == underscore,
		before == letter && after == letter && (c == joinsLetters || c == joinsEither),
		before == digit && after == digit && (c == joinsDigits || c == joinsEither):
		return markInside
	}
	return markOutside
}

// unicodeScanner finds the words of UAX #29.
type unicodeScanner struct {
	words normalizer
	// marks has a spare byte in front.
	marks [1 + stretch + Padding]byte
	edges [stretch + 1 + edgeSlack]uint32
}

func newUnicodeScanner(sink Sink) *unicodeScanner {
	return &unicodeScanner{words: normalizer{batcher: batcher{sink: sink}}}
}

func (s *unicodeScanner) Scan(block []byte, atEnd bool) (consumed int, err error) {
	for consumed < len(block) {
		rest := block[consumed:]
		marks := s.mark(rest[:min(len(rest), stretch)])
		if !atEnd || len(marks) < len(rest) {
			// The last mark was made without the byte after it.
			marks = marks[:bytes.LastIndexByte(marks[:len(marks)-1], markOutside)+1]
		}
		n := len(marks)
		if s.words.start(rest); n > 0 {
			err = s.scanMarked(rest, marks)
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

// mark takes a text that starts at a word boundary.
func (s *unicodeScanner) mark(text []byte) []byte {
	marks := s.marks[:len(text)]
	var window uint
	for i, b := range text {
		window = window<<classBits | uint(classes[b])
		marks[i] = marksByClasses[window%uint(len(marksByClasses))]
	}
	s.marks[len(text)] = marksByClasses[window<<classBits%uint(len(marksByClasses))]
	return s.marks[1 : 1+len(text)]
}

func (s *unicodeScanner) scanMarked(text, marks []byte) error {
	found := findEdges(s.edges[:], marks, 0, 0, whitespace)
	s.edges[found] = uint32(len(marks))
	runs := spansOf(s.edges[:found+1])
	if bytes.IndexByte(marks, markDoubt) < 0 {
		return s.words.sink(Batch{Text: text, Spans: runs})
	}
	doubt := -1
	for _, run := range runs {
		if doubt < int(run.Start) {
			before, _, _ := bytes.Cut(marks[run.Start:], []byte{markDoubt})
			doubt = int(run.Start) + len(before)
		}
		var err error
		if doubt < int(run.End) {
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

// scanToBlank is for where the marks show no place to cut.
func (s *unicodeScanner) scanToBlank(text []byte, atEnd bool) (consumed int, err error) {
	end := bytes.IndexAny(text, whitespace.bytes)
	if end < 0 {
		return s.askLibrary(Span{0, uint32(len(text))}, atEnd)
	}
	_, err = s.askLibrary(Span{0, uint32(end)}, true)
	return end + 1, err
}

func (s *unicodeScanner) askLibrary(run Span, complete bool) (end int, err error) {
	for segment := range segments(s.words.batch.Text, run, complete) {
		if end, err = int(segment.End), s.words.addIfWord(segment); err != nil {
			break
		}
	}
	return end, err
}
