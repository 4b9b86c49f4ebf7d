package parquet

import (
	"errors"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// Reader reads some columns of one file after another.
type Reader struct {
	budget *buffer.Budget
	// first reads the first column of every file, and keeps its buffers between them.
	first *Cursor
}

// NewReader returns a Reader that shares its arguments with whatever reads other files.
func NewReader(budget *buffer.Budget, decoder *compressed.Decoder, content *buffer.Reader) *Reader {
	return &Reader{budget, newCursor(budget, decoder, content)}
}

// Read calls visit for each row group that belongs to the bytes from start to end. It passes the
// group's number of rows, and for each field a cursor that is at the field's first value.
func (r *Reader) Read(file *File, fields []string, start, end int64, visit func(rows int64, columns []*Cursor) error) error {
	cursors := []*Cursor{r.first}
	defer r.first.release()
	for range fields[1:] {
		share := r.budget.Share()
		defer share.ReleaseAll()
		cursors = append(cursors, newCursor(share, compressed.NewDecoder(share), buffer.NewReader(share)))
	}
	leading, _ := file.Column(fields[0])
	var firstRow int64
	for _, group := range file.groups {
		if group.Rows == 0 {
			continue
		}
		if len(group.Chunks) != len(file.columns) || len(group.Chunks) == 0 || group.Rows < 0 {
			return damaged("a row group does not fit the schema")
		}
		// A group belongs to the range that holds the middle of its first field's chunk.
		c, err := file.chunk(group, leading)
		if middle := c.start() + c.Size/2; err == nil && start <= middle && middle < end {
			err = readGroup(file, group, firstRow, fields, cursors, visit)
		}
		if firstRow += group.Rows; err != nil {
			return err
		}
	}
	return nil
}

func (f *File) chunk(group rowGroup, column Column) (chunk, error) {
	switch c := group.Chunks[column.index]; {
	case c.OtherFile != "":
		return chunk{}, errors.New("it holds only metadata about other files")
	case c.Chunk.start() < 0 || c.Chunk.Size <= 0 || c.Chunk.Size > f.size-c.Chunk.start():
		return chunk{}, damaged("a column lies outside the file, or is encrypted")
	default:
		return c.Chunk, nil
	}
}

func readGroup(file *File, group rowGroup, firstRow int64, fields []string, cursors []*Cursor, visit func(int64, []*Cursor) error) (err error) {
	defer func() {
		for _, cursor := range cursors {
			err = errors.Join(err, cursor.close())
		}
	}()
	defer recoverDamage(&err)
	for i, field := range fields {
		column, present := file.Column(field)
		c, err := file.chunk(group, column)
		switch cursors[i].Row = NoRow; {
		case !present:
		case err != nil:
			return err
		case column.Holds == "":
			if err := cursors[i].open(file, c, column, firstRow, group.Rows); err != nil {
				return err
			}
		// Writers give any type to a column that is null throughout.
		case column.collection != "" || c.Statistics.Nulls != group.Rows:
			return column.unreadable()
		}
	}
	return visit(group.Rows, cursors)
}
