package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/testenv"
)

const steeringText = "磨坊 磨坊 \x1b[2J"

// submitOnTerminal gives submit steeringText to read, and a terminal of 30 columns to write to.
func submitOnTerminal(t *testing.T, args ...string) result {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer screen.Close()
	fd := int(screen.Fd())
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	must(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 30}))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)

	var stderr testenv.Output
	status := command().Run(t.Context(), append(args, "--spill-dir", t.TempDir()), cli.Streams{In: strings.NewReader(steeringText), Out: terminal, Err: &stderr})
	must(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // a closed terminal ends in EIO
	return result{status, strings.ReplaceAll(string(shown), "\r\n", "\n"), stderr.String()}
}

func TestATerminalGetsTextThatItCanShow(t *testing.T) {
	t.Parallel()
	wantText(t, submitOnTerminal(t, "--top=5", "-", "-").succeeded(t), "1  磨坊     2  ██████████████\n2  \\x1b[2J  1  ███████\n")
	wantText(t, submit(t, steeringText, "--top=5", "-", "-").succeeded(t), "磨坊\t2\n\x1b[2J\t1\n")
	wantText(t, submitOnTerminal(t, "-", "-").succeeded(t), "\\x1b[2J\t1\n磨坊\t2\n")
	wantText(t, submitOnTerminal(t, "--top=1", "--format=jsonl", "-", "-").succeeded(t), `{"word":"磨坊","count":2}`+"\n")
	wantText(t, submitOnTerminal(t, "--top=1", "--compress=gzip", "-", t.TempDir()).succeeded(t), "")
	wantText(t, submitOnTerminal(t, "--stats", "--by-file", "-", "-").succeeded(t),
		"group           documents  bytes  words  min  p50  p90  p99  max\nstandard input          1     18      3    3    3    3    3    3\n")
	submitOnTerminal(t, "--compress=gzip", "-", "-").refused(t, 2, "--compress", "terminal")
	submitOnTerminal(t, "--format=parquet", "-", "-").refused(t, 2, "--format parquet", "terminal")
}
