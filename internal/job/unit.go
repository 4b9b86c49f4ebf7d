package job

import "github.com/wordmill/wordmill/internal/counting/words"

// Unit is a stretch of text. Each unit is made of the ones before it.
type Unit int

// The units of text. A paragraph ends at a blank line, and a document is one record, or else one file.
const (
	Word Unit = iota
	Line
	Paragraph
	Document
)

// Indivisible is the largest unit of plain text that one task must see whole. The planner and
// the reader cut a file only between two such units. A record is never cut, whatever this says.
func (c Counting) Indivisible() Unit {
	switch crosses := c.Regex != "" || c.joinsWords(); {
	case c.Documents, crosses && c.Span == words.Document:
		return Document
	case crosses && c.Span == words.Paragraph:
		return Paragraph
	case crosses, c.Mapper != "", c.DictionaryHasSpaces:
		return Line
	}
	return Word
}
