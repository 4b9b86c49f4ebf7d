package input

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/testenv"
)

func reviews(name, content string) trial {
	return trial{files: testenv.Files{name: content}, reading: job.Reading{Field: "review"}}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const plain = "id,review,stars\n1,\"good, \"\"very\"\"\ngood\",5\n2,,1\n3,词,2\n"
	separatedBy := func(s string) string { return strings.NewReplacer(", ", ", ", ",", s).Replace(plain) }
	for _, content := range []string{
		plain, "\uFEFF" + plain, strings.TrimSuffix(plain, "\n"), strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
		separatedBy(";"), "sep=;\n" + separatedBy(";"), encoded(t, "utf-16le", "\uFEFF"+separatedBy("\t")),
		"Reviews, exported in May,,\n,,\n\n" + plain + ",,\n\n", "review\n" + plain, plain + "\uFEFFid,review,stars\n",
		strings.Replace(plain, "id,review,", `id, "review",`, 1), strings.NewReplacer(",5", ",5,,", ",2", "").Replace(plain),
		strings.Replace(plain, ",5", `,5"`, 1), "Review, May\n" + strings.Replace(plain, "review", "REVIEW", 1),
	} {
		for _, name := range []string{"a.csv", "a.TSV"} {
			tr := reviews(name, content)
			for _, tr.readSize = range []int{0, 1} {
				tr.wantDocuments(t, name+"[]good, \"very\"\ngood\n|", name+"[]词\n|")
				tr.run(t).wantRecords(t, 2, 1, 0)
			}
		}
	}
	reviews("a.csv", "review\nred, fox\n\"red; hen\"\n\"Red\" it is\n").run(t).wantWords(t, `red, fox red; hen "Red" it is`)
	reviews("a.tsv", "review\tid\n\"Red\" it is\t1\na 5\" disk\t2\n\"open\t3\nend\t4").run(t).wantWords(t, `"Red" it is a 5" disk "open end`)
	reviews("a.csv", "Review,review\nno,yes").run(t).wantWords(t, "yes")
	reviews("a.csv", "\n,,\n").run(t).wantWords(t, "")
	trial{files: testenv.Files{"a.csv": plain}}.run(t).wantWords(t, plain)

	tr := reviews("a.csv", plain)
	tr.reading.MoreFields, tr.reading.By = []string{"id"}, "stars"
	tr.wantDocuments(t, "a.csv[5]good, \"very\"\ngood\n|1\n|", "a.csv[1]2\n|", "a.csv[2]词\n|3\n|")
}

func TestThePiecesOfATableHoldEachRowOnce(t *testing.T) {
	t.Parallel()
	// The header changes, a cell looks like a row, and Spark's escapes show only in the middle.
	const table = "Title\n\nid,review\n1,\"a\n9,b\"\n2,\nreview,id\n词 c,3\r\n\"d \\\"e,\\\"\",4\n\"\\\\\",5\nf,6"
	for _, content := range []string{table, encoded(t, "utf-16le", "\uFEFF"+table), "\uFEFF" + table} {
		tr := reviews("a.csv", content)
		for tr.splitSize = range int64(len(content)) {
			tr.run(t).wantWords(t, `a 9,b 词 c d "e," \ f`).wantRecords(t, 5, 1, 0)
		}
	}
	tr := reviews("a.csv", "id,review\n1,a\n2,b,c\n3,d\n4,e\n5,f,g\n")
	tr.splitSize = 24
	wantError(t, tr.runSplits(t, tr.splits(t)[1:]).err, "offset 14:")
	tr.files["a.csv"], tr.splitSize = "id,text\n1,a\n2,b\n", 4
	wantError(t, tr.run(t).err, `"review"`, `"id", "text"`)
}

func TestAmbiguousTablesAreRefused(t *testing.T) {
	t.Parallel()
	for row, says := range map[string]string{"2,red, fox": "3 cells", `2,"red" fox`: "quote", `2,"red fox`: "quote", `2","red`: "quote"} {
		tr := reviews("a.csv", "id,review\n1,a\n\n"+row+"\n3,b\n")
		for tr.splitSize = range int64(17) {
			tr.reading.SkipBadRecords = false
			wantError(t, tr.run(t).err, "a.csv", "offset 15:", says, "--skip-bad-records")
			tr.reading.SkipBadRecords = true
			tr.run(t).wantWords(t, "a b").wantRecords(t, 2, 0, 1)
		}
	}
	wantError(t, reviews("a.csv", "review,review\na,b").run(t).err, "a.csv has two columns")
	wantError(t, reviews("a.csv", "Title\nid;text\n1;a, b, c").run(t).err, "a.csv starts with what looks like a title", `has no column "review"`, `"id", "text"`)
	wantError(t, reviews("a.csv", "id,review\n1,caf\xe9").run(t).err, "0xE9 at offset 15", "--encoding")
	reviews("a.csv", "id,review\n\xe9,a").run(t).wantWords(t, "a")
}

