package input

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/where"
	"github.com/wordmill/wordmill/internal/testenv"
)

// fixture reads a file that testdata/write_parquet.py wrote.
func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".parquet")
	must(t, err)
	return string(data)
}

func column(t testing.TB, name, field string) trial {
	t.Helper()
	return trial{files: testenv.Files{name + ".parquet": fixture(t, name)}, reading: job.Reading{Field: field}}
}

// rowText is all the text of the fixtures' 300 rows, of which 43 are null.
func rowText() string {
	var text strings.Builder
	for row := range 300 {
		if row%7 != 3 && row%50 != 0 {
			fmt.Fprintf(&text, "all w%d 词%d end\n", row%11, row)
		}
	}
	return text.String()
}

var arrowColumns = []string{"none", "snappy", "gzip", "zstd", "brotli", "lz4", "delta_length", "delta", "dictionary"}

func TestEveryWriterCodecAndEncoding(t *testing.T) {
	t.Parallel()
	for name, fields := range map[string][]string{
		"arrow-v1": arrowColumns, "arrow-v2": arrowColumns, "polars": {"text"}, "duckdb-v1": {"text"}, "duckdb-v2": {"text"},
	} {
		for _, field := range fields {
			t.Run(name+"/"+field, func(t *testing.T) {
				tr := column(t, name, field)
				for _, tr.splitSize = range []int64{0, 3001} {
					tr.run(t).wantWords(t, rowText()).wantRecords(t, 257, 43, 0)
				}
			})
		}
	}
}

func TestOnlyTheColumnIsFetched(t *testing.T) {
	t.Parallel()
	tr := column(t, "long-pages", "lz4")
	o := tr.run(t)
	if size := len(tr.files["long-pages.parquet"]); o.err != nil || o.fetched > int64(size)/2 {
		t.Errorf("%d of %d bytes were fetched, with error %v", o.fetched, size, o.err)
	}
}

func TestParquetFields(t *testing.T) {
	t.Parallel()
	column(t, "shapes", "meta.title").run(t).wantWords(t, "p q").wantRecords(t, 1, 2, 0)
	column(t, "shapes", "required").run(t).wantWords(t, "r r s").wantRecords(t, 3, 0, 0)
	column(t, "no-rows", "required").run(t).wantWords(t, "").wantRecords(t, 0, 0, 0)
	column(t, "shapes", "nothing").run(t).wantWords(t, "").wantRecords(t, 0, 3, 0)
	column(t, "shapes", "meta.year").run(t).wantWords(t, "1 2").wantRecords(t, 2, 1, 0)
	column(t, "shapes", "tags").run(t).wantWords(t, "a").wantRecords(t, 1, 2, 0)
	wantError(t, column(t, "shapes", "bytes").run(t).err, "shapes.parquet", "0xE9 at row 2")

	tr := column(t, "shapes", "bytes")
	tr.reading.OnInvalid = job.ReplaceInvalid
	tr.run(t).wantWords(t, "fine caf\uFFFD fine")

	tr = column(t, "shapes", "text")
	tr.splitSize = 100
	wantError(t, tr.run(t).err, "shapes.parquet has no record with the field", `"bytes", "id", "meta.title", "meta.year", "nothing", "required", "tags"`)
	tr.reading.AllowMissingField = true
	tr.files["polars.parquet"], tr.files["more.jsonl"] = fixture(t, "polars"), `{"text":"more"}`
	tr.run(t).wantWords(t, rowText()+"more").wantRecords(t, 258, 46, 0)
}

func TestParquetListsAndNumbers(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"nested-v1", "nested-v2"} {
		var documents []string
		want := map[string]string{}
		for row := range 300 {
			var small, texts string
			for item := range row % 5 {
				if item != 1 {
					texts += fmt.Sprintf("m%d.%d\n|", row, item)
				}
			}
			if row%7 != 3 {
				small = fmt.Sprint(row - 150)
				texts += fmt.Sprintf("%.1f\n|", float64(row)/2)
			}
			if texts != "" {
				documents = append(documents, fmt.Sprintf("%s.parquet[%s]%s", name, small, texts))
			}
			for field, text := range map[string]any{
				"small": small, "large": math.MaxUint64 - uint64(row), "even": row%2 == 0, "day": "2024-02-29", "labels.value": "en", "matrix": fmt.Sprint("a b r", row),
			} {
				want[field] += fmt.Sprintln(text)
			}
		}
		for field, text := range want {
			column(t, name, field).run(t).wantWords(t, text)
		}
		tr := column(t, name, "messages.content")
		tr.run(t).wantRecords(t, 240, 60, 0)
		tr.reading.MoreFields, tr.reading.By = []string{"absent", "real"}, "small"
		for _, tr.splitSize = range []int64{0, 999} {
			if got := tr.documents(t, ""); !slices.Equal(got, documents) {
				t.Errorf("got %.300q, want %.300q", got, documents)
			}
		}
		o := tr.run(t)
		wantError(t, o.counters.CheckField(tr.reading), `"absent"`, `"labels.value", "large", "matrix", "messages.content", "real", "small"`)
	}
}

