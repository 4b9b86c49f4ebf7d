package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/format"
)

// overread is how far past its end a piece is first requested, so that its last word usually
// needs no second request. Each further request doubles the distance.
const overread = 64 << 10

// lookBehind is how many characters before a position can decide whether it is a cut.
const lookBehind = len("\n\r\n")

// cutReader reads a piece with both its ends moved forward to the next cut. The start and the end
// of the file are cuts too. Neighbouring pieces move their shared end alike, so each byte is read once.
type cutReader struct {
	source
	format.Cuts
	charset charset.Charset

	body io.ReadCloser
	// position is the file offset of body's next byte, and limit of its end.
	position, limit int64
	// behind holds the last few characters of the earlier reads.
	behind []byte
	// offset is the file offset of the first byte returned. It is known after the first Read.
	offset        int64
	started, done bool
}

func newCutReader(src source, at format.Cuts, c charset.Charset) *cutReader {
	unit := int64(c.Unit)
	src.Start, src.End = roundUp(src.Start, unit), min(roundUp(src.End, unit), src.Size)
	if at.Separators == "" {
		src.End = src.Size
	}
	return &cutReader{
		source: src, Cuts: at, charset: c, position: max(src.Start-int64(lookBehind)*unit, 0),
		started: src.Start == 0, done: src.Start >= src.End || at.Separators == "" && src.Start > 0,
	}
}

func roundUp(offset, unit int64) int64 { return (offset + unit - 1) / unit * unit }

func (r *cutReader) Read(p []byte) (int, error) {
	for !r.done {
		at := r.position
		n, err := r.readOn(p)
		if err != nil {
			return 0, err
		}
		start, end := 0, n
		if !r.started {
			if start = r.firstCut(p[:n], r.Start-at); start < 0 || at+int64(start) >= r.End {
				// A piece that holds no cut belongs to an earlier piece.
				r.done = r.done || r.position >= r.End
				r.remember(p[:n])
				continue
			}
			r.started, r.offset = true, at+int64(start)
		}
		if r.End < r.Size {
			if cut := r.firstCut(p[:n], r.End-at); cut >= 0 {
				end, r.done = cut, true
			}
			r.remember(p[:n])
		}
		if start > 0 {
			copy(p, p[start:end])
		}
		if end > start {
			return end - start, nil
		}
	}
	return 0, io.EOF
}

func (r *cutReader) remember(data []byte) {
	kept := lookBehind * r.charset.Unit
	r.behind = append(r.behind, data[max(len(data)-kept, 0):]...)
	r.behind = slices.Delete(r.behind, 0, max(len(r.behind)-kept, 0))
}

// firstCut returns the cut at the first separator in data that does not end before from, or -1.
func (r *cutReader) firstCut(data []byte, from int64) int {
	if from > int64(len(data)) {
		return -1
	}
	unit := r.charset.Unit
	for end := int(max(from, int64(unit))); end <= len(data); end += unit {
		if unit == 1 {
			skip := bytes.IndexAny(data[end-1:], r.Separators)
			if end += skip; skip < 0 {
				return -1
			}
		} else if strings.IndexByte(r.Separators, r.asciiBefore(data, end)) < 0 {
			continue
		}
		switch before := r.asciiBefore(data, end-unit); {
		case r.AfterLetter:
			if small := before | 0x20; 'a' <= small && small <= 'z' {
				return end - unit
			}
		case !r.AfterEmptyLine || before == '\n' || before == '\r' && r.asciiBefore(data, end-2*unit) == '\n':
			return end
		}
	}
	return -1
}

// asciiBefore returns the character that ends at an index of data, or zero if it is not one byte's
// worth. Only in UTF-16 and UTF-32 can the byte of a separator be part of another character.
func (r *cutReader) asciiBefore(data []byte, end int) byte {
	unit := r.charset.Unit
	if end <= 0 {
		data, end = r.behind, end+len(r.behind)
	}
	if end < unit || bytes.Count(data[end-unit:end], []byte{0}) != unit-1 {
		return 0
	}
	return data[end-unit+r.charset.Low]
}

// readOn reads the file's next whole code units, and requests another range when it needs one.
func (r *cutReader) readOn(p []byte) (n int, err error) {
	if r.body == nil {
		r.limit = min(r.Size, max(r.End+overread, 2*r.position-r.End))
		if r.body, err = r.open(r.position, r.limit-r.position); err != nil {
			return 0, err
		}
	}
	unit := r.charset.Unit
	for n, err = r.body.Read(p[:len(p)-len(p)%unit]); err == nil && n%unit != 0; {
		var more int
		more, err = r.body.Read(p[n : n+1])
		n += more
	}
	r.position += int64(n)
	if errors.Is(err, io.EOF) {
		r.done = r.position == r.Size || r.position < r.limit
		return n, r.Close()
	}
	return n, err
}

// Close reads a short remainder first. That keeps the connection for reuse, and
// lets the store confirm that the file did not change while it was read.
func (r *cutReader) Close() (err error) {
	if r.body == nil {
		return nil
	}
	if r.done && r.limit-r.position <= overread+1 {
		_, err = io.Copy(io.Discard, r.body)
	}
	err, r.body = errors.Join(err, r.body.Close()), nil
	return err
}
