//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/wordmill/wordmill/internal/testenv"
)

// auditFiles has a corpus, a benchmark that overlaps it, and a model's file.
func auditFiles() testenv.Files {
	var records, items strings.Builder
	for i, line := range strings.Split(testenv.Prose(7, 40<<10), "\n") {
		line = strings.Map(keepPlain, line)
		if fmt.Fprintf(&records, `{"id": %d, "source": "source %d", "text": "%s"}`+"\n", i, i%3, line); i%50 == 0 {
			fmt.Fprintf(&items, `{"question": "Is it so that %s"}`+"\n", line)
		}
	}
	return testenv.Files{"corpus.jsonl": records.String(), "test.jsonl": items.String(), "tokenizer.json": testenv.TokenizerJSON(testenv.LlamaSteps, "t h", "th e", "▁ the")}
}

func TestAuditsAreTheSameOnACluster(t *testing.T) {
	t.Parallel()
	c, files := newCluster(t).withWorkers(), auditFiles()
	dir, stored := files.Write(t), c.put("in", files)
	for i, flags := range [][]string{
		{"--tokenizer", dir + "/tokenizer.json", "--where=id>=7", "--reducers=2"},
		{"--tokenizer=o200k_base", "--stats", "--by=source"},
		{"--overlap", stored + "/test.jsonl", "--overlap-field=question", "--id=id", "--ngram=4"},
	} {
		args := slices.Concat(flags, []string{"--field=text", dir + "/corpus.jsonl", "-"})
		want := c.with("WORDMILL_NATS_URL=").submit(args...).Succeed()
		if strings.Count(want, "\n") < 4 {
			t.Fatalf("%s gives only %q", flags, want)
		}
		wantText(t, c.submit(append(args, "--split-size=4KB", fmt.Sprint("--key=", i))...).Succeed(), want)
	}

	testenv.Files{"tokenizer.json": testenv.TokenizerJSON(testenv.LlamaSteps)}.WriteIn(t, dir)
	c.submit("--tokenizer", dir+"/tokenizer.json", "--where=id>=8", "--reducers=2", "--field=text", "--key=0", dir+"/corpus.jsonl", "-").Fail(1, "--where and --tokenizer")
}

func TestTheReportsOfAuditsInABrowser(t *testing.T) {
	t.Parallel()
	b, dir := openTab(t), auditFiles().Write(t)
	for name, c := range map[string]struct {
		flags []string
		shown string
	}{
		"data-card": {[]string{"--stats", "--by=source", "--tokenizer=cl100k_base"}, "#lengths rect"},
		"leaks":     {[]string{"--overlap", dir + "/test.jsonl", "--overlap-field=question", "--id=id", "--ngram=4"}, "#leaks mark"},
	} {
		page := filepath.Join(dir, name+".html")
		testenv.Start(t, testenv.Command(t, nil, "submit", append(c.flags, "--field=text", "--report", page, dir+"/corpus.jsonl", "-")...)).Succeed()
		b.do(chromedp.Navigate("file://" + page))
		b.await(c.shown, "")
		b.inspect(name)
	}
}
