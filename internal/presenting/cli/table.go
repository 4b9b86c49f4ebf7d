package cli

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/result"
)

const (
	// measuredRows are held back to find the width of the words. Later ones are printed as they come.
	measuredRows = 1000
	// longestShown is more bytes of a word than any terminal has room for.
	longestShown = 4096

	minWordColumns = 8
	minBarColumns  = 10
	maxBarColumns  = 40
	columnGap      = "  "
)

// eighths are the ends of a bar that stops inside a column.
var eighths = [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}

// Table shows a ranking on a terminal. It is written to in TSV, and must be closed.
//
//	1  the   1,204  ████████████
//	2  北京    602  ██████
type Table struct {
	lineWriter
	out     io.Writer
	columns int
	maxRows uint64

	held    []tableRow
	printed uint64
	// The layout is set before the first row is printed.
	highest                                            uint64
	rankColumns, wordColumns, countColumns, barColumns int
}

type tableRow struct {
	word  string
	count uint64
}

// NewTable starts a table of at most maxRows, on a terminal of some columns.
func NewTable(out io.Writer, columns int, maxRows uint64) *Table {
	t := &Table{out: out, columns: columns, maxRows: maxRows}
	t.take = t.add
	return t
}

func (t *Table) add(line []byte) error {
	row, err := result.ParseLine(line)
	if err != nil {
		return fmt.Errorf("the result is damaged: %w", err)
	}
	t.held = append(t.held, tableRow{printable.Text(string(row.Word[:min(len(row.Word), longestShown)])), row.Count})
	if len(t.held) < measuredRows {
		return nil
	}
	return t.flush()
}

// Close prints the rows that are held back.
func (t *Table) Close() error { return t.flush() }

func (t *Table) flush() error {
	if len(t.held) == 0 {
		return nil
	}
	if t.printed == 0 {
		t.layOut()
	}
	var text strings.Builder
	for _, row := range t.held {
		t.printed++
		word := runewidth.FillRight(runewidth.Truncate(row.word, t.wordColumns, "…"), t.wordColumns)
		cells := []string{runewidth.FillLeft(printable.Commas(t.printed), t.rankColumns), word, runewidth.FillLeft(printable.Commas(row.count), t.countColumns)}
		if row.count > 0 {
			cells = append(cells, t.bar(row.count))
		}
		text.WriteString(strings.Join(cells, columnGap) + "\n")
	}
	t.held = t.held[:0]
	_, err := io.WriteString(t.out, text.String())
	return err
}

// layOut gives the words what they need, as long as that leaves room for bars.
func (t *Table) layOut() {
	rows := uint64(len(t.held))
	if rows == measuredRows {
		rows = t.maxRows
	}
	t.highest = t.held[0].count
	t.rankColumns, t.countColumns = len(printable.Commas(rows)), len(printable.Commas(t.highest))
	// The last column stays empty, since some terminals wrap when it is filled.
	free := t.columns - 1 - t.rankColumns - t.countColumns - 3*len(columnGap)
	for _, row := range t.held {
		t.wordColumns = max(t.wordColumns, runewidth.StringWidth(row.word))
	}
	if rows > measuredRows {
		t.wordColumns = max(t.wordColumns, free-maxBarColumns) // longer words may be to come
	}
	t.wordColumns = min(t.wordColumns, max(free-minBarColumns, minWordColumns))
	t.barColumns = max(1, min(free-t.wordColumns, maxBarColumns))
}

func (t *Table) bar(count uint64) string {
	share := float64(min(count, t.highest)) / float64(max(t.highest, 1))
	length := max(1, int(math.Round(share*float64(t.barColumns*len(eighths)))))
	return strings.Repeat("█", length/len(eighths)) + eighths[length%len(eighths)]
}
