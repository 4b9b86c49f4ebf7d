//go:build linux && amd64

package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/support/spill"
	"github.com/wordmill/wordmill/internal/testenv"
)

// wine runs Windows programs, with its settings in a folder of the test's own.
type wine struct {
	t   *testing.T
	env []string
}

func newWine(t *testing.T) wine {
	t.Helper()
	testenv.SoakOnly(t)
	if _, err := exec.LookPath("wine"); err != nil {
		testenv.Skip(t, "running the Windows build needs wine on PATH")
	}
	w := wine{t, append(os.Environ(), "WINEPREFIX="+t.TempDir(), "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "AWS_ENDPOINT_URL=http://127.0.0.1:1", "GOOS=windows", "CI=false")}
	w.env = append(w.env, "GOFLAGS=-overlay="+overlayForWine8(t))
	t.Cleanup(func() { _ = w.command("", "wineserver", "--kill").Run() }) // It has often ended already.
	return w
}

// overlayForWine8 writes an overlay by which Go's own packages do without two things that Wine 8 lacks:
// the newer source of random bytes, and the newer way to delete a file.
func overlayForWine8(t *testing.T) (overlay string) {
	t.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	older := strings.NewReplacer(
		`'b', 'c', 'r', 'y', 'p', 't', 'p', 'r', 'i', 'm', 'i', 't', 'i', 'v', 'e', 's'`, `'a', 'd', 'v', 'a', 'p', 'i', '3', '2'`,
		`Add("bcryptprimitives.dll")`, `Add("advapi32.dll")`, `("ProcessPrng`, `("SystemFunction036`,
		"case STATUS_INVALID_INFO_CLASS,", "case NTStatus(0xC0000002), STATUS_INVALID_INFO_CLASS,",
	)
	replaced := map[string]string{}
	for _, name := range []string{"runtime/os_windows.go", "internal/syscall/windows/zsyscall_windows.go", "internal/syscall/windows/at_windows.go"} {
		path := filepath.Join(strings.TrimSpace(string(root)), "src", name)
		source, err := os.ReadFile(path)
		must(t, err)
		replaced[path] = filepath.Join(testenv.Files{"source": older.Replace(string(source))}.Write(t), "source")
	}
	encoded, err := json.Marshal(map[string]any{"Replace": replaced})
	must(t, err)
	return filepath.Join(testenv.Files{"overlay": string(encoded)}.Write(t), "overlay")
}

func (w wine) command(dir, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, w.env
	return command
}

func (w wine) runGo(args ...string) {
	w.t.Helper()
	if output, err := w.command(testenv.ModuleRoot(w.t), "go", args...).CombinedOutput(); err != nil {
		w.t.Fatalf("%v\n%s", err, output)
	}
}

func TestSoakOnWindows(t *testing.T) {
	w := newWine(t)
	submit := filepath.Join(t.TempDir(), "submit.exe")
	w.runGo("build", "-buildvcs=false", "-o", submit, "./cmd/submit")
	dir := testenv.Files{
		"books/a.txt": "a", "books/drafts/b.txt": "b", "left/" + spill.LockName: "", "left/Thumbs.db": "", "t/lang=en/a.csv": "id,text\n1,a\n",
		"large.txt": testenv.Prose(1, 4<<20),
	}.Write(t)
	run := func(args ...string) *testenv.Program {
		return testenv.Start(t, w.command(dir, "wine", append([]string{submit, "-q"}, args...)...))
	}

	wantText(t, run(`--exclude=drafts\*.txt`, "books", "-").Succeed(), "a\t1\n")
	wantText(t, run("books", "Books", `BOOKS\A.TXT`, "-").Succeed(), "a\t1\nb\t1\n")
	wantText(t, run("--by-file", "books", "-").Succeed(), "books/a.txt\ta\t1\nbooks/drafts/b.txt\tb\t1\n")
	wantText(t, run("--field=text", "--by=lang", "t", "-").Succeed(), "en\ta\t1\n")
	run("books", `Books\out`).Fail(1, "inside the input")
	run("books", "left").Succeed()
	wantAbsent := filepath.Join(dir, "left", spill.LockName)
	if _, err := os.Stat(wantAbsent); err == nil {
		t.Errorf("%s is still there", wantAbsent)
	}
	wantText(t, run("--input-format=counts", "left", "-").Succeed(), "a\t1\nb\t1\n")

	var stderr testenv.Output
	closed := w.command(dir, "wine", submit, "-q", "large.txt", "-")
	closed.Stderr = &stderr
	stdout, err := closed.StdoutPipe()
	if err = cmp.Or(err, closed.Start()); err != nil {
		t.Fatal(err)
	}
	_, _ = stdout.Read(make([]byte, 1))
	_ = stdout.Close()
	if _ = closed.Wait(); closed.ProcessState.ExitCode() != 141 || stderr.String() != "" {
		t.Errorf("a closed pipe gave status %d and %q, want 141 and nothing", closed.ProcessState.ExitCode(), stderr.String())
	}

	// These are the packages that deal with files. The tests that are left out need a Go for Windows, or symbolic links, which Wine does not make.
	w.runGo("test", "-count=1", "-timeout=30m", "-exec=wine", "-skip=TestOutputIsHadoops|TestAnExplicitEncodingIsObeyed|TestAnUnreadableFileIsNamed",
		".", "./cmd/submit", "./internal/job", "./internal/protocol/worker", "./internal/reading/...", "./internal/result/...")
}
