package parquet

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// noRow is the Row of a cursor that has no more values.
const noRow int64 = math.MaxInt64

// cursor goes through the values of one column in a row group, and skips the nulls.
type cursor struct {
	// Value is the current value as text, which is valid until Next. Row is its row in the file, counted from 0.
	Value []byte
	Row   int64

	ctx     context.Context
	budget  *buffer.Budget
	decoder *compressed.Decoder
	// content gives the current page's bytes, decompressed.
	content *buffer.Reader
	input   *bufio.Reader

	// column is that of the field, if the file has one.
	column Column
	exists bool
	file   *File
	chunk  chunk
	body   io.Closer
	// unfetched is the part of body that has not reached input.
	unfetched io.LimitedReader
	headers   *thrift.Decoder
	// An entry is a value, a null or an empty list. entriesLeft are those in the chunk's later pages.
	entriesLeft, lastRow int64
	// own has the rows whose values are wanted.
	own record.Range

	// The current page has the levels of each entry, and gives its values through nextValue. Its stored is nil between pages.
	current                  page
	sum                      hash.Hash32
	entry, entries           int
	definitions, repetitions []uint8
	nextValue                func() ([]byte, error)

	// page holds a page that cannot be decompressed as a stream, and then the result.
	page       []byte
	snappy     snappyReader
	dictionary func(i int) ([]byte, error)
	indexes    []int32
	// text is the text of the latest scalar.
	text []byte
}

func newCursor(ctx context.Context, budget *buffer.Budget, decoder *compressed.Decoder, content *buffer.Reader) *cursor {
	return &cursor{Row: noRow, ctx: ctx, budget: budget, decoder: decoder, content: content, sum: crc32.NewIEEE()}
}

func (r *cursor) open(file *File, c chunk, all, own record.Range) error {
	body, err := file.open(c.start(), c.Size)
	if err != nil {
		return err
	}
	r.file, r.unfetched = file, io.LimitedReader{R: body, N: c.Size}
	r.input = bufio.NewReaderSize(&r.unfetched, int(min(c.Size, 256<<10)))
	r.body, r.headers = body, thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(r.input))
	r.chunk, r.dictionary, r.current, r.own = c, byteArrays{}.at, page{}, own
	r.Row, r.lastRow, r.entry, r.entries, r.entriesLeft = all.From-1, all.To-1, 0, 0, all.To-all.From
	if r.column.maxRepetition > 0 {
		r.entriesLeft = c.Entries
	}
	return r.skipTo(own.From)
}

// Next moves to the next value. It must not be called once Row is noRow.
func (r *cursor) Next() (err error) {
	defer recoverDamage(&err)
	for {
		for r.entry == r.entries {
			if err := r.nextPage(); err != nil || r.Row == noRow {
				return err
			}
		}
		i := r.entry
		r.entry++
		if r.column.maxRepetition == 0 || r.repetitions[i] == 0 {
			if r.Row++; r.Row > r.lastRow {
				return damaged("a column has more rows than its group")
			} else if r.Row == r.own.To {
				r.Row = noRow
				return nil
			}
		}
		if r.column.maxDefinition > 0 && int(r.definitions[i]) < r.column.maxDefinition {
			continue
		}
		// Only NaN is a number with no text.
		if r.Value, err = r.nextValue(); err != nil || len(r.Value) > 0 || r.column.scalar == nil {
			return err
		}
	}
}

// skipTo moves to the first value that is not before a row.
func (r *cursor) skipTo(row int64) (err error) {
	for err == nil && r.Row < row {
		err = r.Next()
	}
	return err
}

func (r *cursor) nextPage() error {
	if err := cmp.Or(context.Cause(r.ctx), r.finishPage()); err != nil {
		return err
	}
	if r.entriesLeft <= 0 {
		if r.Row != r.lastRow {
			return damaged("a column has fewer rows than its group")
		}
		r.Row = noRow
		return nil
	}
	p := page{codec: r.chunk.Codec}
	if err := r.headers.Decode(&p.PageHeader); err != nil {
		return damaged("a page's header: %w", err)
	}
	if p.CompressedPageSize < 0 || p.UncompressedPageSize < 0 || int64(p.CompressedPageSize) > r.chunk.Size {
		return damaged("a page's size is wrong")
	}
	r.sum.Reset()
	if p.stored = io.LimitReader(r.input, int64(p.CompressedPageSize)); p.CRC != 0 {
		p.stored = io.TeeReader(p.stored, r.sum)
	}
	r.current, r.entry, r.entries = p, 0, 0
	if p.Type == format.DictionaryPage {
		return r.readDictionary(p)
	}
	return r.startPage(p)
}

// finishPage reads on to the end of a page, where a compressed stream has its checksum.
func (r *cursor) finishPage() error {
	p := r.current
	if r.current.stored = nil; p.stored == nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, r.content); err != nil {
		return r.explain(err)
	}
	if _, err := io.Copy(io.Discard, p.stored); err != nil {
		return err
	}
	if r.sum.Sum32() != uint32(p.CRC) {
		return damaged("a page does not match its checksum")
	}
	return nil
}

// rowNumber is the row that a message names, counted from 1. Between pages, it is the next one.
func (r *cursor) rowNumber() int64 {
	if r.entry == 0 {
		return r.Row + 2
	}
	return r.Row + 1
}

func (r *cursor) close() (err error) {
	if r.body != nil {
		err = r.body.Close()
	}
	r.body, r.Row = nil, noRow
	return errors.Join(err, r.snappy.close())
}

func (r *cursor) release() {
	r.Value, r.nextValue, r.dictionary, r.definitions, r.repetitions, r.indexes = nil, nil, nil, nil, nil, nil
	r.budget.Release(buffer.Values)
	r.budget.Release(buffer.Dictionary)
	r.dropPage()
}

func (r *cursor) dropPage() {
	r.page, r.snappy.data = nil, nil
	r.content.Reset(nil)
	r.budget.Release(buffer.Page)
}
