package result

import (
	"strconv"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
)

// lineFormat writes a line in three steps, so that a huge word can be written in pieces.
type lineFormat struct {
	// A line begins with start or, if it has a group, with what startInGroup returns.
	start        string
	startInGroup func(name string) string
	appendWord   func(line, piece []byte) []byte
	appendEnd    func(line []byte, count uint64) []byte
	// newEncoder returns an encoder that does all three steps in one call.
	newEncoder func() shuffle.Encoder
	// growth is how many times longer a line can be in this format than in TSV.
	growth int64
}

var (
	tsvLines = lineFormat{
		startInGroup: func(name string) string { return group.ToTSV(name) + "\t" },
		appendWord:   func(line, piece []byte) []byte { return append(line, piece...) },
		appendEnd:    appendTSVEnd,
		newEncoder:   func() shuffle.Encoder { return new(tsvEncoder) },
		growth:       1,
	}
	jsonLines = lineFormat{
		start: jsonStart,
		startInGroup: func(name string) string {
			return `{"group":"` + string(appendEscaped(nil, []byte(name))) + `","word":"`
		},
		appendWord: appendEscaped,
		appendEnd:  appendJSONEnd,
		newEncoder: func() shuffle.Encoder { return new(jsonEncoder) },
		growth:     int64(len(`\u0000`)),
	}
)

// batch is what an encoder has made since it was last flushed.
type batch struct{ encoded []byte }

func (b *batch) Flush() []byte {
	encoded := b.encoded
	b.encoded = encoded[:0]
	return encoded
}

// tsvEncoder writes "word TAB count LF", as Hadoop does.
type tsvEncoder struct{ batch }

func (e *tsvEncoder) Add(word []byte, count uint64) {
	line := e.encoded
	if line = append(line, word...); count < 10 { // most words are rare
		line = append(line, '\t', '0'+byte(count), '\n')
	} else {
		line = appendTSVEnd(line, count)
	}
	e.encoded = line
}

func appendTSVEnd(line []byte, count uint64) []byte {
	return append(strconv.AppendUint(append(line, '\t'), count, 10), '\n')
}

// jsonEncoder writes {"word":"…","count":…} and LF.
type jsonEncoder struct{ batch }

const jsonStart = `{"word":"`

func (e *jsonEncoder) Add(word []byte, count uint64) {
	e.encoded = appendJSONEnd(appendEscaped(append(e.encoded, jsonStart...), word), count)
}

func appendJSONEnd(line []byte, count uint64) []byte {
	return append(strconv.AppendUint(append(line, `","count":`...), count, 10), "}\n"...)
}

// groupedEncoder takes the keys of package group, and writes lines that start with the group's name.
type groupedEncoder struct {
	batch
	format lineFormat
	// prefix is that of the latest group, and start is how its lines begin.
	prefix []byte
	start  string
}

func (e *groupedEncoder) Add(key []byte, count uint64) {
	if !group.Holds(e.prefix, key) {
		prefix, _ := group.Cut(key)
		e.prefix, e.start = append(e.prefix[:0], prefix...), e.format.startInGroup(group.Name(prefix))
	}
	e.encoded = e.format.appendEnd(e.format.appendWord(append(e.encoded, e.start...), key[len(e.prefix):]), count)
}

// appendEscaped escapes only what JSON requires. Unlike encoding/json, it
// allocates nothing and takes a piece that ends inside a character.
func appendEscaped(line, piece []byte) []byte {
	const hex = "0123456789abcdef"
	copied := 0
	for i, b := range piece {
		if b >= ' ' && b != '"' && b != '\\' {
			continue
		}
		line, copied = append(line, piece[copied:i]...), i+1
		switch {
		case b == '\t':
			line = append(line, '\\', 't')
		case b < ' ':
			line = append(line, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			line = append(line, '\\', b)
		}
	}
	return append(line, piece[copied:]...)
}
