// Package record is the contract between an input format and the code that counts or samples its files.
package record

import (
	"context"
	"io"
	"math"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/where"
)

// Reader goes through the records of one piece of a file. A format that has no records,
// such as plain text, gives each of its documents as a record with one field.
//
// A field is an index into Source.Fields. Before the first call of Next, Has and
// ListFields describe the file's header or schema, if it has one.
type Reader interface {
	// Next moves to the next record. It returns io.EOF after the last one. It may be called again after ErrSkipped, but after no other error.
	Next() error
	// Has says what the record holds in a field.
	Has(field int) Presence
	// Read calls take with each value of a field, and returns the first error. It may be called once for each field of a record.
	Read(field int, take func(*Value) error) error
	// ListFields calls see with the name of each field that could be counted. It must come before any Read of the record.
	ListFields(see func(name string))
	io.Closer
}

// Presence says what a record holds in a field.
type Presence int

const (
	// Absent means that the record has no such field.
	Absent Presence = iota
	// Null means that the field is there with no value, as an empty list or an empty cell is.
	Null
	// Filled means that Read gives at least one value.
	Filled
)

// Value is one string, number or item of a list. It is valid until take returns.
type Value struct {
	// Text is valid UTF-8, and must not be changed.
	Text []byte
	// Stream replaces Text for a value of any length. Whoever reads it must check that it is UTF-8.
	Stream io.Reader
	// Offset is where the Stream starts, or else the record. It counts rows in a format that reads ranges, and bytes in any other.
	Offset int64
}

// Opener reads any range of a file's stored bytes.
type Opener = func(offset, length int64) (io.ReadCloser, error)

// Range holds the offsets or the rows from From up to To.
type Range struct{ From, To int64 }

// Everything holds all offsets.
var Everything = Range{To: math.MaxInt64}

// Condition is a test of the field that has some index.
type Condition struct {
	where.Test
	Index int
}

// Wanted is what the caller asks of a format.
type Wanted struct {
	// Fields are all different. The first Counted of them are counted, and the others say something about the record. A job that names no field has one with no name.
	Fields  []string
	Counted int
	// Conditions are tested on each record that Next gives. A format may also leave out records that cannot meet them.
	Conditions []Condition
	// MayJoin lets a format that has no records give many documents as one. Verbatim makes it leave out the line end after a document.
	MayJoin, Verbatim bool
}

// Source is a piece of a file, with all that a format needs to read it.
type Source struct {
	// Context ends the work of a reader that may go on for long without reading, as on data that is highly compressed.
	Context context.Context
	job.Piece
	Reading job.Reading
	Wanted
	// Partitions has the value that the file's folders give each field, or nil. It is empty if they give none.
	Partitions []*string

	// Text is the piece's text in UTF-8, which may hold invalid bytes. It starts and ends at places where the format may be cut.
	Text *buffer.Reader
	// Own has the offsets in Text at which the piece's own records start. It is all of them, unless the format can pass over others.
	Own Range
	// Open takes the place of Text for a format that reads ranges. Such a format chooses the records that belong to the piece.
	Open        Opener
	ReadsRanges bool

	Budget  *buffer.Budget
	Decoder *compressed.Decoder
	// Counters is for what only the format can count: records that Next passes over, and documents that are not records.
	Counters *job.ReadCounters

	// repaired is a copy of the latest text that had invalid bytes, with those bytes replaced.
	repaired []byte
	value    Value
}

// NewSource returns a Source with buffers, which can serve for one piece after another.
func NewSource(ctx context.Context, reading job.Reading, budget *buffer.Budget) *Source {
	return &Source{
		Context: ctx, Reading: reading, Budget: budget, Own: Everything,
		Text: buffer.NewReader(budget), Decoder: compressed.NewDecoder(ctx, budget), Counters: new(job.ReadCounters),
	}
}

// Shrink frees the large buffers of one file, so that the next file has the whole budget.
func (s *Source) Shrink() {
	s.Decoder.Shrink()
	s.Text.Shrink()
	s.repaired = nil
	for _, use := range []buffer.Use{buffer.Values, buffer.Repair, buffer.Footer, buffer.Member, buffer.Groups} {
		s.Budget.Release(use)
	}
}

// Valid applies --on-invalid to some text, which starts at offset. The result is valid until the next call.
func (s *Source) Valid(text []byte, offset int64) ([]byte, error) {
	at := charset.FirstInvalid(text)
	if at < 0 {
		return text, nil
	}
	if s.Reading.OnInvalid != job.ReplaceInvalid {
		return nil, charset.InvalidError{Charset: charset.UTF8, Byte: text[at], Offset: offset + int64(at)}
	}
	if err := s.Budget.Resize(buffer.Repair, &s.repaired, at+len("\uFFFD")*(len(text)-at)); err != nil {
		return nil, AtOffset(offset, err)
	}
	written, _, err := charset.UTF8.Replacing().Transform(s.repaired, text, true)
	return s.repaired[:written], err
}

// Value returns a valid text as the Value of the record at offset. One Value serves for all, since it is slow to copy.
func (s *Source) Value(text []byte, offset int64) *Value {
	s.value.Text, s.value.Offset = text, offset
	return &s.value
}
