// Package warc reads the records of a WARC file, such as the WET files of Common Crawl.
//
//	WARC/1.0 CRLF
//	Name: value CRLF     (one of them is Content-Length)
//	CRLF
//	that many bytes
//	CRLF CRLF
package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// MaxHeader is the size in bytes of the longest header of a record.
const MaxHeader = 128 << 10

// MalformedError says how a file departs from the format.
type MalformedError string

func (e MalformedError) Error() string { return string(e) }

// Reader reads one record after another. As an io.Reader it gives the latest record's content, of any length.
type Reader struct {
	// Offset is where the latest record starts in the stream.
	Offset int64

	input  *buffer.Reader
	header string
	left   int64
}

// NewReader returns a Reader of the stream that input has been reset to.
func NewReader(input *buffer.Reader) *Reader { return &Reader{input: input} }

// Next skips what is left of a record, and reads the header of the next. After the last one it returns io.EOF.
func (r *Reader) Next() error {
	if _, err := io.Copy(io.Discard, r); err != nil {
		return err
	}
	for {
		unread, ended := r.input.Unread()
		data := bytes.TrimLeft(unread, "\r\n")
		r.input.Skip(len(unread) - len(data))
		r.Offset, data = r.input.Offset(), data[:min(len(data), MaxHeader)]
		const magic = "WARC/"
		switch length := headerLength(data); {
		case len(data) == 0 && ended:
			return io.EOF
		case !strings.HasPrefix(magic, string(data[:min(len(data), len(magic))])):
			return MalformedError(fmt.Sprintf("it does not start with %s, so this is not a WET file, or the Content-Length before it is wrong", magic))
		case length > 0:
			r.header = string(data[:length])
			r.input.Skip(length)
			return r.readLength()
		case len(data) == MaxHeader:
			return MalformedError("its header is longer than 128 KiB")
		case ended:
			return MalformedError("the file ends inside its header")
		}
		if err := r.input.More(); err != nil {
			return err
		}
	}
}

// headerLength is zero if data holds no empty line.
func headerLength(data []byte) (length int) {
	for line := range bytes.Lines(data) {
		if length += len(line); string(line) == "\r\n" || string(line) == "\n" {
			return length
		}
	}
	return 0
}

func (r *Reader) readLength() error {
	value, _ := r.Header("Content-Length")
	length, err := strconv.ParseUint(value, 10, 63)
	if err != nil {
		return MalformedError(fmt.Sprintf("its Content-Length is %.40q, which is not a number", value))
	}
	r.left = int64(length)
	return nil
}

// Headers yields the name and the value of each header of the latest record.
func (r *Reader) Headers() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for line := range strings.Lines(r.header) {
			if name, value, ok := strings.Cut(line, ":"); ok && !yield(name, strings.TrimSpace(value)) {
				return
			}
		}
	}
}

// Header returns the value of a header, whose name may be in any letter case.
func (r *Reader) Header(wanted string) (value string, ok bool) {
	for name, value := range r.Headers() {
		if strings.EqualFold(name, wanted) {
			return value, true
		}
	}
	return "", false
}

func (r *Reader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.input.Read(p[:min(int64(len(p)), r.left)])
	if r.left -= int64(n); r.left > 0 && errors.Is(err, io.EOF) {
		err = MalformedError("the file ends before its Content-Length is reached")
	}
	return n, err
}