func TestEveryParquetTypeHasAText(t *testing.T) {
	t.Parallel()
	for field, want := range map[string]string{
		"types ts": "2024-02-29T12:00:01.5 1969-12-31T23:59:59", "int96 ts": "2024-02-29T12:00:01.5 1969-12-31T23:59:59",
		"types utc": "1970-01-01T00:00:00Z 1970-01-01T00:00:00.001Z", "types ns": "1970-01-01T00:00:00.000000001", "types t": "01:02:03 23:00:00.000005",
		"types price": "-0.05 12.50", "int96 price": "-0.05 12.50", "types big": "-12345678901234567890.123 1.000",
		"types id":   "01234567-89ab-cdef-0123-456789abcdef 02468acf-1357-9bde-0246-8acf13579bde",
		"types laps": "1s 2s 3s", "types took": "1500ms -2ms", "types N": "7 8",
		"json turns": `hi old mill {"a":1}`,
		"deltas n":   "2000000000 -2000000000 2000000000 5 7",
	} {
		name, field, _ := strings.Cut(field, " ")
		column(t, name, field).run(t).wantWords(t, want)
	}
	want := testenv.Tally{"w0": 1}
	for i := range 200 {
		want[fmt.Sprint("w", i)]++
	}
	column(t, "categories", "c").run(t).want(t, want)

	tr := column(t, "types", "text")
	tr.reading.By = "laps"
	tr.wantInGroups(t, 2, "types.parquet[1s]a\n|", "types.parquet[2s]a\n|", "types.parquet[3s]b\n|")
}

func TestParquetWithNoSuffix(t *testing.T) {
	t.Parallel()
	tr := trial{files: testenv.Files{"000000_0": fixture(t, "polars")}, reading: job.Reading{Field: "text"}}
	for _, tr.splitSize = range []int64{0, 100} {
		tr.run(t).wantWords(t, rowText()).wantRecords(t, 257, 43, 0)
	}
	tr.reading.Field = ""
	wantError(t, tr.run(t).err, "000000_0 is a Parquet file", "--field")
}

func TestAPageLargerThanTheBudget(t *testing.T) {
	t.Parallel()
	want := testenv.Tally{"all": 3000 * 50}
	for row := range 3000 {
		want[fmt.Sprint("w", row%11)] += 50
	}
	tr := column(t, "long-pages", "snappy")
	tr.allowance = 512 << 10
	tr.run(t).want(t, want)
	tr.reading.Field = "lz4"
	wantError(t, tr.run(t).err, "long-pages.parquet", "its page is", "--memory")
	tr.allowance = 2 << 20
	tr.run(t).want(t, want)
}

func TestDamagedParquet(t *testing.T) {
	t.Parallel()
	whole := fixture(t, "arrow-v1")
	for _, content := range []string{"P", "not Parquet at all", whole[:len(whole)-1], whole[:len(whole)/2], whole[1000:], gzipped(t, whole)} {
		tr := trial{files: testenv.Files{"a.parquet": content}, reading: job.Reading{Field: "none"}}
		wantError(t, tr.run(t).err, "a.parquet cannot be read as Parquet")
	}
	tr := trial{files: testenv.Files{"a.parquet": strings.Replace(whole, "w4 词15\n", "w4 词16\n", 1)}, reading: job.Reading{Field: "none"}}
	wantError(t, tr.run(t).err, "checksum")
}

// FuzzParquet holds the reader to an answer, and no panic, whatever is done to a file.
func FuzzParquet(f *testing.F) {
	for i := range arrowColumns {
		f.Add(uint8(i), uint16(5000*i), []byte{0xFF, 0xFF, 0x7F})
	}
	f.Add(uint8(150), uint16(100), []byte{0xFF})
	files := []string{fixture(f, "arrow-v1"), fixture(f, "arrow-v2"), fixture(f, "nested-v1"), fixture(f, "nested-v2")}
	f.Fuzz(func(t *testing.T, choice uint8, at uint16, patch []byte) {
		data := []byte(files[choice/64])
		copy(data[int(at)%len(data):], patch)
		reading := job.Reading{Field: arrowColumns[int(choice)%len(arrowColumns)]}
		if choice >= 128 {
			reading = job.Reading{Field: "messages.content", MoreFields: []string{"matrix", "even", "large", "real"}, By: "small"}
		}
		o := trial{files: testenv.Files{"a.parquet": string(data)}, reading: reading, allowance: 32 << 20}.run(t)
		if o.err != nil {
			wantError(t, o.err, "a.parquet")
		}
	})
}

func TestDamageInTheGroupsIsFoundBehindTheLastText(t *testing.T) {
	t.Parallel()
	damaged := strings.Replace(fixture(t, "last-null"), "first", "worst", 1)
	tr := trial{files: testenv.Files{"a.parquet": damaged}, reading: job.Reading{Field: "text", By: "group"}}
	wantError(t, tr.run(t).err, "checksum")
}

func TestRowGroupsThatCannotMatchAreNotFetched(t *testing.T) {
	t.Parallel()
	const groupBytes = 6000
	fetched := func(conditions ...job.Condition) (int64, job.ReadCounters) {
		tr := trial{files: testenv.Files{"a.parquet": fixture(t, "sorted")}, reading: job.Reading{Field: "text", Where: conditions}}
		o := tr.run(t)
		if err := cmp.Or(o.err, o.counters.CheckField(tr.reading)); o.counters.Records == 0 {
			wantError(t, err, "leaves out all")
		} else if err != nil {
			t.Fatal(err)
		}
		return o.fetched, o.counters
	}
	all, _ := fetched()
	for text, want := range map[string]struct{ records, groupsLeftOut int64 }{
		"lang=de": {15, 2}, "lang=fr": {0, 4}, "lang!=en": {16, 1}, "n>=29": {11, 2}, "n<10": {10, 3}, "n=12.0": {1, 3}, "score>7.4": {10, 3}, "score!=0.5": {31, 0},
	} {
		condition, _ := where.Parse(text)
		got, counters := fetched(condition)
		if saved := (all - got + groupBytes/2) / groupBytes; saved != want.groupsLeftOut || counters.Records != want.records || counters.LeftOut != 40-want.records {
			t.Errorf("%s saves %d row groups and gives %+v, want %+v", text, saved, counters, want)
		}
	}
}
