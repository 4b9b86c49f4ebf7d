package buffer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// MaxRecord is the size in bytes of the longest record that can be read.
const MaxRecord = 128 << 20

const (
	// readSize keeps what was read in the core's own cache until it is used.
	readSize = 128 << 10
	// growth leads from readSize to MaxRecord in a few steps.
	growth = 4
)

// ErrTooLong marks a record past MaxRecord.
var ErrTooLong = errors.New("a record must not be longer than 128 MiB")

// Reader reads whole records into a buffer that grows within a Budget. The caller may
// use, and even overwrite, what it returns until the next call.
type Reader struct {
	budget *Budget
	source io.Reader
	err    error

	// data[start:end] is read and not yet returned. passed bytes of the source came before data.
	data       []byte
	start, end int
	passed     int64
	// data[start:noFeed] is known to hold no line feed.
	noFeed int
}

// NewReader returns a Reader that has no source until it is Reset.
func NewReader(budget *Budget) *Reader { return &Reader{budget: budget} }

// Reset switches to another source.
func (r *Reader) Reset(source io.Reader) {
	*r = Reader{budget: r.budget, source: source, data: r.data}
}

// Shrink gives back the memory that a large record took, and drops the source.
func (r *Reader) Shrink() {
	if r.Reset(nil); len(r.data) > Large {
		r.data = nil
		r.budget.Release(Record)
	}
}

// Line returns the next line that is not empty, without its LF or CR, or else
// io.EOF. The offset is the line's in the source, also with an error.
func (r *Reader) Line() (line []byte, offset int64, err error) {
	for searched := 0; ; {
		offset = r.passed + int64(r.start)
		length := r.lineEnd(r.start+searched) - r.start
		switch ended := r.start+length < r.end; {
		case length > MaxRecord:
			return nil, offset, ErrTooLong
		case ended && length == 0:
			r.start++
			continue
		case ended || length > 0 && errors.Is(r.err, io.EOF):
			r.start += length
			return r.data[r.start-length : r.start], offset, nil
		case r.err != nil:
			return nil, offset, r.err
		}
		searched = length
		if short := r.makeRoom(length + 1); short != nil {
			return nil, offset, r.Refuse(short, func(block []byte) int { return bytes.IndexAny(block, "\n\r") })
		}
		r.read()
	}
}

// lineEnd finds the first LF or CR from a position on, or else the end of the data.
func (r *Reader) lineEnd(from int) int {
	r.noFeed = max(r.noFeed, from)
	if at := bytes.IndexByte(r.data[r.noFeed:r.end], '\n'); at >= 0 {
		r.noFeed += at
	} else {
		r.noFeed = r.end
	}
	if at := bytes.IndexByte(r.data[from:r.noFeed], '\r'); at >= 0 {
		return from + at
	}
	return r.noFeed
}

// Unread returns the bytes that are in the buffer, and whether the source ends with them.
// They stay in place until the next call of More, or of any method that reads.
func (r *Reader) Unread() (data []byte, ended bool) {
	return r.data[r.start:r.end], r.err == io.EOF //nolint:errorlint // A reader returns io.EOF itself.
}

// Peek returns the next n bytes without passing them, or all that are left. whole says that the source ends with them.
func (r *Reader) Peek(n int) (data []byte, whole bool, err error) {
	for data, whole = r.Unread(); len(data) <= n && !whole; data, whole = r.Unread() {
		if err := r.More(); err != nil {
			return nil, false, err
		}
	}
	return data[:min(len(data), n)], len(data) <= n, nil
}

// Skip passes over the first n bytes of Unread.
func (r *Reader) Skip(n int) { r.start += n }

// More adds to Unread, which is the start of one record. It multiplies its length, so the caller
// may parse it again from the start each time. A ShortError is best passed on to Refuse.
func (r *Reader) More() error {
	length := r.end - r.start
	if r.err != nil {
		return r.err
	} else if length > MaxRecord {
		return ErrTooLong
	}
	if short := r.makeRoom(length + 1); short != nil {
		return short
	}
	for r.read(); r.err == nil && r.end < min(growth*length, len(r.data)); {
		r.read()
	}
	return nil
}

// Refuse measures the record at the start of Unread, which does not fit, so that the error can name all the memory that it
// needs. findEnd is given one block of the record after another, and returns where the record ends, or -1.
// Any error but a ShortError is returned as it is.
func (r *Reader) Refuse(short error, findEnd func(block []byte) int) error {
	if _, ok := errors.AsType[ShortError](short); !ok {
		return short
	}
	length := 0
	for {
		if end := findEnd(r.data[r.start:r.end]); end >= 0 {
			length += end
			break
		}
		if length += r.end - r.start; r.err != nil || length > MaxRecord || len(r.data) == 0 {
			break
		}
		r.start, r.end, r.noFeed = 0, 0, 0
		r.read()
	}
	if length > MaxRecord {
		return ErrTooLong
	}
	_, peak := sizeFor(length + 1)
	return tooLongFor(length, cmp.Or(r.budget.Check(Record, peak), short))
}

func tooLongFor(length int, short error) error {
	return fmt.Errorf("it is %s long; %w", humanize.IBytes(uint64(length)), short)
}

// Take returns the next n bytes. If the source has fewer, that is io.ErrUnexpectedEOF.
func (r *Reader) Take(n int) ([]byte, error) {
	for r.end-r.start < n {
		switch {
		case errors.Is(r.err, io.EOF):
			return nil, io.ErrUnexpectedEOF
		case r.err != nil:
			return nil, r.err
		case n > MaxRecord:
			return nil, ErrTooLong
		}
		if short := r.makeRoom(n); short != nil {
			return nil, tooLongFor(n, short)
		}
		r.read()
	}
	r.start += n
	return r.data[r.start-n : r.start], nil
}

// Read implements io.Reader, for what follows the records.
func (r *Reader) Read(p []byte) (n int, err error) {
	switch {
	case r.start < r.end:
		n = copy(p, r.data[r.start:r.end])
		r.start += n
	case r.err == nil:
		n, r.err = r.source.Read(p)
		r.passed += int64(n)
	default:
		err = r.err
	}
	return n, err
}

// Offset is how many bytes of the source have been returned.
func (r *Reader) Offset() int64 { return r.passed + int64(r.start) }

// makeRoom moves what is unread to the front of a buffer of n bytes or more.
func (r *Reader) makeRoom(n int) error {
	unread := r.data[r.start:r.end]
	if n > len(r.data) {
		size, peak := sizeFor(n)
		if err := r.budget.Hold(Record, peak); err != nil {
			return err
		}
		r.data = make([]byte, size)
	} else if r.start == 0 {
		return nil
	}
	r.passed, r.noFeed = r.passed+int64(r.start), max(r.noFeed-r.start, 0)
	r.start, r.end = 0, copy(r.data, unread)
	return nil
}

// sizeFor gives the size of the buffer for n bytes, and the total size of that buffer and all the smaller ones before it.
func sizeFor(n int) (size int, peak int64) {
	for size = readSize; size+1 < n; size *= growth {
		peak += int64(size)
	}
	return size + 1, peak + int64(size) // the extra byte is for the end of a line
}

func (r *Reader) read() {
	var n int
	n, r.err = r.source.Read(r.data[r.end:min(r.end+readSize, len(r.data))])
	r.end += n
}
