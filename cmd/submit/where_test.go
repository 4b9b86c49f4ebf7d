package main

import (
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestConditionsChooseRecordsInEveryFormat(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{
		"a.jsonl": `{"lang": "en", "n": 9, "text": "a"}
{"lang": "en", "n": 10.0, "text": "b"}
{"lang": "de", "n": 11, "text": "c"}
{"n": null, "text": "d"}`,
		"a.csv": "lang,n,text\nen,9,a\nen,10.0,b\nde,11,c\n,,d\n",
	}.Write(t)
	for conditions, want := range map[string]string{"lang=en": "ab", "lang!=en": "cd", "n>=10": "bc", "n>9 n<11 LANG=en": "b", "n=10": "b", "text!=a": "bcd"} {
		for _, in := range []string{"/a.jsonl", "/a.csv"} {
			args := []string{"--field=text", "--split-size=20", dir + in, "-"}
			for condition := range strings.FieldsSeq(conditions) {
				args = append(args, "--where", condition)
			}
			wantText(t, strings.ReplaceAll(submit(t, "", args...).succeeded(t), "\t1\n", ""), want)
		}
	}
	done := submit(t, "", "--field=text", "--where=lang=en", "--by=lang", dir+"/a.jsonl", "-")
	if wantText(t, done.succeeded(t), "en\ta\t1\nen\tb\t1\n"); !strings.Contains(done.stderr, "left out 2 records") {
		t.Errorf("the summary is %s", done.stderr)
	}
	submit(t, "", "-q", "--field=text", "--where=language=en", dir, "-").refused(t, 1, `"language"`, `"lang"`)
	submit(t, "", "-q", "--field=text", "--where=lang>1", dir+"/a.jsonl", "-").refused(t, 1, "a.jsonl", `"en" is not a number`)
	submit(t, "", "-q", "--field=text", "--where=lang=fr", "--expect-none", dir, "-").refused(t, 1, "leaves out all")
	wantText(t, submit(t, `{"text": ""} {"text": "a"}`, "--field=text", `--where=text!=""`, "--stats", "-", "-").succeeded(t), statsHeader+"\t1\t1\t1\t1\t1\t1\t1\t1\n")
	submit(t, "", "--field=text", "--where=n", dir, "-").refused(t, 2, "in quotes")
	submit(t, "a", "-q", "--where=lang!=en", "-", "-").refused(t, 1, `no document has the field "lang"`)
	submit(t, `{"m": [{"role": "user", "text": "a"}, {"role": "bot", "text": "b"}]}`, "-q", "--field=m.text", "--where=m.role=user", "-", "-").refused(t, 1, "--records m")
}

func TestAPartitionThatCannotMatchIsNotOpened(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{
		"records/lang=en/month=01/a.jsonl": `{"text": "a"}`, "records/lang=en/month=02/a.jsonl": "damaged", "records/lang=de/month=01/a.parquet": "damaged",
		"plain/lang=en/a.txt": "a", "plain/lang=de/a.txt": "\xff", "plain/loose.txt": "b",
	}.Write(t)
	done := submit(t, "", "--field=text", "--where=lang=en", "--where=month<2", dir+"/records", "-")
	if wantText(t, done.succeeded(t), "a\t1\n"); !strings.Contains(done.stderr, "left out 2 files in other partitions") {
		t.Errorf("the summary is %s", done.stderr)
	}
	wantText(t, submit(t, "", "--where=lang=en", dir+"/plain", "-").succeeded(t), "a\t1\n")
	wantText(t, submit(t, "", "--where=lang!=de", dir+"/plain", "-").succeeded(t), "a\t1\nb\t1\n")
	wantText(t, submit(t, "", "--where=lang!=de", "--where=lang!=en", dir+"/plain", "-").succeeded(t), "b\t1\n")
	submit(t, "", "--field=text", "--where=lang=fr", dir+"/records", "-").refused(t, 1, "--where matches no files")
}
