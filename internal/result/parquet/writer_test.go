package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	reading "github.com/wordmill/wordmill/internal/reading/format/parquet"
	"github.com/wordmill/wordmill/internal/reading/record"
)

type row struct {
	Group string
	Word  string
	Count uint64
}

var codecs = []job.PartCodec{job.PlainParts, job.SnappyParts, job.GzipParts, job.ZstdParts}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheRowsComeBackWithTrueBounds(t *testing.T) {
	t.Parallel()
	rows := []row{{"", "", 0}, {"a\tb\n", "null", math.MaxUint64}, {"g", strings.Repeat("词", groupText/2), 1}}
	for i := range groupRows + 10 {
		rows = append(rows, row{"g", fmt.Sprint(i), uint64(i)})
	}
	for _, codec := range codecs {
		var data bytes.Buffer
		w, err := NewWriter(&data, Options{Grouped: true, Codec: codec})
		must(t, err)
		for _, r := range rows {
			must(t, w.Add(r.Group, []byte(r.Word), r.Count))
		}
		must(t, w.Close())
		file := data.Bytes()
		if got := readBack(t, file); !slices.Equal(got, rows) {
			t.Fatalf("with %q, %d of %d rows came back, or other ones", codec, len(got), len(rows))
		}

		var footer format.FileMetaData
		end := len(file) - 8
		must(t, thrift.Unmarshal(new(thrift.CompactProtocol), file[end-int(binary.LittleEndian.Uint32(file[end:])):end], &footer))
		var bounds []string
		for _, group := range footer.RowGroups {
			words, counts := group.Columns[1].MetaData.Statistics, group.Columns[2].MetaData.Statistics
			bounds = append(bounds, fmt.Sprintf("%.6s-%.6s %x-%x", words.MinValue, words.MaxValue, counts.MinValue[:2], counts.MaxValue[:2]))
		}
		if want := []string{"-null 0000-ffff", "词词词词词词-词词词词词词 0100-0100", "0-99999 0000-ffff", "131072-131081 0000-0900"}; !slices.Equal(bounds, want) {
			t.Errorf("the bounds are %q, want %q", bounds, want)
		}
	}
}

func TestShortBoundsStillHoldALongWord(t *testing.T) {
	t.Parallel()
	for _, letter := range []string{"a", "\x7f", "词", "\uD7FF", "😀", "\U0010FFFF"} {
		for _, start := range []string{"x", "xy", "xyz"} {
			word := []byte(start + strings.Repeat(letter, longestBound))
			b := textBounds(word, word)
			if bytes.Compare(b.MinValue, word) > 0 || bytes.Compare(b.MaxValue, word) < 0 ||
				!utf8.Valid(b.MinValue) || !utf8.Valid(b.MaxValue) || len(b.MaxValue) > longestBound+1 {
				t.Errorf("%q has the bounds %q and %q", word, b.MinValue, b.MaxValue)
			}
		}
	}
	last := bytes.Repeat([]byte("\U0010FFFF"), longestBound)
	if b := textBounds(last, last); b.MaxValue != nil {
		t.Errorf("no short string follows this word, but its bound is %q", b.MaxValue)
	}
}

func TestAWriterKeepsToItsMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	text := bytes.Repeat([]byte("mill"), 1<<20)
	for _, codec := range codecs {
		before := heap()
		w, err := NewWriter(io.Discard, Options{Grouped: true, Codec: codec})
		must(t, err)
		for _, shape := range []struct{ rows, group, word int }{{groupRows + 1, 0, 1}, {100, 60_000, 1}, {20, 1, 1 << 20}, {5, 1, len(text)}} {
			for range shape.rows {
				must(t, w.Add(string(text[:shape.group]), text[:shape.word], 1))
			}
		}
		if held := heap() - before; held > Memory {
			t.Errorf("with %q, the writer holds %d bytes", codec, held)
		}
		must(t, w.Close())
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	t.Parallel()
	reader, closed := io.Pipe()
	must(t, reader.Close())
	w, err := NewWriter(closed, Options{})
	must(t, err)
	for _, err := range []error{w.Add("", nil, 1), w.Close()} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func readBack(t *testing.T, file []byte) (rows []row) {
	src := record.NewSource(context.Background(), job.Reading{}, buffer.NewBudget(1<<30))
	src.Fields, src.Counted, src.Size, src.End = []string{"group", "word", "count"}, 3, int64(len(file)), int64(len(file))
	src.Open = func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(file[offset:][:length])), nil
	}
	table, err := reading.Open(src)
	must(t, err)
	defer table.Close()
	for err := table.Next(); !errors.Is(err, io.EOF); err = table.Next() {
		must(t, err)
		var cells [3]string
		for field := range cells {
			must(t, table.Read(field, func(value *record.Value) error {
				cells[field] = string(value.Text)
				return nil
			}))
		}
		count, err := strconv.ParseUint(cells[2], 10, 64)
		must(t, err)
		rows = append(rows, row{cells[0], cells[1], count})
	}
	return rows
}
