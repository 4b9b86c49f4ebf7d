//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// storedCommand is a command whose job is in a snapshot, under a key that is also the name of its OUT.
type storedCommand struct {
	flags string
	// files are the input, below in/, and the lists of words.
	files testenv.Files
	// changedList is the flag of a list that is read differently today, so that the key no longer stands for this command.
	changedList string
	// refusal is what today's rules say of the input, if they refuse it.
	refusal string
}

func (c storedCommand) args(t *testing.T, more ...string) []string {
	dir := c.files.Write(t)
	return slices.Concat(strings.Fields(strings.ReplaceAll(c.flags, "DIR", dir)), []string{filepath.Join(dir, "in")}, more)
}

const spellings = "We'll We’ll win\u00ADdow window window\u200E viens\u202F? _very_ very ﬁnal final ２０１２ 2012 \U0002EBF0\n"

// commandsOfEdition1 are in format-1-rules.json, where nothing is counted yet. Today's rules give each of them other counts, or refuse it.
var commandsOfEdition1 = map[string]storedCommand{
	"unicode": {flags: "--tokenizer=unicode --reducers=2 --split-size=40", files: testenv.Files{"in/a": spellings}},
	"stopwords": {
		flags: "--tokenizer=unicode --lowercase --stopwords=DIR/stop --top=20 --reducers=auto",
		files: testenv.Files{"in/a": spellings, "stop": "we'll\r\nfinal\r\n"},
	},
	"comma-list": {flags: "--stopwords=DIR/stop", files: testenv.Files{"in/a": "a and a,and b\n", "stop": "a,and\n"}, changedList: "--stopwords"},
	"ngrams":     {flags: "--tokenizer=unicode --ngram=2 --format=jsonl", files: testenv.Files{"in/a": spellings}},
	"chinese": {
		flags: "--tokenizer=chinese --dictionary=DIR/words --stopwords=DIR/stop",
		files: testenv.Files{"in/a": "我们的云原生\U0002EBF0，２０１２和2012。\n", "words": "云原生 3 n\n", "stop": "的\n"},
	},
	"jieba-lines": {
		flags: "--tokenizer=chinese --dictionary=DIR/words", changedList: "--dictionary",
		files: testenv.Files{"in/a": "北京大学的Blue Mill认证\n", "words": "Blue Mill认证 2000\n北京大学 0\n"},
	},
	"utf-8":       {flags: "--encoding=utf-8 --tokenizer=unicode", files: testenv.Files{"in/a": spellings}},
	"utf-16":      {files: testenv.Files{"in/a": strings.Repeat("t\x00h\x00e\x00 \x00m\x00i\x00l\x00l\x00\n\x00", 8)}, refusal: "give --encoding utf-16le"},
	"lfs-pointer": {files: testenv.Files{"in/a": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0a", 32) + "\nsize 12345\n"}, refusal: "git lfs pull"},
	"latin1":      {flags: "--encoding=latin1 --on-invalid=replace", files: testenv.Files{"in/a": "caf\xe9 a\x81b\n"}},
	"gbk":         {flags: "--encoding=gbk --on-invalid=replace", files: testenv.Files{"in/a": "\xb5\xc4 \x81\x30\x8a\x30 a\n"}},
}

var (
	storedProse   = testenv.Files{"in/a": storedText}
	storedRecords = testenv.Files{
		"in/a.jsonl": `{"lang":"en","text":"The mill turns"}` + "\n" + `{"lang":"fr","text":"Le moulin\ntourne, the end"}` + "\n",
		"in/b.csv":   "lang,text\nen,\"the wheel, the mill\"\n",
		"stop":       "le\n",
		"phrases":    "the mill\nmoulin tourne\nno such thing\n",
	}
)

// commandsOfEdition2 are in format-1-edition-2.json, each in the state that its name says.
var commandsOfEdition2 = map[string]storedCommand{
	"queued-groups":  {flags: "--field=text --by=lang --tokenizer=unicode --lowercase --stopwords=DIR/stop --format=jsonl", files: storedRecords},
	"queued-phrases": {flags: "--field=text --phrases=DIR/phrases --count=documents --tokenizer=unicode --lowercase --include=*.jsonl", files: storedRecords},
	"half-mapped":    {flags: "--split-size=30 --reducers=2", files: storedProse},
	"mapped":         {flags: "--ngram=1-2 --top=4 --min-length=4 --reducers=2", files: storedProse},
	"to-be-merged":   {flags: "--split-size=1", files: testenv.Files{"in/a": storedText + "the end\n"}},
}
