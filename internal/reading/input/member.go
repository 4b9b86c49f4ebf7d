package input

import (
	"bytes"
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/format"
)

// memberStartSize is how much of a member is kept in memory. Most members are no larger.
const memberStartSize = 256 << 10

// memberContent lets the readers of formats open ranges of a member, although it is a stream. They
// read a file's head and then go forward, so the stream starts again only for an error's message.
type memberContent struct {
	archive.Member
	// start holds the first bytes, and stream has been read up to position.
	start    []byte
	stream   io.Reader
	position int64
	// failure is the archive's error. It is the real cause of whatever error a reader then reports.
	failure error
}

// load reads the member's start into a buffer. If its format reads ranges, all of it is loaded.
func (m *memberContent) load(budget *buffer.Budget, reused []byte) error {
	if m.start != nil {
		return m.failure // Another link to the member has loaded it.
	}
	m.start = reused[:min(m.Size, memberStartSize)]
	if _, err := io.ReadFull(&memberRange{m, 0}, m.start); err != nil {
		return m.fail(err)
	}
	if m.position < m.Size && format.ShowsRanges(m.start) {
		if err := budget.Hold(buffer.Member, m.Size); err != nil {
			return m.fail(err)
		}
		m.start = append(make([]byte, 0, m.Size), m.start...)[:m.Size]
		if _, err := io.ReadFull(&memberRange{m, m.position}, m.start[m.position:]); err != nil {
			return m.fail(err)
		}
	}
	if m.position == m.Size {
		m.verify()
	}
	return m.failure
}

func (m *memberContent) open(offset, length int64) (io.ReadCloser, error) {
	kept := m.start[min(offset, int64(len(m.start))):]
	if int64(len(kept)) >= length {
		return io.NopCloser(bytes.NewReader(kept[:length])), nil
	}
	rest := &memberRange{m, offset + int64(len(kept))}
	return io.NopCloser(io.LimitReader(io.MultiReader(bytes.NewReader(kept), rest), length)), nil
}

// verify reads to the end of the stream, where its checksum is tested.
func (m *memberContent) verify() {
	var none [1]byte
	for m.failure == nil {
		if _, err := m.readAt(none[:], m.Size); errors.Is(err, io.EOF) {
			return
		}
	}
}

func (m *memberContent) readAt(p []byte, offset int64) (n int, err error) {
	if m.failure != nil {
		return 0, m.failure
	}
	if m.stream == nil || offset < m.position {
		m.position = 0
		if m.stream, err = m.Open(); err != nil {
			return 0, m.fail(err)
		}
	}
	if offset > m.position {
		if _, err := io.CopyN(io.Discard, m.stream, offset-m.position); err != nil {
			return 0, m.fail(err)
		}
	}
	n, err = m.stream.Read(p)
	if m.position = offset + int64(n); err != nil && (!errors.Is(err, io.EOF) || m.position != m.Size) {
		return 0, m.fail(err)
	}
	return n, err
}

func (m *memberContent) fail(err error) error {
	if m.failure = err; errors.Is(err, io.EOF) {
		m.failure = io.ErrUnexpectedEOF
	}
	return m.failure
}

// memberRange reads a member from an offset on.
type memberRange struct {
	content *memberContent
	offset  int64
}

func (r *memberRange) Read(p []byte) (int, error) {
	n, err := r.content.readAt(p, r.offset)
	r.offset += int64(n)
	return n, err
}
