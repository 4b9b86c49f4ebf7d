package parquet

import (
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// reader is a record.Reader that reads the columns of its fields side by side.
type reader struct {
	src  *record.Source
	file *File
	// cursors has one for each field.
	cursors []*cursor
	// groups are the row groups that have not been reached, and nextRow is the first row of those.
	groups  []rowGroup
	nextRow int64
	// row is the current one, and rowsLeft is how many of its group have not been given.
	row, rowsLeft int64
}

// Open reads the footer of a file.
func Open(src *record.Source) (record.Reader, error) {
	file, err := readFooter(src.Open, src.Size, src.Budget)
	if err != nil {
		return nil, explain(err)
	}
	r := &reader{src: src, file: file, groups: file.groups, row: -1}
	for field, name := range src.Fields {
		// The first column has the buffers that other files use too.
		cursor := newCursor(src.Budget, src.Decoder, src.Text)
		if field > 0 {
			cursor.budget = src.Budget.Share()
			cursor.decoder, cursor.content = compressed.NewDecoder(cursor.budget), buffer.NewReader(cursor.budget)
		}
		cursor.column, cursor.exists = file.Column(name)
		r.cursors = append(r.cursors, cursor)
	}
	return r, nil
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return record.FileErrorf("cannot be read as Parquet: %w", err)
}

// Next passes over the rows that have no value in any counted field, since a cursor never stops at a null.
func (r *reader) Next() error {
	for len(r.cursors) > 0 {
		next := noRow
		for _, cursor := range r.cursors[:r.src.Counted] {
			if err := cursor.skipTo(r.row + 1); err != nil {
				return explain(err)
			}
			next = min(next, cursor.Row)
		}
		if next != noRow {
			r.row, r.rowsLeft = next, r.rowsLeft-1
			for _, cursor := range r.cursors[r.src.Counted:] {
				if err := cursor.skipTo(next); err != nil {
					return explain(err)
				}
			}
			return nil
		}
		r.src.Counters.SkippedRecords += r.rowsLeft
		if r.rowsLeft = 0; len(r.groups) == 0 {
			break
		}
		if err := r.openGroup(); err != nil {
			return explain(err)
		}
	}
	return io.EOF
}

// openGroup takes the next row group. It opens it if the piece holds the middle of the first field's chunk.
func (r *reader) openGroup() error {
	group, firstRow := r.groups[0], r.nextRow
	if r.groups, r.nextRow = r.groups[1:], firstRow+group.Rows; group.Rows == 0 {
		return nil
	}
	if len(group.Chunks) != len(r.file.columns) || len(group.Chunks) == 0 || group.Rows < 0 {
		return damaged("a row group does not fit the schema")
	}
	leading, err := r.file.chunk(group, r.cursors[0].column)
	if middle := leading.start() + leading.Size/2; err != nil || middle < r.src.Start || middle >= r.src.End {
		return err
	}
	for _, cursor := range r.cursors {
		if err := cursor.close(); err != nil {
			return err
		}
		switch c, err := r.file.chunk(group, cursor.column); {
		case !cursor.exists:
		case err != nil:
			return err
		case cursor.column.Holds == "":
			if err := cursor.open(r.file, c, firstRow, group.Rows); err != nil {
				return err
			}
		// Writers give any type to a column that is null throughout.
		case cursor.column.maxRepetition > 0 || c.Statistics.Nulls != group.Rows:
			return cursor.column.unreadable()
		}
	}
	r.rowsLeft = group.Rows
	return nil
}

func (r *reader) Has(field int) record.Presence {
	switch cursor := r.cursors[field]; {
	case !cursor.exists:
		return record.Absent
	case cursor.Row == r.row:
		return record.Filled
	}
	return record.Null
}

func (r *reader) Read(field int, take func(*record.Value) error) error {
	for cursor := r.cursors[field]; cursor.Row == r.row; {
		text, err := cursor.Value, error(nil)
		if cursor.column.number == nil {
			text, err = r.src.Valid(text, r.row)
		}
		if err != nil {
			return inRow(r.row, err)
		}
		if err := take(r.src.Value(text, r.row)); err != nil {
			return err
		}
		if err := cursor.Next(); err != nil {
			return explain(err)
		}
	}
	return nil
}

// inRow makes the error of a value's byte name the row.
func inRow(row int64, err error) error {
	if invalid, ok := errors.AsType[charset.InvalidError](err); ok {
		invalid.Offset = row
		return invalid
	}
	return err
}

func (r *reader) ListFields(see func(name string)) {
	for _, column := range r.file.columns {
		if column.Holds == "" {
			see(column.Name)
		}
	}
}

func (r *reader) Close() (err error) {
	for field, cursor := range r.cursors {
		err = errors.Join(err, cursor.close())
		if cursor.release(); field > 0 {
			cursor.budget.ReleaseAll()
		}
	}
	return err
}
