// Package plaintext reads text that has no records: as one document, or with a document on each line.
package plaintext

import (
	"io"

	"github.com/wordmill/wordmill/internal/reading/record"
)

// documents is a record.Reader whose next function sets the text of each document.
type documents struct {
	next  func() error
	value record.Value
}

func (d *documents) Next() error                                      { return d.next() }
func (*documents) Has(int) record.Presence                            { return record.Filled }
func (d *documents) Read(_ int, take func(*record.Value) error) error { return take(&d.value) }
func (*documents) ListFields(func(string))                            {}
func (*documents) Close() error                                       { return nil }

// asOne gives a text as one document. It calls count once that has been read.
func asOne(text io.Reader, count func()) record.Reader {
	d := new(documents)
	d.next = func() error {
		if d.value.Stream == nil {
			d.value.Stream = text
			return nil
		}
		count()
		return io.EOF
	}
	return d
}

// Open reads a file as one document. Each piece gives its own part of it, and only the first counts it.
func Open(src *record.Source) (record.Reader, error) {
	return asOne(src.Text, func() {
		if src.Start == 0 {
			src.Counters.Documents++
		}
	}), nil
}
