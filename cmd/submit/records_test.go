package main

import (
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// inFiles is a job on some files. It gives the lines wanted, or else a message that says all of refusal.
type inFiles struct {
	files         testenv.Files
	flags         string
	want, refusal string
}

func (c inFiles) check(t *testing.T) {
	t.Helper()
	for _, running := range []string{"--concurrency=2", "--split-size=16"} {
		got := submit(t, "", append(strings.Fields(c.flags), "-q", running, c.files.Write(t), "-")...)
		if c.refusal != "" {
			got.refused(t, 1, strings.Split(c.refusal, " … ")...)
		} else {
			wantText(t, got.succeeded(t), strings.NewReplacer(" ", "\t", ";", "\n").Replace(c.want))
		}
	}
}

func checkAll(t *testing.T, cases map[string]inFiles) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.check(t)
		})
	}
}

func TestTheShapeOfATableDecidesItsHeader(t *testing.T) {
	t.Parallel()
	table := func(content string) testenv.Files { return testenv.Files{"a.csv": content} }
	checkAll(t, map[string]inFiles{
		"a name among the data": {files: table("id,kind,body\n1,text,a\n"), flags: "--field=text", refusal: `no column "text" … "body", "id", "kind"`},
		"another order":         {files: table("id,text\n1,a\ntext,id\nb,2\n"), flags: "--field=text", want: "a 1;b 1;"},
		"a column that is gone": {files: table("id,n,text\n1,2,a\n3,4,b\nn,id\n5,6\n"), flags: "--field=text", refusal: `no column "text"`},
		"padded groups":         {files: table("id,lang,text\n1, en, mill\n2,en,mill\n"), flags: "--field=text --by=lang", want: "en mill 2;"},
		"a database's null":     {files: table("id,text\n1,\\N\n2,\"\\N\"\n"), flags: "--field=text", want: "\\N 1;"},
		"R's NA":                {files: table("\"id\",\"text\"\n1,NA\n2,\"NA\"\n3,NA\n"), flags: "--field=text", want: "NA 1;"},
		"NA among quoted cells": {files: table("id,text\n1,NA\n2,\"a\"\n"), flags: "--field=text", want: "a 1;"},
		"Namibia":               {files: table("id,text\n1,NA\n3,\"a,\"\n"), flags: "--field=text", want: "NA 1;a, 1;"},
	})
}

func TestFieldsAreNeverLostSilently(t *testing.T) {
	t.Parallel()
	lines := func(records ...string) string { return strings.Join(records, "\n") }
	shards := testenv.Files{"a.jsonl": `{"text":"a"}`, "b.jsonl": lines(`{"id":1}`, `{"id":2}`, `{"content":"b"}`)}
	chat := testenv.Files{"a.jsonl": `{"messages":[{"role":"user","content":"a"},{"role":"bot","content":[{"type":"text","text":"b"},{"type":"image"}]}]}`}
	const both = "--field=messages.content --field=messages.content.text"
	checkAll(t, map[string]inFiles{
		"letter case":           {files: testenv.Files{"a.jsonl": lines(`{"Text":"a"}`, `{"TEXT":"x","text":"b","Text":"y"}`)}, flags: "--field=text", want: "a 1;b 1;"},
		"both letter cases":     {files: testenv.Files{"a.jsonl": lines(`{"Text":"a"}`, `{"text":"b"}`)}, flags: "--field=text --field=Text", want: "a 1;b 1;"},
		"a shard without":       {files: shards, flags: "--field=text", refusal: `b.jsonl has no record with the field "text" … "content", "id" … --allow-missing-field`},
		"that shard allowed":    {files: shards, flags: "--field=text --allow-missing-field", want: "a 1;"},
		"that shard named":      {files: shards, flags: "--field=text --field=content", want: "a 1;b 1;"},
		"no such group":         {files: shards, flags: "--field=text --field=content --by=lang", refusal: `no record has the field "lang" … "content"`},
		"a list of groups":      {files: testenv.Files{"a.jsonl": lines(`{"tags":["x","y","x"],"text":"a a"}`, `{"tags":[],"text":"b"}`)}, flags: "--field=text --by=tags --count=documents", want: " b 1;x a 1;y a 1;"},
		"both kinds of text":    {files: chat, flags: both, want: "a 1;b 1;"},
		"only strings":          {files: chat, flags: "--field=messages.content", refusal: "--field messages.content --field messages.content.text"},
		"only objects":          {files: chat, flags: "--field=messages.content.text", refusal: "add --field messages.content "},
		"a group in each item":  {files: chat, flags: both + " --by=messages.role", refusal: "--records messages"},
		"an item with no group": {files: testenv.Files{"a.jsonl": `{"m":[{"r":"u","c":"a"},{"c":"b"}]}`}, flags: "--field=m.c --by=m.r", refusal: "--records m"},
		"items as records":      {files: chat, flags: "--records=messages --field=content --field=content.text --by=role", want: "bot b 1;user a 1;"},
		"a dot inside a name":   {files: testenv.Files{"a.jsonl": `{"a":"x","a.b":"y"}`}, flags: "--field=a.b", want: "y 1;"},
	})
}

