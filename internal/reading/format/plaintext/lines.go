package plaintext

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/reading/record"
)

// OpenLines reads a text in which each line is a document, even an empty one. A line may be of any length.
func OpenLines(src *record.Source) (record.Reader, error) {
	if src.MayJoin {
		counter := &lineCounter{Reader: src.Text, last: '\n'}
		return asOne(counter, func() { src.Counters.Documents += counter.total() }), nil
	}
	d, line := new(documents), &lineReader{input: bufio.NewReaderSize(src.Text, 32<<10), ended: true, verbatim: src.Verbatim}
	d.next = func() error {
		if !line.ended {
			if _, err := io.Copy(io.Discard, line); err != nil {
				return err
			}
		}
		if _, err := line.input.Peek(1); err != nil {
			return err
		}
		src.Counters.Documents++
		line.ended, d.value = false, record.Value{Stream: line, Offset: line.offset}
		return nil
	}
	return d, nil
}

// lineReader reads up to the end of a line, and gives that end as one LF unless it is verbatim.
type lineReader struct {
	input           *bufio.Reader
	offset          int64
	ended, verbatim bool
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.ended {
		return 0, io.EOF
	}
	// The second byte tells a CR from a CRLF.
	data, err := r.input.Peek(max(r.input.Buffered(), len("\r\n")))
	if len(data) == 0 || err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	var n, taken int
	for n < min(len(data), len(p)) && data[n] != '\n' && data[n] != '\r' {
		n++
	}
	if taken = copy(p, data[:n]); n == 0 {
		p[0], n, taken, r.ended = '\n', 1, 1, true
		if bytes.HasPrefix(data, []byte("\r\n")) {
			taken++
		}
	}
	r.offset += int64(taken)
	if _, err = r.input.Discard(taken); r.ended && r.verbatim && err == nil {
		return 0, io.EOF
	}
	return n, err
}

// lineCounter counts the lines that pass through it.
type lineCounter struct {
	io.Reader
	ends int64
	last byte
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if n == 0 {
		return 0, err
	}
	c.ends += int64(bytes.Count(p[:n], []byte("\n")))
	if returns := bytes.Count(p[:n], []byte("\r")); returns > 0 {
		c.ends += int64(returns - bytes.Count(p[:n], []byte("\r\n")))
	}
	if c.last == '\r' && p[0] == '\n' {
		c.ends--
	}
	c.last = p[n-1]
	return n, err
}

func (c *lineCounter) total() int64 {
	if c.last == '\n' || c.last == '\r' {
		return c.ends
	}
	return c.ends + 1
}
