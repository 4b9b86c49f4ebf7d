package main

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestBadUseGetsOneLineAndNoOutput(t *testing.T) {
	dir := testenv.Files{
		"texts/a.txt": "a b\n", "mixed/a.txt": "a\n", "mixed/photo.png": "ok \x89PNG\r\n", "hidden/.only": "a",
	}.Write(t)
	t.Chdir(dir)
	for name, c := range map[string]struct {
		args   string
		status int
		says   []string
	}{
		"missing input":       {"nowhere", 1, []string{"nowhere", "does not exist"}},
		"one of two missing":  {"texts nowhere", 1, []string{"nowhere"}},
		"glob with no match":  {"texts/*.md", 1, []string{"texts/*.md", "matches no files"}},
		"only hidden files":   {"hidden", 1, []string{"--hidden"}},
		"all excluded":        {"texts --exclude *.txt", 1, []string{"--exclude"}},
		"OUT inside input":    {".", 1, []string{"inside the input"}},
		"image among texts":   {"mixed --split-size 2", 1, []string{"photo.png", "offset 3", "--on-invalid replace"}},
		"other scheme":        {"hdfs://name/x", 2, []string{"hdfs://"}},
		"no input":            {"", 2, []string{"IN and then OUT"}},
		"unknown flag":        {"texts --reducer 2", 2, []string{"--reducers"}},
		"no reducers":         {"texts --reducers 0", 2, []string{"--reducers", "1 to 1024"}},
		"too many reducers":   {"texts --reducers 1025", 2, []string{"--reducers", "1 to 1024"}},
		"wrong tokenizer":     {"texts --tokenizer words", 2, []string{"--tokenizer", "whitespace"}},
		"wrong size":          {"texts --split-size big", 2, []string{"--split-size", "64MiB"}},
		"negative size":       {"texts --split-size -1", 2, []string{"--split-size"}},
		"no replicas":         {"texts --replicas 0", 2, []string{"--replicas"}},
		"no concurrency":      {"texts --concurrency 0", 2, []string{"--concurrency"}},
		"too little memory":   {"texts --memory 10MiB", 2, []string{"--memory must be at least 112 MiB"}},
		"memory for too many": {"texts --memory 256MiB --concurrency 8", 2, []string{"--concurrency"}},
		"missing spill dir":   {"texts --spill-dir nowhere", 1, []string{"--spill-dir"}},
		"no scratch":          {"texts --nats nats://127.0.0.1:1", 2, []string{"--scratch"}},
		"local scratch":       {"texts --nats nats://127.0.0.1:1 --scratch here", 2, []string{"--scratch", "s3://"}},
		"detach, embedded":    {"texts --detach", 2, []string{"--detach", "--nats"}},
		"detach, local OUT":   {"texts --detach --nats 127.0.0.1:1 --scratch s3://b", 2, []string{"--detach", "s3://"}},
		"key, embedded":       {"texts --key k", 2, []string{"--key", "--nats"}},
		"timeout":             {"texts --timeout 1ns", 1, []string{"--timeout"}},
	} {
		t.Run(name, func(t *testing.T) {
			submit(t, "", append(strings.Fields(c.args), "new/out")...).refused(t, c.status, c.says...)
			wantAbsent(t, "new")
		})
	}
}

func TestAnOutThatHoldsSomethingIsLeftAlone(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a": "a"}.Write(t)
	for _, held := range []testenv.Files{{"notes.txt": "mine"}, {".hidden": ""}, {"part-r-00000": "old\t1\n"}, {"deep/file": ""}} {
		out := held.Write(t)
		submit(t, "", in, out).refused(t, 1, out, "already holds")
		testenv.ReadFiles(t, out).MustEqual(t, held)
	}
	file := filepath.Join(testenv.Files{"file": "mine"}.Write(t), "file")
	submit(t, "", in, file).refused(t, 1, "is a file")
	submit(t, "", in, filepath.Join(file, "below")).refused(t, 1, "cannot write to OUT")

	empty := t.TempDir()
	submit(t, "\xff", "-", empty).refused(t, 1, "standard input")
	submit(t, "", in, empty).succeeded(t)
}

func TestOverwriteReplacesOnlyAResultAndOnlyWithAResult(t *testing.T) {
	t.Parallel()
	old := testenv.CountWords("old words").Output(3)
	old[".part-r-00000.crc"] = "Hadoop's"
	out := old.Write(t)

	submit(t, "\xff", "--overwrite", "-", out).refused(t, 1, "not UTF-8")
	submit(t, "", "--overwrite", filepath.Join(out, "part-r-00001"), out).refused(t, 1, "inside OUT")
	testenv.ReadFiles(t, out).MustEqual(t, old)

	submit(t, "new", "--overwrite", "-", out).succeeded(t)
	replaced := testenv.CountWords("new").Output(1)
	testenv.ReadFiles(t, out).MustBeResult(t, replaced)

	replaced["notes.txt"] = "mine"
	replaced.WriteIn(t, out)
	submit(t, "newer", "--overwrite", "-", out).refused(t, 1, "notes.txt", "not a job's output")
	testenv.ReadFiles(t, out).WithoutManifest().MustEqual(t, replaced)
}