func TestQuotesNeverJoinTheRowsOfATSVSilently(t *testing.T) {
	t.Parallel()
	const header, rows = "id\treview\n", "1\t\"open\n2\tred\n3\t5\"\n"
	for _, content := range []string{header + rows, "id\treview\tsize\n1\t\"open\t5\"\n", "review\tsize\n\"open\t1\nred\t5\"\n"} {
		tr := reviews("a.tsv", content)
		tr.reading.SkipBadRecords = true
		wantError(t, tr.run(t).err, "a.tsv has an ambiguous row", "--input-format unquoted-tsv", "--input-format csv")
	}
	tr := reviews("a.tsv", header+rows+"4\t\"hen\"\r\n")
	tr.reading.InputFormat = "unquoted-tsv"
	tr.run(t).wantWords(t, `"open red 5" "hen"`).wantRecords(t, 4, 0, 0)
	tr.reading.InputFormat = "csv"
	tr.run(t).wantWords(t, "open 2 red 3 5 hen").wantRecords(t, 2, 0, 0)

	// What comes before the row may show how the file was written.
	reviews("a.tsv", header+"0\ta\"b\n"+rows).run(t).wantWords(t, `a"b "open red 5"`)
	reviews("a.tsv", header+"0\t\"a\" b\n"+rows).run(t).wantWords(t, `"a" b "open red 5"`)
	reviews("a.tsv", header+"0\t\"a\nb\"\n"+rows).run(t).wantWords(t, "a b open 2 red 3 5")
	reviews("a.tsv", "\"id\"\t\"review\"\n"+rows).run(t).wantWords(t, "open 2 red 3 5")
}

func TestLongTablesAndRows(t *testing.T) {
	t.Parallel()
	const rows = 100_000
	tr := reviews("a.csv", "id,review\r\n"+strings.Repeat("1,\"red\r\nfox\"\r\n", rows))
	tr.allowance = 2 << 20
	tr.run(t).want(t, testenv.Tally{"red": rows, "fox": rows})
	tr.files["a.csv"] = "id,review\n1,\"" + strings.Repeat("red\n", 3*rows) + "\"\n"
	err := tr.run(t).err
	wantError(t, err, "a.csv", "offset 10:", "--memory")
	short, _ := errors.AsType[buffer.ShortError](err)
	tr.allowance = short.Need
	tr.run(t).want(t, testenv.Tally{"red": 3 * rows})

	tr = reviews("a.tsv", "id\treview\n1\t\"open\n"+strings.Repeat("2\tred\n", 3*rows))
	tr.allowance = 2 << 20
	wantError(t, tr.run(t).err, "a.tsv", "--memory", "--input-format unquoted-tsv")
}

// FuzzTables holds that what encoding/csv writes is read back, and that any bytes give one answer however they arrive.
func FuzzTables(f *testing.F) {
	f.Add("a,b", "\"c\"\n;d", uint8(0))
	f.Add("\"open\r", "\t", uint8(2))
	f.Fuzz(func(t *testing.T, first, second string, choice uint8) {
		var table strings.Builder
		w := csv.NewWriter(&table)
		w.Comma = rune(",;\t"[choice%3])
		must(t, w.WriteAll([][]string{{"id", "review"}, {"1", first}, {"2", second}}))
		if text := first + "\n" + second; utf8.ValidString(text) && !strings.Contains(text, "review") && !strings.Contains(text, "\x00") {
			reviews("a.csv", table.String()).run(t).wantWords(t, text)
		}

		tr := reviews("a.csv", "id"+string(w.Comma)+"review\n"+strings.Repeat("\n", 128<<10-12)+first+second)
		tr.reading.SkipBadRecords, tr.reading.OnInvalid, tr.reading.Encoding = true, job.ReplaceInvalid, "utf-8"
		want := tr.documents(t, job.Document)
		if tr.readSize = 1; !slices.Equal(tr.documents(t, job.Document), want) {
			t.Fatalf("short reads do not give %q", want)
		}
	})
}
