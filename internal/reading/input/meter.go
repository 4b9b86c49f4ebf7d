package input

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
)

// meteredReader counts the bytes that are read, stops when its context ends, and remembers a failure.
type meteredReader struct {
	ctx     context.Context
	reader  io.Reader
	count   *atomic.Int64
	failure error
}

func (r *meteredReader) Read(p []byte) (n int, err error) {
	if err = context.Cause(r.ctx); err == nil {
		n, err = r.reader.Read(p)
		r.count.Add(int64(n))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

// meteredRanges is a meteredReader for the formats that open ranges of a file as they need them.
type meteredRanges struct {
	ctx    context.Context
	source source
	// Only the bytes between start and end count as progress.
	start, end int64
	progress   *atomic.Int64
	failure    error
}

func (t *task) meter(src source, start, end int64) *meteredRanges {
	return &meteredRanges{ctx: t.ctx, source: src, start: start, end: end, progress: t.progress}
}

func (m *meteredRanges) open(offset, length int64) (io.ReadCloser, error) {
	body, err := m.source.open(offset, length)
	if err != nil {
		return nil, m.note(err)
	}
	return &meteredRange{m, body, offset}, nil
}

func (m *meteredRanges) note(err error) error {
	if err != nil && !errors.Is(err, io.EOF) {
		m.failure = err
	}
	return err
}

type meteredRange struct {
	ranges *meteredRanges
	body   io.ReadCloser
	offset int64
}

func (r *meteredRange) Read(p []byte) (n int, err error) {
	m := r.ranges
	if err = context.Cause(m.ctx); err == nil {
		n, err = r.body.Read(p)
	}
	m.progress.Add(max(min(r.offset+int64(n), m.end)-max(r.offset, m.start), 0))
	r.offset += int64(n)
	return n, m.note(err)
}

func (r *meteredRange) Close() error { return r.ranges.note(r.body.Close()) }
