//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/testenv"
)

// streamingWordCount is a mapper as people write it for Hadoop.
const streamingWordCount = `#!/usr/bin/env python3
import sys
for line in sys.stdin:
    for word in line.strip().split():
        print('%s\t%s' % (word, 1))
`

func programOf(t *testing.T, source string) string {
	t.Helper()
	// A child that another test forks meanwhile would hold the file open, and so unfit to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(t.TempDir(), "mapper")
	must(t, os.WriteFile(path, []byte(source), 0o755))
	return path
}

func scriptOf(t *testing.T, commands string) string { return programOf(t, "#!/bin/sh\n"+commands+"\n") }

func needPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		testenv.Skip(t, "python3 is not installed")
	}
}

func TestAHadoopMapperRunsUnchanged(t *testing.T) {
	t.Parallel()
	needPython(t)
	text := testenv.Prose(3, 400<<10) + " 词"
	countInto(t, "--mapper", programOf(t, streamingWordCount), "--split-size=150KiB", "--reducers=3", fileOf(t, text)).
		MustBeResult(t, testenv.CountWords(text).Output(3))
}

func TestAMapperMayBeACommand(t *testing.T) {
	t.Parallel()
	needPython(t)
	script := filepath.Join(testenv.Files{"my mapper.py": streamingWordCount}.Write(t), "my mapper.py")
	for _, command := range []string{"python3 -u '" + script + "'", `tr ' ' '\n'`, `sh -c "cat | tr ' ' '\n'"`} {
		wantText(t, submit(t, "a b a", "--mapper", command, "-", "-").succeeded(t), "a\t2\nb\t1\n")
	}
	// A path that exists is not split, even if its first word is a program too.
	program := scriptOf(t, "echo split")
	must(t, os.Rename(scriptOf(t, "cat"), program+" it's whole"))
	wantText(t, submit(t, "a", "--mapper", program+" it's whole", "-", "-").succeeded(t), "a\t1\n")
}

func TestAMappersCountersAreSummedAndShown(t *testing.T) {
	t.Parallel()
	mapper := scriptOf(t, `while read line; do
		printf 'reporter:counter:Lines,%s,600\r\n' "$line"; echo 'reporter:counter:a,b,c,1'; echo 'reporter:counter:a,b,many'
		echo 'reporter:counter:Debt, owed, -1'
	done >&2; printf 'reporter:counter:Z,\033,0' >&2`)
	args := []string{"--mapper", mapper, "--split-size=2", fileOf(t, "a\nb\na\n")}
	want := "  counters Debt, owed: -3\n           Lines, a: 1,200\n           Lines, b: 600\n           Z, \\x1b: 0\n  tasks"
	if got := submit(t, "", append(args, "-")...); !strings.Contains(got.stderr, want) {
		t.Errorf("the summary is %s", got.stderr)
	}
	want = `"mapper_counters":[{"group":"Debt","name":"owed","value":-3},{"group":"Lines","name":"a","value":1200},`
	if got := submit(t, "", append(args, "--json", t.TempDir())...).succeeded(t); !strings.Contains(got, want) {
		t.Errorf("the summary is %s", got)
	}
	many := submit(t, "a", "--mapper", scriptOf(t, `seq 20000 | sed 's/.*/reporter:counter:g,&,1/' >&2`), "-", "-")
	if many.status != 0 || strings.Count(many.stderr, " g, ") != 120 || !strings.Contains(many.stderr, "and more") {
		t.Errorf("the summary is %s", many.stderr)
	}
}

// failedWithTraceback checks for a failure whose message may have several lines.
func (r result) failedWithTraceback(t *testing.T, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if r.status != 1 || !strings.Contains(r.stderr, phrase) {
			t.Errorf("got status %d and %q, want status 1 and %q", r.status, r.stderr, phrase)
		}
	}
}

func TestATracebackKeepsItsLinesAndNothingElse(t *testing.T) {
	t.Parallel()
	mapper := scriptOf(t, `printf 'Traceback:\r\n  File "m.py"\nreporter:status:busy\nKeyError: \033[2J\rx\n' >&2; exit 1`)
	submit(t, "a", "--mapper", mapper, "-", "-").failedWithTraceback(t, "ends with:\n    Traceback:\n      File \"m.py\"\n    KeyError: \\x1b[2J\\rx\n")
}

func TestTheExampleMapper(t *testing.T) {
	t.Parallel()
	needPython(t)
	got := submit(t, "#Go and #go, not a#b\n#café #go\n", "--mapper=../../examples/mappers/hashtags.py", "-", "-").succeeded(t)
	wantText(t, got, "#café\t1\n#go\t2\n")
}

func TestAMapperGetsTheSameLinesAtAnySplitSize(t *testing.T) {
	t.Parallel()
	in := testenv.Files{"a": "\uFEFFone two\r\n\r\nthree\rone two\n\nend", "b": "start\r"}.Write(t)
	bracket := scriptOf(t, "sed 's/.*/[&]/'")
	for _, size := range []string{"1", "4", "13", "1MiB"} {
		got := submit(t, "", "--mapper", bracket, "--split-size", size, in, "-").succeeded(t)
		wantText(t, got, "[]\t2\n[end]\t1\n[one two]\t2\n[start]\t1\n[three]\t1\n")
	}
}

