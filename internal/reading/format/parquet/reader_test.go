package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// readRows returns the values of each row of a piece that has any, and the number of all its rows.
func readRows(t *testing.T, file []byte, fields []string, start, end int) (rows []string, all int64) {
	src := record.NewSource(t.Context(), job.Reading{}, buffer.NewBudget(1<<30))
	src.Piece = job.Piece{File: job.File{Location: "file", Size: int64(len(file))}, Start: int64(start), End: int64(end)}
	src.Fields, src.Counted = fields, len(fields)
	src.Open = func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(file[offset:][:length])), nil
	}
	r, err := Open(src)
	if r, opened := r.(*reader); opened {
		r.leastSlice = 1
	}
	for err == nil {
		var row string
		err = r.Next()
		for field := 0; field < len(fields) && err == nil; field++ {
			err = r.Read(field, func(value *record.Value) error {
				row += fmt.Sprintf("%d:%s|", field, value.Text)
				return nil
			})
		}
		if err == nil {
			rows = append(rows, row)
		}
	}
	if !errors.Is(err, io.EOF) || r != nil && r.Close() != nil {
		t.Fatal(err)
	}
	return rows, int64(len(rows)) + src.Counters.SkippedRecords
}

func TestTheSlicesOfARowGroupHoldEachRowOnce(t *testing.T) {
	for name, fields := range map[string][]string{
		"arrow-v1": {"snappy", "dictionary"}, "arrow-v2": {"delta", "zstd"}, "duckdb-v1": {"text"},
		"nested-v1": {"messages.content", "small"}, "nested-v2": {"small", "matrix"},
	} {
		file, err := os.ReadFile("../../input/testdata/" + name + ".parquet")
		if err != nil {
			t.Fatal(err)
		}
		want, _ := readRows(t, file, fields, 0, len(file))
		for _, size := range []int{50, 333, 2000} {
			var got []string
			var all int64
			for start := 0; start < len(file); start += size {
				rows, count := readRows(t, file, fields, start, min(start+size, len(file)))
				got, all = append(got, rows...), all+count
				if name == "duckdb-v1" && size == 50 && count > 150 {
					t.Errorf("one piece has %d rows of the only group", count)
				}
			}
			if !slices.Equal(got, want) || all != 300 {
				t.Errorf("%s in pieces of %d bytes has %d rows: %.200q, want 300: %.200q", name, size, all, got, want)
			}
		}
	}
}
