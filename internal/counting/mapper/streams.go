package mapper

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words"
)

const pipeSize = 64 << 10

// Memory is what Run may hold: the longest line that a mapper may print.
const Memory = words.MaxLength + 4*pipeSize

// lineWriter is a words.Scanner that writes out each line with a LF, whatever
// ended it, as Hadoop does.
type lineWriter struct {
	*bufio.Writer
	// last is the last byte scanned.
	last byte
}

func newLineWriter(w io.Writer) *lineWriter {
	return &lineWriter{bufio.NewWriterSize(w, pipeSize), '\n'}
}

func (w *lineWriter) Scan(block []byte, atEnd bool) (int, error) {
	// The Writer keeps its first error, so only the result of the last call is checked.
	for rest := block; len(rest) > 0; {
		if w.last == '\r' && rest[0] == '\n' {
			rest, w.last = rest[1:], '\n'
			continue
		}
		text, after, found := bytes.Cut(rest, []byte("\r"))
		_, _ = w.Write(text)
		if w.last, rest = rest[len(rest)-len(after)-1], after; found {
			_ = w.WriteByte('\n')
		}
	}
	var end string
	if atEnd {
		if w.last != '\n' && w.last != '\r' {
			end = "\n"
		}
		w.last = '\n'
	}
	_, err := w.WriteString(end)
	return len(block), err
}

// readCounts hands a mapper's output to sink.
func (p Program) readCounts(output io.Reader, sink words.Sink) error {
	var counts []uint64
	lines := words.NewLineScanner(func(batch words.Batch) error {
		counts = counts[:0]
		for i, line := range batch.Positions {
			key, count, err := p.parseLine(batch.Text[line.Start:line.End])
			if err != nil {
				return err
			}
			batch.Positions[i].End, counts = line.Start+uint32(len(key)), append(counts, count)
		}
		batch.Counts = counts
		return sink(batch)
	})

	buffer := make([]byte, 0, pipeSize+words.Padding)
	for {
		n, err := output.Read(buffer[len(buffer) : cap(buffer)-words.Padding])
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return err
		}
		// A long line comes in many reads, and is scanned once.
		if buffer = buffer[:len(buffer)+n]; atEnd || bytes.ContainsAny(buffer[len(buffer)-n:], "\n\r") {
			consumed, err := lines.Scan(buffer, atEnd)
			if err != nil || atEnd {
				return err
			}
			buffer = append(buffer[:0], buffer[consumed:]...)
		}
		if len(buffer) > words.MaxLength {
			return errLongLine
		}
		if len(buffer) == cap(buffer)-words.Padding {
			buffer = append(make([]byte, 0, min(16*len(buffer), words.MaxLength)+1+words.Padding), buffer...)
		}
	}
}

const errLongLine = misbehaviorError("printed a line longer than 16 MiB")

var endsWithCount = regexp.MustCompile(`\t *\d+ *$`)

// parseLine splits at the last tab, because a key may hold tabs.
func (p Program) parseLine(line []byte) (key []byte, count uint64, err error) {
	key, count = line, 1
	if tab := bytes.LastIndexByte(line, '\t'); tab >= 0 {
		key = line[:tab]
		digits := bytes.Trim(line[tab+1:], " ")
		if len(digits) == 0 {
			if endsWithCount.Match(key) {
				return nil, 0, misbehaviorError(fmt.Sprintf("printed %.80q, which could be a key with its count or a key without one: remove the last tab", line))
			}
		} else if count, err = strconv.ParseUint(string(digits), 10, 64); err != nil {
			return nil, 0, misbehaviorError(fmt.Sprintf("printed a bad count, %.40q, for the key %.80q: a count is a whole number from 0 to 2^64-1", line[tab+1:], key))
		}
	}
	if !utf8.Valid(key) {
		return nil, 0, misbehaviorError(fmt.Sprintf("printed a key that is not UTF-8, %.80q", key))
	}
	return key, count, nil
}
