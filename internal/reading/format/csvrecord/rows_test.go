package csvrecord

import (
	"bytes"
	"cmp"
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

// readRows gives each header and each row with a bar between the cells, "malformed" for such a row, and then any other error.
func readRows(dialect Dialect, text io.Reader) (rows []string) {
	input := buffer.NewReader(buffer.NewBudget(1 << 30))
	input.Reset(text)
	r, err := newRowReader(input, dialect)
	for err = cmp.Or(err, errNewHeader); !errors.Is(err, io.EOF); err = r.next() {
		switch _, malformed := errors.AsType[malformedError](err); {
		case malformed:
			rows = append(rows, "malformed")
		case errors.Is(err, errNewHeader):
			rows = append(rows, strings.Join(r.names, "|"))
		case err != nil:
			return append(rows, err.Error())
		default:
			var cells []string
			for column, c := range r.row.cells {
				text := r.value(column)
				if c.escaped {
					text = r.unescape(text)
				}
				cells = append(cells, string(withLineFeeds(text)))
			}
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
		"a title and semicolons":             {CSV, "Sales, May\n\nid;text\n1;a, b\n", []string{"id|text", "1|a, b"}},
		"Excel for Mac":                      {CSV, "id,text\r1,\"a\rb\"\r2,c", []string{"id|text", "1|a\nb", "2|c"}},
		"one column":                         {CSV, "text\na, b; c\n", []string{"text", "a, b; c"}},
		"a repeated header":                  {CSV, "id,text\n1,a\n\uFEFFid,text\n,\n2,b\n", []string{"id|text", "1|a", "2|b"}},
		"a quote inside a cell":              {CSV, "id,text\n1,5\" disk\n2,b\n", []string{"id|text", "1|5\" disk", "2|b"}},
		"too many cells":                     {CSV, "id,text\n1,a,b\n2,c,,\n", []string{"id|text", "malformed", "2|c||"}},
		"a quote that never closes":          {CSV, "id,text\n1,\"a\n2,b\n", []string{"id|text", "malformed", "2|b"}},
		"a name in a row of data":            {CSV, "id,keywords\n1,news\n2,seo;keywords;ads\n3,red;green\n", []string{"id|keywords", "1|news", "2|seo;keywords;ads", "3|red;green"}},
		"commas in every row":                {CSV, "id;text\n1;a,b,c\n2;d,e,f\n", []string{"id|text", "1|a,b,c", "2|d,e,f"}},
		"a title with a comma":               {CSV, "Sales, 2024\nid,lang,text\n1,en,a\n", []string{"id|lang|text", "1|en|a"}},
		"a padded title":                     {CSV, "Exported,2024-01-01,\nid,text,note\n1,a,\n", []string{"id|text|note", "1|a|"}},
		"a column with no name":              {CSV, "id,text,\na,b,c\nd,e,f\n", []string{"id|text|", "a|b|c", "d|e|f"}},
		"sentences in one column":            {CSV, "text\nred, hen\nold, mill\n", []string{"text", "red, hen", "old, mill"}},
		"empty columns beside one":           {CSV, "text,,\na,,\n", []string{"text||", "a||"}},
		"a comma in every value":             {CSV, "id,text\n1,a, b\n2,c, d\n", []string{"id|text", "malformed", "malformed"}},
		"a CR inside a cell":                 {CSV, "id,text,lang\n1,red\rold,en\n2,a,de\rx\n", []string{"id|text|lang", "1|red\nold|en", "2|a|de\nx"}},
		"CRs after LFs":                      {CSV, "id,text\n1,a\n2,b\r3,c\r", []string{"id|text", "1|a", "2|b", "3|c"}},
		"two CRs before each LF":             {CSV, "id,text\r\r\n1,a\r\r\n", []string{"id|text", "1|a"}},
		"a header in another order":          {CSV, "id,text\n1,a\nText,id\nb,2\n", []string{"id|text", "1|a", "Text|id", "b|2"}},
		"a header with more names":           {CSV, "id,text\n1,a\n2,b\nday,text,id\n9,c,3\n", []string{"id|text", "1|a", "2|b", "day|text|id", "9|c|3"}},
		"another separator":                  {CSV, "id,text\n1,a\n2,b\ntext;id\nc;3\n", []string{"id|text", "1|a", "2|b", "text|id", "c|3"}},
		"spaces after commas":                {CSV, "id, lang, text\n1, en, \"a, b\"\n2, de , c\n", []string{"id|lang|text", "1|en|a, b", "2|de|c"}},
		"spaces in one row":                  {CSV, "id,lang,text\n1, en, mill\n2,de, c\n", []string{"id|lang|text", "1|en|mill", "2|de| c"}},
		"bars":                               {CSV, "id|text\n1|a, b\n", []string{"id|text", "1|a, b"}},
		"R's names of rows":                  {CSV, `"lang","text"` + "\n" + `"one","en","a"` + "\n", []string{"|lang|text", "one|en|a"}},
		"those without quotes":               {TSV, "lang\ttext\n1\ten\ta\n2\tde\tb\n", []string{"|lang|text", "1|en|a", "2|de|b"}},
		"Spark's escapes":                    {CSV, "id,text\n" + `1,"a,\\b"` + "\n" + `2,"say \"a, b\""` + "\n" + `3,"\"` + "\n" + `c"`, []string{"id|text", `1|a,\b`, `2|say "a, b"`, "3|\"\nc"}},
		"a backslash before a doubled quote": {CSV, "id,text\n" + `1,"a\""` + "\nb\"\n2,c", []string{"id|text", `1|a\"` + "\nb", "2|c"}},
		"a backslash at the end":             {CSV, "id,text\n" + `1,"C:\"` + "\n" + `2,"a""b\"`, []string{"id|text", `1|C:\`, `2|a"b\`}},
		"a separator after each row":         {CSV, `"text","n"` + "\n" + `"a","b",` + "\n", []string{"text|n", "a|b|"}},
		"a tab after each row":               {TSV, "text\tn\nthe mill\t5\t\n", []string{"text|n", "the mill|5|"}},
		"a last name that is lost":           {TSV, "text\tn\nmill\t1\t0.5\n", []string{"text|n", "malformed"}},
		"one column of R":                    {CSV, `"text"` + "\n" + `"1","mill"` + "\n", []string{"|text", "1|mill"}},
		"tags in one column":                 {CSV, "Tags\nred;green\nold;mill\n", []string{"Tags", "red;green", "old;mill"}},
		"commas in one column":               {CSV, "text\nred,hen\nold,mill\n", []string{"text", "red,hen", "old,mill"}},
		"a note beside one column":           {CSV, "Text,,\na,,\nb,note,\nc,,\n", []string{"Text||", "a||", "b|note|", "c||"}},
		"two columns with no name":           {CSV, "id,text,,\nA1,a,b,c\nA2,d,e,f\n", []string{"id|text||", "A1|a|b|c", "A2|d|e|f"}},
		"short rows with tags":               {CSV, "id,tags,note\nx,a;b\ny,c;d\n", []string{"id|tags|note", "x|a;b", "y|c;d"}},
		"a title over words":                 {CSV, "Reviews\nname,text\nAnn,a\n", []string{"name|text", "Ann|a"}},
		"a title as wide":                    {CSV, "Survey results, March\n\nname,text\nAnn,a\n", []string{"name|text", "Ann|a"}},
		"a preamble":                         {CSV, "Exported by,Ann\nDate,2024-01-01\n\nid,text\n1,a\n", []string{"id|text", "1|a"}},
		"a comment":                          {CSV, "# By us,version,two\nname,text\nAnn,a\n", []string{"name|text", "Ann|a"}},
		"a title over one column":            {CSV, "Report\n\ntext\na\n", []string{"text", "a"}},
		"an empty row among words":           {CSV, "name,text\nAnn,a\n\nBo,b\nCy,c\n", []string{"name|text", "Ann|a", "Bo|b", "Cy|c"}},
		"a comma in a name":                  {CSV, "text;price, EUR\nmill;1,5\n", []string{"text|price, EUR", "mill|1,5"}},
		"two short tables":                   {CSV, "id,text\n1,a\nid;text\n2;b\n", []string{"id|text", "1|a", "id|text", "2|b"}},
		"a header with other names":          {CSV, "id,text\n1,a\ntext,label\nb,1\n", []string{"id|text", "1|a", errAmbiguousHeader.Error()}},
		"a name as a value":                  {CSV, "word,count\na,1\ncount,2\nword,NA\n", []string{"word|count", "a|1", "count|2", "word|NA"}},
		"a LF among CRLFs":                   {CSV, "id,text,n\r\n1,red\nold,en\r\n2,b,de\n3,c,fr\n", []string{"id|text|n", "1|red\nold|en", "2|b|de", "3|c|fr"}},
		"tabs with quoting":                  {TSV, "id\ttext\n1\t\"a\tb\"\n", []string{"id|text", "1|a\tb"}},
		"tabs without quoting":               {TSV, "id\ttext\n1\t\"a\" b\n2\t\"c\n3\td\"\n", []string{"id|text", "1|\"a\" b", "2|\"c", "3|d\""}},
		"tabs that may be either":            {TSV, "id\ttext\n1\t\"a\n2\tb\"\n", []string{"id|text", errAmbiguousQuotes.Error()}},
		"quotes as plain text":               {UnquotedTSV, "id\ttext\n1\t\"a\r\n2\t\"b\"\n", []string{"id|text", "1|\"a", "2|\"b\""}},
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
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "词", " ", ",", ";", `"`, `\`, "\n", strings.Repeat("long", 20_000)}), 0, 5)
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
