package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func warcRecord(kind, url, content string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\nWARC-Target-URI: %s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", kind, url, len(content), content)
}

var wet = warcRecord("warcinfo", "", "software: x\r\n") + warcRecord("conversion", "http://a/", "red fox\nWARC/1.0\n\n词") + warcRecord("conversion", "http://b/", "hen")

func TestWETPages(t *testing.T) {
	t.Parallel()
	tr := trial{files: testenv.Files{"a.warc.wet": wet}, reading: job.Reading{By: "url"}}
	for _, tr.readSize = range []int{0, 1} {
		tr.wantDocuments(t, "a.warc.wet[http://a/]red fox\nWARC/1.0\n\n词\n|", "a.warc.wet[http://b/]hen\n|")
	}
	tr = trial{files: testenv.Files{"a.warc.wet.gz": gzipped(t, wet) + gzipped(t, wet)}, reading: job.Reading{Field: "warc-type", MoreFields: []string{"text", "url"}}}
	tr.run(t).wantWords(t, strings.Repeat("conversion red fox WARC/1.0 词 http://a/ conversion hen http://b/ ", 2)).wantRecords(t, 4, 0, 0)
	tr.reading = job.Reading{Field: "url", By: "text"}
	wantError(t, tr.run(t).err, "cannot name a group")
	tr.reading = job.Reading{Field: "content"}
	wantError(t, tr.run(t).err, `"WARC-Type", "text", "url"`)

	tr = trial{files: testenv.Files{"a.wet": warcRecord("conversion", "u", strings.Repeat("red ", 300_000))}, allowance: 200 << 10}
	tr.run(t).want(t, testenv.Tally{"red": 300_000})
}

func TestDamagedWET(t *testing.T) {
	t.Parallel()
	page := warcRecord("conversion", "u", "red caf\xe9")
	for content, says := range map[string]string{
		wet[:len(wet)-10]: "ends inside its header", page[:len(page)-8]: "ends before", wet + "text": "does not start with WARC/",
		"WARC/1.0\r\n\r\n": "Content-Length", "WARC/1.0\r\n" + strings.Repeat("a: b\r\n", 30_000): "128 KiB",
		warcRecord("response", "u", "HTTP/1.1 200"): "WET files", page: fmt.Sprint("0xE9 at offset ", len(page)-5),
	} {
		wantError(t, trial{files: testenv.Files{"a.wet": content}}.run(t).err, "a.wet", says)
	}
	trial{files: testenv.Files{"a.wet": page + page}, reading: job.Reading{OnInvalid: job.ReplaceInvalid}}.run(t).wantWords(t, "red caf\uFFFD red caf\uFFFD")
}

// FuzzWET holds that a page is read back whatever it holds, and that damage gives an answer and no panic.
func FuzzWET(f *testing.F) {
	f.Add("red\r\n\r\nWARC/1.0\r\n", uint8(40))
	f.Fuzz(func(t *testing.T, text string, at uint8) {
		text = strings.ToValidUTF8(text, "")
		tr := trial{files: testenv.Files{"a.wet": warcRecord("conversion", "u", text)}, reading: job.Reading{Encoding: "utf-8"}, readSize: int(at)}
		tr.run(t).wantWords(t, text)
		tr.files["a.wet"] = wet[:int(at)%len(wet)] + text + wet
		if err := tr.run(t).err; err != nil {
			wantError(t, err, "a.wet")
		}
	})
}

func TestWETUnderAnotherNameIsNotCountedWithItsHeaders(t *testing.T) {
	t.Parallel()
	const page = "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 3\r\n\r\nred\r\n\r\n"
	tr := trial{files: testenv.Files{"crawl": gzipped(t, page)}}
	wantError(t, tr.run(t).err, "crawl is a WET file", "--input-format wet")
	tr.reading.InputFormat = "wet"
	tr.run(t).wantWords(t, "red")
	tr.reading.InputFormat = job.TextInput
	tr.run(t).wantWords(t, page)
}
