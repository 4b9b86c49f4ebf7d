package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestMain(m *testing.M) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") || name == "WORDMILL_NATS_URL" {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
	testenv.Main(m)
}

type result struct {
	status         int
	stdout, stderr string
}

// submit runs the command in this process, and checks that it leaves no temporary file.
func submit(t testing.TB, stdin string, args ...string) result {
	t.Helper()
	return submitWith(t.Context(), t, strings.NewReader(stdin), args...)
}

func submitWith(ctx context.Context, t testing.TB, stdin io.Reader, args ...string) result {
	t.Helper()
	var stdout, stderr testenv.Output
	spillDir := t.TempDir()
	if !slices.Contains(args, "--spill-dir") {
		args = append([]string{"--spill-dir", spillDir}, args...)
	}
	status := command().Run(ctx, args, cli.Streams{In: stdin, Out: &stdout, Err: &stderr})
	if left, _ := os.ReadDir(spillDir); len(left) > 0 {
		t.Errorf("submit %q left %v behind", args, left)
	}
	return result{status, stdout.String(), stderr.String()}
}

// succeeded returns standard output.
func (r result) succeeded(t testing.TB) string {
	t.Helper()
	if r.status != 0 {
		t.Fatalf("exit status %d: %s", r.status, r.stderr)
	}
	return r.stdout
}

// refused checks for one line that holds every phrase.
func (r result) refused(t testing.TB, status int, phrases ...string) {
	t.Helper()
	if r.status != status || strings.Count(r.stderr, "\n") != 1 {
		t.Fatalf("got status %d and %q, want status %d and one line", r.status, r.stderr, status)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.stderr, phrase) {
			t.Errorf("%q does not say %q", r.stderr, phrase)
		}
	}
}

// countInto runs a job into a new folder and reads that.
func countInto(t testing.TB, args ...string) testenv.Files {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	submit(t, "", append(args, out)...).succeeded(t)
	return testenv.ReadFiles(t, out)
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %.500q, want %.500q", got, want)
	}
}

func wantAbsent(t testing.TB, path string) {
	t.Helper()
	if _, err := os.Lstat(path); err == nil {
		t.Errorf("%s exists", path)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
