package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func records(field, content string) trial {
	return trial{files: testenv.Files{"a.jsonl": content}, reading: job.Reading{Field: field}}
}

func TestJSONRecords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		field, content, words string
		counted, skipped      int64
	}{
		{"text", `{"text":"p \ud83d q"}` + "\n" + `{"text":null}` + "\n" + `{"id":1}`, "p \uFFFD q", 1, 2},
		{"text", `{"text":"\ud83d\ude00\n\u8bcd\t\"\\\/"}`, `😀 词 "\/`, 1, 0},
		{"text", "\uFEFF{\"text\":\"a\"}\r\n\r\n \t\n\uFEFF { \"text\" : \"b\" } \r{\"text\":\"c\"}\n", "a b c", 3, 0},
		{"text", `{"x":{"text":"no"},"y":["text"],"tex":"no","texts":"no","t\u0065xt":"yes"}`, "yes", 1, 0},
		{"text", `{"text":"first","text":"last"}`, "last", 1, 0},
		{"text", `{"url":"` + "\xff" + `","text":"a"}`, "a", 1, 0},
		{"a.b.c", `{"a":{"b":{"c":"x"}}}` + "\n" + `{"a.b":{"c":"y"}}` + "\n" + `{"a":{"b":null}}` + "\n" + `{"a":7}`, "x y", 2, 2},
	} {
		tr := records(c.field, c.content)
		tr.files["b.json.gz"] = gzipped(t, c.content)
		for _, tr.splitSize = range []int64{0, 1} {
			tr.run(t).wantWords(t, c.words+" "+c.words).wantRecords(t, 2*c.counted, 2*c.skipped, 0)
		}
	}
}

func TestMalformedRecords(t *testing.T) {
	t.Parallel()
	const good = `{"text":"词"}` + "\n"
	for bad, says := range map[string]string{
		`{"text":"a`:                 "the line ends before",
		`{"text":"a",`:               "the line ends before",
		`{"text":"a","b":nope}`:      "invalid character",
		`{"text":"a\x"}`:             "escape",
		"{\"text\":\"a\tb\"}":        "invalid character",
		`{"text":"a"},`:              "more follows",
		`["text"]`:                   "starts an array",
		`words`:                      `"words" is not a JSON object`,
		`{"text":["a",{}]}`:          `"text" is an object`,
		`{1:2}`:                      "string",
		strings.Repeat(`{"a":`, 2e4): "depth",
	} {
		// Offsets are the file's, whatever its encoding.
		for _, label := range []string{"utf-8", "gbk", "utf-16le"} {
			tr := records("text", encoded(t, label, good+good+bad+"\n"+good))
			tr.reading.Encoding, tr.splitSize = label, int64(len(bad))
			wantError(t, tr.run(t).err, "a.jsonl", fmt.Sprintf("offset %d:", len(encoded(t, label, good+good))), says, "--skip-bad-records")
			tr.reading.SkipBadRecords = true
			tr.run(t).wantWords(t, "词 词 词").wantRecords(t, 3, 0, 1)
		}
	}
}

func TestInvalidBytesInARecord(t *testing.T) {
	t.Parallel()
	tr := records("text", "{}\n"+`{"text":"a\n`+"\xe8\xaf \xff"+`"}`)
	tr.reading.SkipBadRecords = true
	wantError(t, tr.run(t).err, "a.jsonl is not UTF-8", "0xE8 at offset 15")
	tr.reading.OnInvalid = job.ReplaceInvalid
	tr.run(t).wantWords(t, "a \uFFFD \uFFFD")

	// The second byte of this character is a backslash.
	tr = records("text", encoded(t, "shift_jis", `{"text":"表"}`))
	wantError(t, tr.run(t).err, "offset 9", "--encoding")
	tr.reading.Encoding = "shift_jis"
	tr.run(t).wantWords(t, "表")
}

func TestAFieldThatNoRecordHas(t *testing.T) {
	t.Parallel()
	tr := records("txet", `{"text":"a"}`+"\n"+`{"meta":[{"a\nb":1}],"txet":null,"none":[]}`+"\n")
	tr.splitSize = 5
	o := tr.run(t)
	wantError(t, o.counters.CheckField(tr.reading), `"txet"`, `"meta.a\nb", "text"`)

	tr.files["z.jsonl"] = `{"txet":""}`
	if o = tr.run(t); o.counters.CheckField(tr.reading) != nil || o.counters.Fields != "" {
		t.Errorf("one record has the field, and yet: %+v", o.counters)
	}
	o = records("text", "\n").run(t)
	must(t, o.counters.CheckField(tr.reading))

	var wide strings.Builder
	for i := range 100 {
		fmt.Fprintf(&wide, `{"%03d%s":1}`+"\n", 99-i, strings.Repeat("x", 1000))
	}
	err := records("text", wide.String()).run(t).err
	if wantError(t, err, `"000x`, "and more"); len(err.Error()) > 3000 {
		t.Errorf("the message is %d bytes long", len(err.Error()))
	}
}

func TestLongRecords(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("word "+strings.Repeat("w", 994)+" ", 3000)
	tr := records("text", "{}\n"+`{"text":"`+text+`"}`+"\n{}")
	tr.splitSize, tr.allowance, tr.reading.SkipBadRecords = 1<<20, 1<<20, true
	wantError(t, tr.run(t).err, "a.jsonl", "offset 3:", "2.9 MiB long", "takes 11 MiB", "--memory")
	tr.allowance = 11 << 20
	tr.run(t).wantWords(t, text).wantRecords(t, 1, 2, 0)

	tr = records("text", "{}\n"+`{"text":"a `+strings.Repeat("w", words.MaxLength+1)+`"}`)
	wantError(t, tr.run(t).err, "a.jsonl has a word longer than 16 MiB at offset 3:")
	tr.allowance = 50 << 20
	wantError(t, tr.run(t).err, "a.jsonl has a long word at offset 3;", "--memory")
}

func TestCounts(t *testing.T) {
	t.Parallel()
	tr := trial{reading: job.Reading{InputFormat: job.CountsInput}, files: testenv.Files{
		"part-r-00000":           "\t3\na\tb\t2\n \t4\nw\t2147483648\nzero\t0\n",
		"part-r-00001.gz":        gzipped(t, "w\t2147483648\n"),
		"part-r-00002.jsonl.zst": zstdWith(t, `{"word":"a\tb","count":9007199254740993}`+"\n"),
		"edited":                 encoded(t, "utf-16le", "\uFEFF词\t1\r\n\r\n{}\t1"),
	}}
	for _, tr.splitSize = range []int64{0, 1} {
		tr.run(t).want(t, testenv.Tally{"": 3, " ": 4, "a\tb": 9007199254740995, "w": 4294967296, "zero": 0, "词": 1, "{}": 1})
	}

	large := testenv.CountWords(testenv.Prose(1, 200<<10))
	tr.files, tr.splitSize = testenv.Files{"a": large.String()}, 0
	tr.run(t).want(t, large)

	for line, says := range map[string]string{
		"w 1": "a tab", "w\t": "digits", "w\t-1": "digits", "w\t1,000": `"1,000"`, "w\t18446744073709551616": "64 bits",
		`{"word":"w"}`: "a tab", "\xff\t1": "not UTF-8",
	} {
		tr.files = testenv.Files{"part": "a\t1\n" + line}
		wantError(t, tr.run(t).err, "part", "offset 4", says)
	}
}