func TestWhatAMapperMayPrint(t *testing.T) {
	t.Parallel()
	mapper := scriptOf(t, `printf 'A\t5000000000\r\na\n\nnone\t0\nx\ty\t 2\n\t3\nThe\t9\na\t\nb\t \r\nlast'`)
	got := submit(t, "unread", "--mapper", mapper, "--lowercase", "--stopwords", fileOf(t, "the"), "-", "-").succeeded(t)
	wantText(t, got, "\t3\na\t5000000002\nb\t1\nlast\t1\nx\ty\t2\n")
}

func TestAMapperThatFails(t *testing.T) {
	t.Parallel()
	in := fileOf(t, strings.Repeat("some words\n", 50_000))
	for commands, phrase := range map[string]string{
		`exit 3`:                              "exit status 3",
		`cat; exit 4`:                         "exit status 4",
		`kill -9 $$`:                          "killed",
		`read line`:                           "stopped reading",
		`printf 'a\tmany\n'; cat`:             `bad count, "many"`,
		`printf 'a\t-1\n'; cat`:               "bad count",
		`printf 'a\t2\t\n'; cat`:              "remove the last tab",
		`printf '\377\n'; cat`:                "not UTF-8",
		`head -c 17000000 /dev/zero; sleep 9`: "16 MiB",
		`cat; sleep 600 &`:                    "holds its output open",
	} {
		t.Run(phrase, func(t *testing.T) {
			t.Parallel()
			out := filepath.Join(t.TempDir(), "out")
			mapper := scriptOf(t, "seq 5000 >&2; echo last words >&2\n"+commands)
			submit(t, "", "--mapper", mapper, "--concurrency=1", in, out).failedWithTraceback(t, phrase, "\n    5000\n    last words")
			wantAbsent(t, out)
		})
	}
	submit(t, "", "--mapper", scriptOf(t, `printf 'a\t18446744073709551615\na\n'`), "-", "-").refused(t, 1, "64 bits")
	submit(t, "", "--mapper", programOf(t, "#!/bin/sh\r\ncat\r\n"), "-", "-").refused(t, 1, "first line")
	submit(t, "", "--mapper=no-such-program a.py", "-", "-").refused(t, 2, `"no-such-program" does not exist in this folder or on PATH`)
	submit(t, "", "--mapper=cat | sort", "-", "-").refused(t, 2, "no shell")
	submit(t, "", "--mapper", fileOf(t, "#!/bin/sh\ncat\n"), "-", "-").refused(t, 2, "chmod +x")
	submit(t, "\xff", "--mapper", scriptOf(t, "cat"), "-", "-").refused(t, 1, "not UTF-8 text")
}

// withGrowingTimeout tries again with twice the timeout for as long as a slow machine may be the reason for failing.
func withGrowingTimeout(try func(timeout time.Duration) (result, bool)) result {
	for timeout := 250 * time.Millisecond; ; timeout *= 2 {
		if got, ok := try(timeout); ok || timeout > 15*time.Second {
			return got
		}
	}
}

func TestAMapperThatStalls(t *testing.T) {
	t.Parallel()
	in := fileOf(t, strings.Repeat("some words\n", 50_000))
	for _, commands := range []string{"sleep 600", "cat; sleep 600", "cat; exec >&-; sleep 600", "while sleep 0.05; do echo stuck >&2; done"} {
		withGrowingTimeout(func(timeout time.Duration) (result, bool) {
			got := submit(t, "", "--mapper", scriptOf(t, "echo stuck >&2; "+commands), "--mapper-timeout", timeout.String(), in, "-")
			return got, got.status == 0 || strings.Contains(got.stderr, "stuck")
		}).failedWithTraceback(t, "stalled", "stuck")
	}
}

func TestAMapperThatReportsItsStatusHasNotStalled(t *testing.T) {
	t.Parallel()
	got := withGrowingTimeout(func(timeout time.Duration) (result, bool) {
		// The mapper reads nothing for twice the timeout.
		script := fmt.Sprintf("for i in $(seq 20); do echo reporter:status:loading >&2; sleep %g; done; cat", timeout.Seconds()/10)
		got := submit(t, "a", "--mapper", scriptOf(t, script), "--mapper-timeout", timeout.String(), "-", "-")
		return got, got.status == 0
	})
	wantText(t, got.succeeded(t), "a\t1\n")
}

func TestAMappersChildrenDieWithIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		then   string
		status int
	}{"success": {"cat", 0}, "failure": {"exit 1", 1}, "cancel": {"wait", 1}} {
		t.Run(name, func(t *testing.T) {
			// The child holds this pipe open for as long as it lives.
			pipe := filepath.Join(t.TempDir(), "pipe")
			must(t, syscall.Mkfifo(pipe, 0o600))
			mapper := scriptOf(t, "exec 3>'"+pipe+"'; sleep 600 >&3 & "+c.then)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan result, 1)
			go func() { ended <- submitWith(ctx, t, strings.NewReader("a"), "--mapper", mapper, "-", "-") }()
			child, err := os.Open(pipe)
			must(t, err)
			defer child.Close()
			if name == "cancel" {
				cancel()
			}
			if r := <-ended; r.status != c.status {
				t.Errorf("got status %d: %s", r.status, r.stderr)
			}
			dead := make(chan struct{})
			go func() {
				_, _ = io.Copy(io.Discard, child)
				close(dead)
			}()
			testenv.Eventually(t, "the child is dead", func() bool {
				select {
				case <-dead:
					return true
				default:
					return false
				}
			})
		})
	}
}
