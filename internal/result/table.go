package result

import (
	"bytes"
	"io"

	"github.com/wordmill/wordmill/internal/result/parquet"
)

// table takes whole lines of TSV, and writes them as the rows of a Parquet file. A Part
// can thus choose, rank and limit the rows of every format in the same way.
type table struct {
	*parquet.Writer
	parser lineParser
}

func newTable(w io.Writer, layout Layout) (*table, error) {
	writer, err := parquet.NewWriter(w, parquet.Options{Grouped: layout.Grouped, Ranked: layout.Ranked, Codec: layout.Compress})
	return &table{Writer: writer, parser: lineParser{grouped: layout.Grouped}}, err
}

func (t *table) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		var row Row
		err := t.parser.parse(line[:len(line)-1], &row)
		if err != nil {
			return 0, err
		}
		if err := t.Add(row.Group, row.Word, row.Count); err != nil {
			return 0, err
		}
	}
	return len(lines), nil
}
