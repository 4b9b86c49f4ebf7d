package result

import (
	"bytes"
	"fmt"
	"io"
	"strconv"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/result/parquet"
)

// table takes whole lines of TSV, and writes them as the rows of a Parquet file. A Part
// can thus choose, rank and limit the rows of every format in the same way.
type table struct {
	*parquet.Writer
	grouped bool
	// column is the first column of the latest line, and name is the group that it spells.
	column []byte
	name   string
}

func newTable(w io.Writer, layout Layout) (*table, error) {
	writer, err := parquet.NewWriter(w, parquet.Options{Grouped: layout.Grouped, Ranked: layout.Ranked, Codec: layout.Compress})
	return &table{Writer: writer, grouped: layout.Grouped}, err
}

func (t *table) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		if t.grouped {
			var column []byte
			if column, line, _ = bytes.Cut(line, []byte{'\t'}); !bytes.Equal(column, t.column) {
				t.column, t.name = append(t.column[:0], column...), group.FromTSV(string(column))
			}
		}
		tab := bytes.LastIndexByte(line, '\t')
		count, err := strconv.ParseUint(string(line[tab+1:len(line)-1]), 10, 64)
		if err != nil {
			return 0, fmt.Errorf("the line %.80q has no count: %w", line, err)
		}
		if err := t.Add(t.name, line[:tab], count); err != nil {
			return 0, err
		}
	}
	return len(lines), nil
}
