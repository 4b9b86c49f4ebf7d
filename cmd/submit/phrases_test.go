package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAPhraseThatIsThereIsFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ phrases, text, flags, want string }{
		{"old mill", "the old mill. The old\nmill, too.", "", "old mill\t2\n"},
		{"old mill", "old\n\nmill", "", "old mill\t0\n"},
		{"old mill", "a\nold mill\nb", "--tokenizer=none", "old mill\t1\n"},
		{"北京\n大学 的学生\nT恤\n上海", "北京大学的学生穿T恤", "--tokenizer=chinese", "T 恤\t1\n上海\t0\n北京\t1\n大学的学生\t1\n"},
		{"C++\nC#\nC\nnotepad", "C++, C# or plan C? 用C++和Notepad++, c+d", "--lowercase", "c\t2\nc#\t1\nc++\t2\nnotepad\t1\n"},
		{"$5\n北京", "_$5_ or 5 在北京大学", `--regex=[^\W_\p{Han}]+|\S --span=paragraph`, "$ 5\t1\n北 京\t1\n"},
		{"old mill\nmill's\nexample.org\nI can\n3", "name:old mill.The old mill's, at example.org. I can't. 3.14", "", "3\t0\nI can\t0\nexample.org\t1\nmill's\t1\nold mill\t2\n"},
		{"テスト\n서울\n서울 시", "テストケース 서울에서 서울시", "", "テスト\t1\n서울\t2\n서울 시\t0\n"},
		{"Does it cost $5 or 5%?\nAT&T", "Does it cost $5 or 5%? Ask AT&T.", "", "AT T\t1\nDoes it cost 5 or 5\t1\n"},
	} {
		args := append(strings.Fields(c.flags), "--phrases", fileOf(t, c.phrases), "-", "-")
		wantText(t, submit(t, c.text, args...).succeeded(t), c.want)
	}
}

func TestAPhraseThatWouldLoseItsSymbolsIsRefused(t *testing.T) {
	t.Parallel()
	for _, phrase := range []string{"$5", "50% off", ".NET", "#tag", "I ❤ it"} {
		submit(t, "5", "--phrases", fileOf(t, phrase), "-", "-").refused(t, 2, `--regex '[^\W_\p{Han}]+|\S'`)
	}
}

func TestListsAreIdentifiedAsInputIs(t *testing.T) {
	t.Parallel()
	const question = `{"question":"Which grain makes dark bread?"}` + "\n"
	zipped, _ := archives(t, "a.txt")
	for says, files := range map[string]testenv.Files{
		"holds records":     {"test.jsonl": question, "test": question, "test.txt": question, "test.json": "[" + question + "]", "a.jsonl.zst": inZstd(t, question)},
		"Git LFS pointer":   {"test.txt": "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"},
		"a PDF document":    {"test.txt": "%PDF-1.7\nold mill\n"},
		"holds an archive":  {"test.zip": zipped},
		"is not UTF-8 text": {"gbk": "\xb5\xc4\n", "wide": "a\x00b\x00", "marked": "\uFEFFa\xff"},
	} {
		dir := files.Write(t)
		for name := range files {
			for _, flag := range []string{"--phrases", "--stopwords", "--dictionary"} {
				submit(t, "a", "--tokenizer=chinese", flag, filepath.Join(dir, name), "-", "-").refused(t, 1, flag, name, says)
			}
		}
	}

	tables := testenv.Files{"a.csv": "id,question\n1,old mill\n", "csv.txt": "id,question\n1,old mill\n", "a.tsv": "old mill\tyes\n", "groups": "en\told mill\t2\n", "some": "old mill\t2\nred hen\n"}
	dir := tables.Write(t)
	for name := range tables {
		submit(t, "a", "--phrases", filepath.Join(dir, name), "-", "-").refused(t, 1, "holds a table")
	}
	wantText(t, submit(t, "id a", "--stopwords", filepath.Join(dir, "a.csv"), "-", "-").succeeded(t), "a\t1\n")
}

func TestAListMayBeAResultOrBeSavedInOtherWays(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{
		"counted": "old mill\t2\n", "packed.zst": inZstd(t, "old mill"), "strings.json": "[\n \"old\\nmill\"\n]", "mac": "old mill\rold mill\r",
		"uniq": "      2 old mill\n", "jq": `"old\nm\u0069ll"`, "wide": "\xff\xfeo\x00l\x00d\x00 \x00m\x00i\x00l\x00l\x00",
	}.Write(t)
	lists, _ := filepath.Glob(filepath.Join(dir, "*"))
	for format, part := range map[string]string{"tsv": "part-r-00000", "jsonl": "part-r-00000.jsonl", "parquet": "part-r-00000.parquet"} {
		out := resultOf(t, "old mill", "--ngram=2", "--format", format)
		lists = append(lists, out, filepath.Join(out, part))
	}
	for _, list := range lists {
		wantText(t, submit(t, "the old mill", "--phrases", list, "-", "-").succeeded(t), "old mill\t1\n")
	}
}
