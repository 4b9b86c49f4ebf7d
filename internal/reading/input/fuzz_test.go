package input

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/testenv"
)

var (
	fuzzedCountings = []job.Counting{
		{Tokenizer: job.Whitespace}, {Tokenizer: job.Space}, {Tokenizer: job.JavaSplit}, {Tokenizer: job.Unicode, Lowercase: true},
		{Tokenizer: job.Chinese}, {Tokenizer: job.Whitespace, NGram: 2}, {Regex: `^\S+ |\pL.?`},
	}
	fuzzedEncodings = []string{"utf-8", "utf-16le", "utf-16be", "gb18030", "shift_jis", "big5", "euc-jp", "euc-kr", "utf-32le", "iso-2022-jp"}
)

// FuzzSplits holds that neither where a file is split nor how its bytes arrive
// changes the result, and that this is what scanning the whole text at once gives.
func FuzzSplits(f *testing.F) {
	for i, seed := range []string{
		"\uFEFFone two\r\n\r\n  three\tfour \rfive\n\n 词😀 it's 3.14",
		"\xff\xfep\x00 \x00\x0a\x4e\x20\x20\n\x00\x3d\xd8\x00\xde \x00\x3d\xd8\n\x00p",
		"\xfe\xff\x00p\x00\n\x0a\x00\x20\x00\x00\r\x00\n\x00q",
		"a\xe8\xaf \xed\xa0\x80\n\xb4\xca\x81\n\x81\x30\x81 \x8f\xa1\n\x1b$BC1 C1\x1b(B",
		`{"text":"a b\n"}` + "\r\n" + `{"text":""}` + "\n\n" + `{"text":null}` + "\nbad\r" + `{"text":"\ud83d\ude00 \ud83d"}`,
		`[{"text":["a",1]},` + "\n" + `{"text":NaN}] {"text":"b"}`,
		strings.Repeat("w", 700) + " " + strings.Repeat("é", 400),
	} {
		for choice := range uint8(len(fuzzedEncodings) * 2) {
			f.Add(seed, choice, choice/2+uint8(i), uint8(i)+choice/3, choice%4)
		}
	}
	f.Fuzz(func(t *testing.T, content string, mode, counting, splitSize, readSize uint8) {
		tr := trial{
			files:    testenv.Files{"a.txt": content},
			reading:  job.Reading{Encoding: fuzzedEncodings[int(mode/2)%len(fuzzedEncodings)], OnInvalid: job.ReplaceInvalid},
			counting: fuzzedCountings[int(counting)%len(fuzzedCountings)],
		}
		if mode%2 == 1 {
			tr.reading.Field, tr.reading.SkipBadRecords = "text", true
		}
		whole := tr.run(t)
		if whole.err != nil && tr.reading.Field != "" {
			// An array that is damaged, or a file of another kind, is refused at any split size.
			tr.splitSize = 1 + int64(len(content)/4)
			wantError(t, tr.run(t).err, whole.err.Error())
			return
		}
		must(t, whole.err)
		if text, known := referenceText(t, content, tr.reading); known {
			whole.want(t, scanAtOnce(t, tr.counting, text))
		}

		strict := tr
		strict.reading.OnInvalid = job.FailOnInvalid
		strictWhole := strict.run(t)
		// A long text gets longer splits, to keep them few.
		tr.splitSize, tr.readSize = 1+int64(splitSize)+int64(len(content)/40), int(readSize)
		strict.splitSize, strict.readSize = tr.splitSize, tr.readSize
		c := whole.counters
		tr.run(t).want(t, whole.tally).wantRecords(t, c.Records, c.SkippedRecords, c.BadRecords)
		switch {
		case strictWhole.err == nil:
			strict.run(t).want(t, whole.tally)
		case !strings.Contains(strictWhole.err.Error(), " is not "):
			// The bytes have the signature of a binary format, which is named at any split size.
			wantError(t, strict.run(t).err, strictWhole.err.Error())
		default:
			wantError(t, strict.run(t).err, " is not ")
		}
	})
}

// referenceText decodes a file in the plainest way. It passes on those where Go and Java replace differently, or that have a mark.
func referenceText(t *testing.T, content string, reading job.Reading) (text string, known bool) {
	if _, mark := charset.UTF8.ByMark([]byte(content)); mark > 0 {
		return "", false
	}
	text, err := encodingNamed(t, reading.Encoding).NewDecoder().String(content)
	if must(t, err); reading.Encoding == "utf-8" && !utf8.ValidString(content) {
		return "", false
	}
	if reading.Field == "" {
		return text, true
	}
	var all strings.Builder
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		var fields map[string]json.RawMessage
		var value *string
		if !strings.ContainsAny(line, "{[") {
			continue
		}
		if json.Unmarshal([]byte(strings.TrimPrefix(line, "\uFEFF")), &fields) != nil || json.Unmarshal(fields[reading.Field], &value) != nil {
			return "", false // Package jsonrecord tests the other shapes of JSON.
		}
		if value != nil {
			all.WriteString(strings.TrimSuffix(*value, "\n") + "\n")
		}
	}
	return all.String(), true
}

func scanAtOnce(t *testing.T, counting job.Counting, text string) testenv.Tally {
	tally, block := testenv.Tally{}, paddedBuffer(len(text))
	copy(block, text)
	_, err := rulesOf(t, counting).NewScanner(tallyInto(tally)).Scan(block, true)
	must(t, err)
	return tally
}
