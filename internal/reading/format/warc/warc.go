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

// maxHeader is the size in bytes of the longest header of a record.
const maxHeader = 128 << 10

// malformedError says how a file departs from the format.
type malformedError string

func (e malformedError) Error() string { return string(e) }

// warcReader reads one record after another. As an io.Reader it gives the latest record's content, of any length.
type warcReader struct {
	// offset is where the latest record starts in the stream.
	offset int64

	input  *buffer.Reader
	header string
	left   int64
}

// next skips what is left of a record, and reads the header of the next. After the last one it returns io.EOF.
func (r *warcReader) next() error {
	if _, err := io.Copy(io.Discard, r); err != nil {
		return err
	}
	for {
		unread, ended := r.input.Unread()
		data := bytes.TrimLeft(unread, "\r\n")
		r.input.Skip(len(unread) - len(data))
		r.offset, data = r.input.Offset(), data[:min(len(data), maxHeader)]
		const magic = "WARC/"
		switch length := headerLength(data); {
		case len(data) == 0 && ended:
			return io.EOF
		case !strings.HasPrefix(magic, string(data[:min(len(data), len(magic))])):
			return malformedError(fmt.Sprintf("it does not start with %s, so this is not a WET file, or the Content-Length before it is wrong", magic))
		case length > 0:
			r.header = string(data[:length])
			r.input.Skip(length)
			return r.readLength()
		case len(data) == maxHeader:
			return malformedError("its header is longer than 128 KiB")
		case ended:
			return malformedError("the file ends inside its header")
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

func (r *warcReader) readLength() error {
	value, _ := r.headerValue("Content-Length")
	length, err := strconv.ParseUint(value, 10, 63)
	if err != nil {
		return malformedError(fmt.Sprintf("its Content-Length is %.40q, which is not a number", value))
	}
	r.left = int64(length)
	return nil
}

// headers yields the name and the value of each header of the latest record.
func (r *warcReader) headers() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for line := range strings.Lines(r.header) {
			if name, value, ok := strings.Cut(line, ":"); ok && !yield(name, strings.TrimSpace(value)) {
				return
			}
		}
	}
}

// headerValue returns the value of a header, whose name may be in any letter case.
func (r *warcReader) headerValue(wanted string) (value string, ok bool) {
	for name, value := range r.headers() {
		if strings.EqualFold(name, wanted) {
			return value, true
		}
	}
	return "", false
}

func (r *warcReader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.input.Read(p[:min(int64(len(p)), r.left)])
	if r.left -= int64(n); r.left > 0 && errors.Is(err, io.EOF) {
		err = malformedError("the file ends before its Content-Length is reached")
	}
	return n, err
}
