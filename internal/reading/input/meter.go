package input

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
)

// meter opens ranges of a piece's file. It counts the piece's own bytes as progress, stops when its
// context ends, and remembers a failure, which a decompressor or a parser might report as damage.
type meter struct {
	ctx      context.Context
	source   source
	progress *atomic.Int64
	failure  error
}

func (m *meter) open(offset, length int64) (io.ReadCloser, error) {
	return m.openCounting(offset, length, m.progress)
}

func (m *meter) openUncounted(offset, length int64) (io.ReadCloser, error) {
	return m.openCounting(offset, length, new(atomic.Int64))
}

func (m *meter) openCounting(offset, length int64, progress *atomic.Int64) (io.ReadCloser, error) {
	body, err := m.source.open(offset, length)
	if err != nil {
		return nil, m.note(err)
	}
	return &meteredRange{m, body, offset, progress}, nil
}

func (m *meter) note(err error) error {
	if err != nil && !errors.Is(err, io.EOF) {
		m.failure = err
	}
	return err
}

type meteredRange struct {
	meter    *meter
	body     io.ReadCloser
	offset   int64
	progress *atomic.Int64
}

func (r *meteredRange) Read(p []byte) (n int, err error) {
	m := r.meter
	if err = context.Cause(m.ctx); err == nil {
		n, err = r.body.Read(p)
	}
	r.progress.Add(max(min(r.offset+int64(n), m.source.End)-max(r.offset, m.source.Start), 0))
	r.offset += int64(n)
	return n, m.note(err)
}

func (r *meteredRange) Close() error { return r.meter.note(r.body.Close()) }
