//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestListsOfWordsTravelWithTheJob(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	in := c.put("in", testenv.Files{"a": strings.Repeat("我们喜欢云原生，The Go的北京\n", 20)})
	lists := testenv.Files{"stopwords": "THE\r\n的\r\n", "dictionary": "云原生\n"}
	dir := lists.Write(t)
	args := []string{
		"--tokenizer=chinese", "--lowercase", "--ngram=2", "--stopwords", dir + "/stopwords", "--dictionary", dir + "/dictionary",
		"--split-size=100", "--key=k", in, c.s3("out"),
	}
	c.submit(args...).Succeed()
	c.get("out").MustBeResult(t, testenv.Tally{"我们 喜欢": 20, "喜欢 云原生": 20}.Output(1))
	c.awaitClean("out")

	for name := range lists {
		testenv.Files{name: "北京\n"}.WriteIn(t, dir)
		c.submit(args...).Fail(1, "differs from it in --"+name+":")
		lists.WriteIn(t, dir)
	}
	c.submit(args...).Succeed()
}

func TestPhrasesAndGroupsAreTheSameOnACluster(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	var records strings.Builder
	for i, line := range strings.Split(testenv.Prose(5, 20<<10), "\n") {
		fmt.Fprintf(&records, `{"id": "%d\t", "text": "%s\nthe end"}`+"\n", i%7, strings.Map(keepPlain, line))
	}
	dir := testenv.Files{"a.jsonl": records.String(), "b.jsonl": records.String(), "list": "the end\nend\nnever seen\n"}.Write(t)
	for _, flags := range [][]string{
		{"--by=id", "--count=documents", "--ngram=1-3", "--top=5", "--reducers=3"},
		{"--by-file", "--phrases", dir + "/list", "--format=jsonl"},
		{"--phrases", dir + "/list", "--span=line", "--reducers=2"},
	} {
		args := slices.Concat(flags, []string{"--field=text", dir + "/*.jsonl", "-"})
		want := testenv.Start(t, testenv.Command(t, nil, "submit", args...)).Succeed()
		if !strings.Contains(want, "the end") {
			t.Fatalf("%q found too little: %q", flags, want)
		}
		wantText(t, c.submit(append(args, "--split-size=8KiB")...).Succeed(), want)
	}

	// The result names the files, so a key must notice a new name for the same content.
	keyed := []string{"--by-file", "--field=text", "--key=k", dir + "/*.jsonl", "-"}
	c.submit(keyed...).Succeed()
	must(t, os.Rename(dir+"/b.jsonl", dir+"/c.jsonl"))
	c.submit(keyed...).Fail(1, "its input files")
}

// keepPlain drops the characters that JSON would need escapes for.
func keepPlain(r rune) rune {
	if r < ' ' || r == '"' || r == '\\' {
		return -1
	}
	return r
}

// mapperDir makes a folder of shell scripts.
func mapperDir(t *testing.T, scripts map[string]string) string {
	// A child that another test forks meanwhile would hold a file open, and so unfit to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	dir := t.TempDir()
	for name, commands := range scripts {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+commands+"\n"), 0o755))
	}
	return dir
}

func TestAWorkerRunsTheMappersInItsFolder(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.start("reduceworker")
	without := c.start("mapworker")
	c.pipe("a", "--mapper=split", "-", "-").Fail(1, "runs no mappers", "--mapper-dir")
	without.Signal(syscall.SIGTERM)
	without.Succeed()

	dir := mapperDir(t, map[string]string{"split": `tr ' ' '\n'`, "env": "env", "broken": "echo no such model >&2; exit 7"})
	c.with("PATH="+os.Getenv("PATH"), "HOME="+dir, "SOME_TOKEN=secret").start("mapworker", "--mapper-dir", dir)
	text := testenv.Prose(4, 20<<10)
	wantText(t, c.pipe(text, "--mapper=split", "--split-size=4KiB", "-", "-").Succeed(), testenv.CountWords(text).String())
	c.pipe("a", "--mapper=broken", "-", "-").Fail(1, "exit status 7", "no such model")
	c.pipe("a", "--mapper=cat", "-", "-").Fail(1, `"cat" does not exist`)
	c.pipe("a", "--mapper=split; env", "-", "-").Fail(1, "cannot have arguments")

	environment := c.pipe("a", "--mapper=env", "-", "-").Succeed()
	for _, name := range []string{"PATH=", "AWS_", "WORDMILL_", "HOME=", "SOME_TOKEN="} {
		if strings.Contains(environment, name) != (name == "PATH=") {
			t.Errorf("%s is wrong in the mapper's environment:\n%s", name, environment)
		}
	}
	c.awaitClean()
	c.start("mapworker", "--mapper-dir", dir+"/absent").Fail(2, "not a folder")
}

