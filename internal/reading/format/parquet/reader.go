package parquet

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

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
	// row is the current one. rowsLeft is how many of the piece's rows in its group have not been given, and endRow is where those end.
	row, rowsLeft, endRow int64
	// givesEveryRow says that a counted field comes from the file's folders, so that no row is without a value.
	givesEveryRow bool
	// leastSlice is the least size of a slice of a row group, in stored bytes.
	leastSlice int64
}

// Open reads the footer of a file.
func Open(src *record.Source) (record.Reader, error) {
	file, err := readFooter(src.Open, src.Piece, src.Budget)
	if err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is not the end.
		return nil, err
	} else if err != nil {
		return nil, explain(err)
	}
	var names []string
	for _, column := range file.columns {
		names = append(names, column.Name)
	}
	r := &reader{src: src, file: file, groups: file.groups, row: -1, leastSlice: 4 << 20}
	for field := range src.Fields {
		// The first column has the buffers that other files use too.
		cursor := newCursor(src.Context, src.Budget, src.Decoder, src.Text)
		if field > 0 {
			cursor.budget = src.Budget.Share()
			cursor.decoder, cursor.content = compressed.NewDecoder(src.Context, cursor.budget), buffer.NewReader(cursor.budget)
		}
		at, err := src.FindColumn(field, names)
		if err != nil {
			return nil, err
		}
		if cursor.exists = at >= 0; cursor.exists {
			cursor.column = file.columns[at]
		}
		r.cursors = append(r.cursors, cursor)
		r.givesEveryRow = r.givesEveryRow || field < src.Counted && !cursor.exists && src.InPartition(field)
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
		if r.givesEveryRow && r.rowsLeft > 0 {
			next = r.endRow - r.rowsLeft
		}
		if next != noRow {
			r.row, r.rowsLeft = next, r.rowsLeft-1
		}
		// After the last row this reads the other columns to their ends, where any damage in their pages shows.
		for _, cursor := range r.cursors[r.src.Counted:] {
			if err := cursor.skipTo(next); err != nil {
				return explain(err)
			}
		}
		if next != noRow {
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

// openGroup takes the next row group, and opens it if the piece has some of its rows.
func (r *reader) openGroup() error {
	group, firstRow := r.groups[0], r.nextRow
	if r.groups, r.nextRow = r.groups[1:], firstRow+group.Rows; group.Rows == 0 {
		return nil
	}
	if len(group.Chunks) != len(r.file.columns) || len(group.Chunks) == 0 || group.Rows < 0 {
		return damaged("a row group does not fit the schema")
	}
	leading, err := r.file.chunk(group, r.cursors[0].column)
	if err != nil {
		return err
	}
	all, own := record.Range{From: firstRow, To: r.nextRow}, r.ownRows(leading, firstRow, group.Rows)
	if own.From >= own.To {
		return nil
	}
	if !r.mayMatch(group) {
		r.src.Counters.LeftOut += own.To - own.From
		return nil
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
			if err := cursor.open(r.file, c, all, own); err != nil {
				return err
			}
		// Writers give any type to a column that is null throughout.
		case cursor.column.maxRepetition > 0 || c.Statistics.Nulls.V != group.Rows:
			return cursor.column.unreadable()
		}
	}
	r.rowsLeft, r.endRow = own.To-own.From, own.To
	return nil
}

// A large row group is divided into equal slices of its rows, so that tasks can share a file that has only one.
// There are few, because a task must fetch all the pages before its slice.
const mostSlices = 4

// ownRows returns the rows of a group that are the piece's. A slice belongs to the piece that holds its middle, measured along the first field's chunk.
func (r *reader) ownRows(leading chunk, firstRow, rows int64) record.Range {
	own, slices := record.Range{From: firstRow, To: firstRow}, min(max(leading.Size/r.leastSlice, 1), mostSlices)
	for slice := range slices {
		middle, end := leading.start()+leading.Size*(2*slice+1)/(2*slices), firstRow+rows-rows/slices*(slices-1-slice)
		if middle < r.file.from {
			own.From = end
		}
		if middle < r.file.to {
			own.To = end
		}
	}
	return own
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
	cursor := r.cursors[field]
	for values := 0; cursor.Row == r.row; values++ {
		if values == 1 && field >= r.src.Counted && r.countsIn(cursor.column.list) {
			return r.src.ListWithinRecordError(field, cursor.column.list, r.row)
		}
		text, err := cursor.Value, error(nil)
		if cursor.column.scalar == nil {
			text, err = r.src.Valid(text, r.row)
		}
		if err != nil {
			return inRow(r.row, err)
		}
		if cursor.column.holdsJSON {
			err = r.takeJSON(text, take)
		} else {
			err = take(r.src.Value(text, r.row))
		}
		if err != nil {
			return err
		}
		if err := cursor.Next(); err != nil {
			return explain(err)
		}
	}
	return nil
}

// takeJSON gives the text of a string, or those of a list of strings. Any other JSON stays as it is written.
func (r *reader) takeJSON(written []byte, take func(*record.Value) error) error {
	var texts []*string
	if len(written) > buffer.Large || json.Unmarshal(written, &texts) != nil && json.Unmarshal(slices.Concat([]byte("["), written, []byte("]")), &texts) != nil {
		return take(r.src.Value(written, r.row))
	}
	for _, text := range texts {
		if text == nil {
			continue
		}
		if err := take(r.src.Value([]byte(*text), r.row)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) countsIn(list string) bool {
	return slices.ContainsFunc(r.cursors[:r.src.Counted], func(c *cursor) bool { return c.column.list == list })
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
