package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
)

// drawTable writes a ranking in pieces that end anywhere.
func drawTable(t *testing.T, columns int, maxRows uint64, ranking string) string {
	t.Helper()
	var screen strings.Builder
	table := NewTable(&screen, columns, maxRows)
	for piece := range slices.Chunk([]byte(ranking), 7) {
		if _, err := table.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := table.Close(); err != nil {
		t.Fatal(err)
	}
	return screen.String()
}

func TestTableKeepsWordsTextAndInLine(t *testing.T) {
	t.Parallel()
	got := drawTable(t, 34, 1e9, "the\t1200\n北京\t600\ne\u0301😀\t555\n\x1b[2J\t300\na\tb\t15\n"+strings.Repeat("长", 5000)+"\t1\n\t0\n")
	want := "" +
		"1  the          1,200  ██████████\n" +
		"2  北京           600  █████\n" +
		"3  e\u0301😀            555  ████▋\n" +
		"4  \\x1b[2J        300  ██▌\n" +
		"5  a\\tb            15  ▏\n" +
		"6  长长长长长…      1  ▏\n" +
		"7                   0\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := drawTable(t, 80, 20, ""); got != "" {
		t.Errorf("an empty ranking gave %q", got)
	}
}

func TestALongTableKeepsItsColumns(t *testing.T) {
	t.Parallel()
	const rows, columns = 2*measuredRows + 1, 60
	var ranking strings.Builder
	for i := range rows {
		fmt.Fprintf(&ranking, "%s\t5\n", strings.Repeat("w", 1+i/20))
	}
	lines := slices.Collect(strings.Lines(drawTable(t, columns, rows, ranking.String())))
	if len(lines) != rows || !strings.HasPrefix(lines[rows-1], "2,001  www") {
		t.Fatalf("got %d lines, the last %q", len(lines), lines[len(lines)-1])
	}
	for _, line := range lines {
		if width := runewidth.StringWidth(line); width != columns-1 {
			t.Fatalf("%q takes %d columns", line, width)
		}
	}
}

func TestPrintableLinesKeepOnlyTheLastTab(t *testing.T) {
	t.Parallel()
	var screen strings.Builder
	_, err := io.WriteString(PrintableLines(&screen), "a\tb\x1b\u202e\t2\n{\"word\":\"\u009b\",\"count\":1}\n")
	if want := `a\tb\x1b\u202e` + "\t2\n" + `{"word":"\u009b","count":1}` + "\n"; err != nil || screen.String() != want {
		t.Errorf("got %q and %v, want %q", screen.String(), err, want)
	}
}