func TestRecordsInsideAnObject(t *testing.T) {
	t.Parallel()
	export := testenv.Files{"a.json": `{"name":"x","chats":[{"messages":[{"from":"Ann","text":"mill"},` + "\n" + `{"from":"Bo","text":"hen"}],"n":12},{"messages":null}],"text":"no"}`}
	checkAll(t, map[string]inFiles{
		"a nested list":       {files: export, flags: "--records=chats.messages --field=text --by=from", want: "Ann mill 1;Bo hen 1;"},
		"no such list":        {files: export, flags: "--records=messages --field=text", refusal: `has no list "messages" … among "chats", or`},
		"no such field":       {files: testenv.Files{"a.json": `{"data":[{"text":"a"}]}`}, flags: "--field=text", refusal: `--records "data"`},
		"another letter case": {files: testenv.Files{"a.jsonl": `{"Data":[{"text":"a"}]}`}, flags: "--records=data --field=text", want: "a 1;"},
		"lines of strings":    {files: testenv.Files{"a.json": `["a"]` + "\n" + `["a"]`}, want: "a 2;"},
		"beside a README":     {files: testenv.Files{"a.json": `[{"text":"a"}]`, "README.md": "b"}, refusal: "name the field"},
		"no field":            {files: export, flags: "--records=chats.messages", refusal: `--field (it has "from", "text")`},
		"not JSON":            {files: testenv.Files{"a.csv": "text\na"}, flags: "--records=data --field=text", refusal: "is not JSON"},
		"cut short":           {files: testenv.Files{"a.json": `{"data":[{"text":"a"}],"more":"x`}, flags: "--records=data --field=text", refusal: "the file ends"},
		"strings":             {files: testenv.Files{"a.json": `["red mill",null,"red"]`}, want: "mill 1;red 2;"},
		"strings inside":      {files: testenv.Files{"a.json": `{"data":["red mill"]}`}, flags: "--records=data", want: "mill 1;red 1;"},
		"strings and others":  {files: testenv.Files{"a.json": `["a",{"text":"b"}]`}, refusal: "name the field"},
		"strings and fields":  {files: testenv.Files{"a.json": `["a"]`}, flags: "--field=text", refusal: "leave out --field"},
	})
}

func TestJSONWithNoSuffixIsNotTakenForText(t *testing.T) {
	t.Parallel()
	const record = `{"id":1,"text":"a"}` + "\n"
	for _, content := range []string{record, strings.Repeat(record, 100_000), "[" + record + "]", inZstd(t, record)} {
		submit(t, content, "-q", "-", "-").refused(t, 1, `standard input holds records`, `"id", "text"`)
	}
	wantText(t, submit(t, `["a b"]`, "-", "-").succeeded(t), "a\t1\nb\t1\n")
	wantText(t, submit(t, `{"a" said} b`, "-", "-").succeeded(t), testenv.CountWords(`{"a" said} b`).String())
	checkAll(t, map[string]inFiles{
		"no suffix":     {files: testenv.Files{"a": "text", "part-0": record + record}, refusal: `part-0 holds records … "id", "text"`},
		"a date":        {files: testenv.Files{"events.2024-01-31": record}, refusal: "holds records"},
		"an expression": {files: testenv.Files{"a": record}, flags: `--regex=\d`, want: "1 1;"},
		"as text":       {files: testenv.Files{"a": record}, flags: "--input-format=text", want: strings.TrimSpace(record) + " 1;"},
	})
}

func TestPartitionFoldersAreFields(t *testing.T) {
	t.Parallel()
	table := testenv.ReadFiles(t, resultOf(t, "c", "--format=parquet"))["part-r-00000.parquet"]
	files := testenv.Files{
		"t/lang=en/y=1/a.jsonl": `{"word":"a"}` + "\n" + `{"word":"own","lang":"fr"}`, "t/lang=d%2Fe/a.csv": "id,word\n1,b\n",
		"t/Lang=it/a.parquet": table, "t/lang=__HIVE_DEFAULT_PARTITION__/a.jsonl": `{"word":"d"}`,
	}
	checkAll(t, map[string]inFiles{
		"as groups":                        {files: files, flags: "--field=word --by=lang", want: " d 1;d/e b 1;en a 1;fr own 1;it c 1;"},
		"as text":                          {files: files, flags: "--field=lang", want: "d/e 1;en 1;fr 1;it 1;"},
		"beside a field that a file lacks": {files: testenv.Files{"lang=en/a.jsonl": `{"content":"a"}`}, flags: "--field=text --field=lang", refusal: `no record with the field "text"`},
		"of plain text":                    {files: testenv.Files{"lang=en/a.txt": "a a", "b.txt": "b"}, flags: "--by=lang", want: " b 1;en a 2;"},
	})
	wantText(t, submit(t, "", "--field=word", "--by=y", zipOf(t, files), "-").succeeded(t), "\tb\t1\n\tc\t1\n\td\t1\n1\ta\t1\n1\town\t1\n")
}

func TestWARCAndWATAreRefused(t *testing.T) {
	t.Parallel()
	warc := func(kind, content string) string {
		return "WARC/1.0\r\nWARC-Type: " + kind + "\r\nContent-Type: " + content + "\r\nContent-Length: 2\r\n\r\n{}\r\n\r\n"
	}
	info := warc("warcinfo", "application/warc-fields")
	checkAll(t, map[string]inFiles{
		"by name":       {files: testenv.Files{"a.warc": info}, refusal: "WET files"},
		"by content":    {files: testenv.Files{"a": info + warc("response", "application/http")}, refusal: "WET files"},
		"with a field":  {files: testenv.Files{"a.warc.wat.zst": inZstd(t, info)}, flags: "--field=text", refusal: "WET files"},
		"taken for WET": {files: testenv.Files{"a": info + warc("metadata", "application/json")}, flags: "--input-format=wet", refusal: "WET files"},
	})
}