func TestSummaries(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a": "x y x\n", "b": "z", ".git/c": "no"}.Write(t)
	newOut := func() string { return filepath.Join(t.TempDir(), "out") }
	parse := func(text string) (s summary.JSON) {
		must(t, json.Unmarshal([]byte(text), &s))
		return s
	}

	got := submit(t, "", in, newOut())
	for _, phrase := range []string{"4 words", "3 distinct", "2 files", "7 B", "1 map, 1 reduce", ".git"} {
		if got.succeeded(t) != "" || !strings.Contains(got.stderr, phrase) {
			t.Errorf("the summary %q does not say %q", got.stderr, phrase)
		}
	}
	wantText(t, submit(t, "", "--quiet", in, newOut()).stderr, "")

	s := parse(submit(t, "", in, "--json", "--name", "<n>", newOut(), "--split-size=4").succeeded(t))
	if !job.ID(s.ID).Valid() || s.Name != "<n>" || s.State != "succeeded" || s.Words != 4 || *s.Distinct != 3 || s.InputBytes != 7 || s.MapTasks != 2 {
		t.Errorf("summary of a success: %+v", s)
	}
	if s := parse(submit(t, "\xff", "--json", "-", newOut()).stdout); s.State != "failed" || !strings.Contains(s.Error, "UTF-8") {
		t.Errorf("summary of a failure: %+v", s)
	}

	out := newOut()
	if s := parse(submit(t, "", "--dry-run", "--json", "--split-size=1", in, out).succeeded(t)); s.State != "planned" || s.MapTasks != 7 {
		t.Errorf("summary of a plan: %+v", s)
	}
	wantAbsent(t, out)
}

func TestAUsageErrorIsOneJSONObjectToo(t *testing.T) {
	t.Parallel()
	for args, says := range map[string]string{
		"--json": "IN and then OUT", "--no-such-flag --json in out": "--no-such-flag", "in - --json": "standard output",
		"in out --key k --json": "--nats", "--json --ngram 1 --ngram 2 in out": "two different", "--json in out --top": "--top",
	} {
		got := submit(t, "", strings.Fields(args)...)
		got.refused(t, 2, says)
		var s summary.JSON
		if err := json.Unmarshal([]byte(got.stdout), &s); err != nil || s.State != wordmill.Failed || !strings.Contains(s.Error, says) {
			t.Errorf("%s: got %q (%v)", args, got.stdout, err)
		}
	}
	for _, args := range []string{"--name --json in", "-- --json"} {
		wantText(t, submit(t, "", strings.Fields(args)...).stdout, "")
	}
}

func TestHelpAndVersion(t *testing.T) {
	t.Parallel()
	if help := submit(t, "", "--help").succeeded(t); !strings.Contains(help, "--reducers") {
		t.Errorf("help: %s", help)
	}
	wantText(t, submit(t, "", "--version").succeeded(t), "submit "+cli.Version()+"\n")
}

func TestASignalEndsAWaitForInput(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancelCause(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() {
		_, _ = io.WriteString(feed, "the start")
		interrupt(cli.SignalError(syscall.SIGINT))
	}()
	out := filepath.Join(t.TempDir(), "out")
	submitWith(ctx, t, stdin, "-", out).refused(t, 130, "SIGINT")
	wantAbsent(t, out)
}

func TestAnUnreadableFileIsNamed(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a": "a"}.Write(t)
	must(t, os.Symlink("gone", filepath.Join(in, "dangling")))
	submit(t, "", in, "-").refused(t, 1, "cannot read", "dangling", "--exclude")
}

func TestAnEmptyValueIsNotAnAbsentFlag(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--field", "--encoding", "--key", "--stopwords", "--dictionary", "--mapper"} {
		submit(t, "a", flag, "", "-", "-").refused(t, 2, flag+" is empty")
	}
	wantText(t, submit(t, "a", "--name=", "--nats=", "-", "-").succeeded(t), "a\t1\n")
}

func TestASignalEndsAWaitForAPager(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancelCause(t.Context())
	pager, stdout := io.Pipe()
	defer pager.Close()
	go func() {
		_, _ = pager.Read(make([]byte, 1))
		interrupt(cli.SignalError(syscall.SIGTERM))
	}()
	var stderr testenv.Output
	spillDir := t.TempDir()
	status := command().Run(ctx, []string{"--spill-dir", spillDir, "-", "-"}, cli.Streams{In: strings.NewReader("a"), Out: stdout, Err: &stderr})
	result{status: status, stderr: stderr.String()}.refused(t, 143, "SIGTERM")
	testenv.ReadFiles(t, spillDir).MustEqual(t, testenv.Files{})
}

func TestWhatAFileManagerLeavesInOutIsNoObstacle(t *testing.T) {
	t.Parallel()
	left := testenv.Files{".DS_Store": "x", "Thumbs.db": "x", "._part-r-00000": "x"}
	out := left.Write(t)
	submit(t, "a", "-", out).succeeded(t)
	submit(t, "b", "--overwrite", "-", out).succeeded(t)
	maps.Copy(left, testenv.CountWords("b").Output(1))
	testenv.ReadFiles(t, out).WithoutManifest().MustEqual(t, left)
}
