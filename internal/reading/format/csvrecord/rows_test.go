package csvrecord

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// readRows gives the header and each row with a bar between the cells, "malformed" for such a row, and then any other error.
func readRows(dialect Dialect, text io.Reader) (rows []string) {
	budget := buffer.NewBudget(1 << 30)
	input := buffer.NewReader(budget)
	input.Reset(text)
	r, err := newRowReader(input, budget, dialect, []string{"text"})
	if err != nil {
		return []string{err.Error()}
	}
	for cells := r.header.names; !errors.Is(err, io.EOF); cells, err = r.next() {
		switch _, malformed := errors.AsType[malformedError](err); {
		case malformed:
			rows = append(rows, "malformed")
		case err != nil:
			return append(rows, err.Error())
		default:
			rows = append(rows, strings.Join(cells, "|"))
		}
	}
	return rows
}

func TestRowsOfEachDialect(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		dialect Dialect
		file    string
		want    []string
	}{
		"a title and semicolons":    {CSV, "Sales, May\n\nid;text\n1;a, b\n", []string{"id|text", "1|a, b"}},
		"Excel for Mac":             {CSV, "id,text\r1,\"a\rb\"\r2,c", []string{"id|text", "1|a\nb", "2|c"}},
		"one column":                {CSV, "text\na, b; c\n", []string{"text", "a, b; c"}},
		"a repeated header":         {CSV, "id,text\n1,a\n\uFEFFid,text\n,\n2,b\n", []string{"id|text", "1|a", "2|b"}},
		"a quote inside a cell":     {CSV, "id,text\n1,5\" disk\n2,b\n", []string{"id|text", "1|5\" disk", "2|b"}},
		"too many cells":            {CSV, "id,text\n1,a,b\n2,c,,\n", []string{"id|text", "malformed", "2|c||"}},
		"a quote that never closes": {CSV, "id,text\n1,\"a\n2,b\n", []string{"id|text", "malformed", "2|b"}},
		"tabs with quoting":         {TSV, "id\ttext\n1\t\"a\tb\"\n", []string{"id|text", "1|a\tb"}},
		"tabs without quoting":      {TSV, "id\ttext\n1\t\"a\" b\n2\t\"c\n3\td\"\n", []string{"id|text", "1|\"a\" b", "2|\"c", "3|d\""}},
		"tabs that may be either":   {TSV, "id\ttext\n1\t\"a\n2\tb\"\n", []string{"id|text", errAmbiguousQuotes.Error()}},
		"quotes as plain text":      {UnquotedTSV, "id\ttext\n1\t\"a\r\n2\t\"b\"\n", []string{"id|text", "1|\"a", "2|\"b\""}},
	} {
		for _, text := range []io.Reader{strings.NewReader(c.file), iotest.OneByteReader(strings.NewReader(c.file))} {
			if got := readRows(c.dialect, text); !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestWhatEncodingCSVWritesIsReadBack(t *testing.T) {
	t.Parallel()
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "词", " ", ",", ";", `"`, "\n", strings.Repeat("long", 20_000)}), 0, 5)
	rapid.Check(t, func(t *rapid.T) {
		rows, want := [][]string{{"id", "text"}}, []string{"id|text"}
		for i, cell := range rapid.SliceOfN(pieces, 0, 6).Draw(t, "cells") {
			row := []string{strconv.Itoa(i), strings.Join(cell, "")}
			rows, want = append(rows, row), append(want, strings.Join(row, "|"))
		}
		var file bytes.Buffer
		if err := csv.NewWriter(&file).WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		if got := readRows(CSV, &file); !slices.Equal(got, want) {
			t.Fatalf("got %.60q, want %.60q", got, want)
		}
	})
}