func TestAWorkerRunsNoMapperOutsideItsFolder(t *testing.T) {
	t.Parallel()
	s := newSite(t, briskPace)
	submit := s.pipe("a", "-", "-")
	_, err := s.openQueue().UpdateStatus(t.Context(), job.ID(jobID(submit)), func(record *queue.Record[job.Status]) bool {
		record.Value.Spec.Counting = job.Counting{Mapper: "../mapper", MapperTimeout: 1}
		return true
	})
	must(t, err)
	s.start("mapworker", "--mapper-dir", t.TempDir())
	submit.Fail(1, "not a plain name")
}

// recipeInputs are the files that the recipes speak of.
func recipeInputs(t *testing.T) testenv.Files {
	var records bytes.Buffer
	packer := gzip.NewWriter(&records)
	_, err := packer.Write([]byte(strings.Repeat(`{"id": 1, "text": "Thanks for reading. All rights reserved"}`+"\n", 2) +
		`{"id": 2, "text": "Terms of use\nALL RIGHTS RESERVED."}` + "\n"))
	must(t, err)
	must(t, packer.Close())
	novel, err := simplifiedchinese.GBK.NewEncoder().String("林小满站在磨坊的门口。\r\n磨坊的水车转了，林小满笑了。\r\n林小满说：“好。”\r\n")
	must(t, err)
	request := func(status string) string {
		return `127.0.0.1 - - [10/Oct/2025:13:55:36 +0000] "GET /a?q=\" 500 1 HTTP/1.1" ` + status + ` 512 "-" "curl/8.5"` + "\n"
	}
	return testenv.Files{
		"corpus/a.jsonl.gz": records.String(),
		"access.log":        strings.Repeat(request("200"), 4) + request("404") + request("304") + request("404"),
		"novel.txt":         novel,
	}
}

// savedQuery is a block of SQL whose first line names the file to save it in.
var savedQuery = regexp.MustCompile("```sql\n-- (.*)\n([^`]*)")

func TestTheRecipesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	for name, program := range map[string]string{"counting.md": "python3", "recipes.md": "duckdb"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(program); err != nil {
				testenv.Skip(t, "the page needs "+program)
			}
			runRecipes(t, name)
		})
	}
}

func runRecipes(t *testing.T, name string) {
	page, err := os.ReadFile(filepath.Join("..", "docs", name))
	must(t, err)
	files := recipeInputs(t)
	for _, query := range savedQuery.FindAllStringSubmatch(string(page), -1) {
		files[query[1]] = query[2]
	}
	dir := files.Write(t)
	examples, err := filepath.Abs("../examples")
	must(t, err)
	must(t, os.Symlink(examples, filepath.Join(dir, "examples")))
	steps := transcriptStep.FindAllStringSubmatch(string(page), -1)
	if len(steps) < 4 {
		t.Fatal("the page has lost its recipes")
	}
	for _, step := range steps {
		shell := exec.Command("sh", "-c", step[1])
		shell.Dir, shell.Env = dir, []string{"PATH=" + testenv.Binaries(t) + ":" + os.Getenv("PATH")}
		wantText(t, testenv.Start(t, shell).Succeed(), step[2])
	}
}
