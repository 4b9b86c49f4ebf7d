package input

import (
	"bytes"
	"errors"
	"io"
)

// overread is how far past its end a piece is requested at first, in the hope
// that its last word ends there. Further requests double.
const overread = 64 << 10

// cutReader reads a piece with both its ends moved forward to the next cut: a
// position that follows a separator, or is the start or the end of the file.
// Neighbouring pieces move their shared end alike, so each byte is read once.
type cutReader struct {
	source
	separators string

	body io.ReadCloser
	// position is the file offset of body's next byte, and limit of its end.
	position, limit int64
	// offset is the file offset of the first byte returned. It is known after the first Read.
	offset        int64
	started, done bool
}

func newCutReader(src source, separators string) *cutReader {
	// Whether Start is a cut depends on the byte before it.
	return &cutReader{source: src, separators: separators, position: max(src.Start-1, 0), started: src.Start == 0}
}

func (r *cutReader) Read(p []byte) (int, error) {
	for !r.done {
		at := r.position
		n, err := r.readOn(p)
		if err != nil {
			return 0, err
		}
		data := p[:n]
		if !r.started {
			skip := r.afterSeparator(data)
			if skip < 0 || at+int64(skip) >= r.End {
				// A piece that lies wholly inside one word belongs to an earlier piece.
				r.done = r.done || r.position >= r.End
				continue
			}
			at += int64(skip)
			data, r.started, r.offset = p[:copy(p, data[skip:])], true, at
		}
		if from := max(r.End-1-at, 0); from < int64(len(data)) {
			if end := r.afterSeparator(data[from:]); end >= 0 {
				data, r.done = data[:from+int64(end)], true
			}
		}
		if len(data) > 0 {
			return len(data), nil
		}
	}
	return 0, io.EOF
}

// afterSeparator finds the first cut in data, or -1.
func (r *cutReader) afterSeparator(data []byte) int {
	if at := bytes.IndexAny(data, r.separators); at >= 0 {
		return at + 1
	}
	return -1
}

// readOn reads the file's next bytes, requesting more of it when it must.
func (r *cutReader) readOn(p []byte) (n int, err error) {
	if r.body == nil {
		r.limit = min(r.Size, max(r.End+overread, 2*r.position-r.End))
		if r.body, err = r.open(r.position, r.limit-r.position); err != nil {
			return 0, err
		}
	}
	n, err = r.body.Read(p)
	r.position += int64(n)
	if errors.Is(err, io.EOF) {
		r.done = r.position == r.Size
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
