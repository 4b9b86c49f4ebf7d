package input

import (
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestJSONInEveryShape(t *testing.T) {
	t.Parallel()
	const fox, hen = `{"text":"red fox"}`, `{"score":NaN,"low":-Infinity,"text":"red hen"}`
	long := `{"pad":"` + strings.Repeat("x", 2*format.HeadSize) + `"}`
	for _, content := range []string{
		"[" + fox + "," + hen + "]", "[\r\n  " + fox + ",\r\n  " + hen + "\r\n]\r\n", fox + hen, fox + " \uFEFF" + hen,
		"[" + fox + "]\n[" + hen + "]\n[]", "[[" + fox + "],[" + hen + "]]", "{\n  \"text\": \"red fox\"\n}\n" + hen, fox + "\n{\"text\":\n\"red hen\"}",
		"[" + long + ",\n" + fox + ",\n" + hen + "]", long + fox + "\n" + hen, encoded(t, "utf-16le", "\uFEFF[\n"+fox+",\n"+hen+"]"),
	} {
		tr := records("text", content)
		tr.files["b.gz"] = gzipped(t, content)
		for _, tr.splitSize = range []int64{0, 1 + int64(len(content))/20} {
			for _, tr.reading.SkipBadRecords = range []bool{false, true} {
				if c := tr.run(t).wantWords(t, strings.Repeat("red fox red hen ", 2)).counters; c.Documents != 4 || c.BadRecords != 0 {
					t.Errorf("%.60q gave %+v", content, c)
				}
			}
		}
	}

	tr := records("text", long+"\n{\n\"text\":\"late\"}")
	wantError(t, tr.run(t).err, "--input-format json")
	tr.reading.InputFormat, tr.splitSize = "json", 1000
	tr.run(t).wantWords(t, "late")
}

func TestAnArrayLargerThanTheMemoryStreams(t *testing.T) {
	t.Parallel()
	const record, many = `{"text":"red"}`, 100_000
	for _, content := range []string{"[" + strings.Repeat(record+",", many-1) + record + "]", strings.Repeat(record, many)} {
		tr := records("text", content)
		tr.allowance, tr.splitSize = 200<<10, 500<<10
		tr.run(t).want(t, testenv.Tally{"red": many})
	}
	tr := records("text", `[{"text":"`+strings.Repeat(`a \" `, 60_000)+`"},`+strings.Repeat(record+",", many)+"{}]")
	tr.allowance = 200 << 10
	wantError(t, tr.run(t).err, "offset 1:", "293 KiB long", "--memory")
	tr = records("text", `{"text":[`+strings.Repeat("1,", 50_000)+"1]}")
	tr.allowance, tr.reading.SkipBadRecords = 200<<10, true
	wantError(t, tr.run(t).err, "a.jsonl", "--memory")
}

func TestADamagedArrayIsNeverSkipped(t *testing.T) {
	t.Parallel()
	for content, says := range map[string]string{
		"[\n{\"text\":\"a\"},\n{\"text\":oops},\n{\"text\":\"b\"}\n]": "offset 16:", `[{"text":"a"}`: "ends before its array",
		`[{"text":"a"},{"te`: "ends before the record", `[{"text":"a"}{}]`: "no comma", `[{},]`: "invalid character", "{\n  \"a\": oops\n}": "invalid character",
		"// exported\n[\n{},\n{}\n]": "invalid character",
	} {
		tr := records("text", content)
		tr.reading.SkipBadRecords = true
		wantRefusal(t, tr, says, "--skip-bad-records")
	}
	tr := records("text", `[{"text":"a"},null,7,{"text":{}}]`)
	wantError(t, tr.run(t).err, `"null" is not a JSON object`, "--skip-bad-records")
	tr.reading.SkipBadRecords = true
	tr.run(t).wantWords(t, "a").wantRecords(t, 1, 0, 3)

	// One bad first line does not stop a file from being JSON Lines.
	for _, bad := range []string{`[1]`, `[INFO] start`, `{"text":`, `{`} {
		tr.files["a.jsonl"] = bad + "\n" + `{"text":"a"}` + "\n"
		tr.run(t).wantWords(t, "a").wantRecords(t, 1, 0, 1)
	}
}

func TestPathsGoThroughLists(t *testing.T) {
	t.Parallel()
	records("messages.content", `{"messages":[{"content":"red fox"},{"role":"x"},[{"content":["red",null,404,true]}],""]}`+"\n"+`{"messages":[]}`).
		wantDocuments(t, "a.jsonl[]red fox\n|red\n|404\n|true\n|")
	records("a", `{"a":["old"],"a":[1.50,NaN]}`).wantDocuments(t, "a.jsonl[]1.50\n|")

	tr := records("title", `{"body":["c d","e f"],"title":"a b"}`)
	tr.reading.MoreFields, tr.counting = []string{"body"}, job.Counting{Tokenizer: job.Whitespace, NGram: 2}
	tr.run(t).want(t, testenv.Tally{"a b": 1, "c d": 1, "e f": 1}).wantRecords(t, 1, 0, 0)
}

func TestEachOfSeveralFieldsMustExist(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{"a.jsonl": `{"title":"a"}` + "\n" + `{"body":null,"id":1}`, "a.csv": "title,body,id\na,,1\n"} {
		tr := trial{files: testenv.Files{name: content}, reading: job.Reading{Field: "title", MoreFields: []string{"bdy"}}, splitSize: 5}
		o := tr.run(t)
		wantError(t, o.counters.CheckField(tr.reading), `"bdy"`, `"id"`)
		tr.reading.MoreFields = []string{"body"}
		o = tr.run(t).wantWords(t, "a")
		if err := o.counters.CheckField(tr.reading); err != nil || o.counters.Fields != "" || o.counters.FoundFields != 0 {
			t.Errorf("got %+v, %v", o.counters, err)
		}
	}
}

func TestTheGroupComesBeforeTheText(t *testing.T) {
	t.Parallel()
	tr := records("text", `{"text":"a\tb","m":{"id":"\u8bcd"}}`+"\n"+`{"m":{"id":7},"text":"c"}`+"\n"+`{"text":"d"}`)
	tr.reading.By = "m.id"
	tr.wantDocuments(t, "a.jsonl[词]a\tb\n|", "a.jsonl[7]c\n|", "a.jsonl[]d\n|")
	tr.reading.By = "text"
	tr.wantDocuments(t, "a.jsonl[a\tb]a\tb\n|", "a.jsonl[c]c\n|", "a.jsonl[d]d\n|")
	tr.files["a.jsonl"] = `{"text":["b","a","b"]}` + "\n" + `{"text":"c"}`
	tr.wantInGroups(t, 2, "a.jsonl[a]b\n|a\n|b\n|", "a.jsonl[b]b\n|a\n|b\n|", "a.jsonl[c]c\n|")
	tr.files["a.jsonl"] = `{"text":"` + strings.Repeat("a", group.MaxName+1) + `"}`
	wantError(t, tr.run(t).err, "4 KiB")
}

func TestAMissingCommaIsNamedWhereItIsMissing(t *testing.T) {
	t.Parallel()
	wantError(t, records("text", `[{"text":"a"}`+"\n   "+`{"text":"b"}]`).run(t).err, "at offset 17:")
}

func TestAFieldOfASkippedRecordIsNotFound(t *testing.T) {
	t.Parallel()
	tr := records("text", `{"text":"a","g":"x"}`+"\n"+`{"text":"b","title":"c","g":{"x":"y"}}`)
	tr.reading.MoreFields, tr.reading.By, tr.reading.SkipBadRecords = []string{"title"}, "g", true
	o := tr.run(t).wantWords(t, "a")
	wantError(t, o.counters.CheckField(tr.reading), `field "title"`)
}
