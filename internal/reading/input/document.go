package input

import (
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/job"
)

// Document is one record, or else one file.
type Document struct {
	// File is the name of the file, or of the archive's member, that holds the document.
	File job.Location
	// Group is the value of the record's job.Reading.GroupField, as valid UTF-8. It is empty if
	// the record has no such value, and it must be copied to be used after Begin returns.
	Group []byte
}

// Documents is told where each document begins and ends. Between the two calls, Consumer.Text
// receives the document's texts: one for a file, and one for each field or list item of a
// record. Each text ends with a line feed unless it is empty, and its last block is scanned with atEnd.
//
// A record that has none of the job's fields is no document. If a plain text file is divided
// among pieces, which job.Counting.Indivisible can forbid, each piece begins and ends a
// document, whose text may be empty. An earlier result has no documents, but if the job has
// a GroupField, Begin alone is called before Consumer.Counted receives the words of another group.
type Documents interface {
	Begin(Document) error
	End() error
}

// beginDocument starts a document, all of which this task reads.
func (t *task) beginDocument(group []byte) error {
	t.counters.Documents++
	return t.announce(group)
}

func (t *task) announce(group []byte) error {
	if t.documents == nil {
		return nil
	}
	return t.documents.Begin(Document{File: t.name, Group: group})
}

// beginRecord starts the document of a record that has a value in one of the fields.
func (t *task) beginRecord(group []byte) error {
	t.counters.Records++
	return t.beginDocument(group)
}

// addText adds one value of the record at offset. If nobody asks for documents,
// many values share a block, and only a line feed lies between them.
func (t *task) addText(text []byte, offset int64) error {
	err := t.feeder.writeRecord(text)
	if err == nil && t.documents != nil {
		err = t.feeder.end()
	}
	if err == nil {
		return nil
	}
	if word, long := errors.AsType[longWordError](err); long {
		return longWordError{offset, word.short}
	}
	return err
}

func (t *task) endDocument() error {
	if t.documents == nil {
		return nil
	}
	return t.documents.End()
}

// readPlain reads a text file, or one piece of it, as one document.
func (t *task) readPlain(text io.Reader) error {
	if !t.continues {
		t.counters.Documents++
	}
	if err := t.announce(nil); err != nil {
		return err
	}
	if err := t.feeder.feed(text); err != nil {
		return err
	}
	return t.endDocument()
}
