package cli

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/wordmill/wordmill/internal/presenting/printable"
)

// Grid shows the rows of an audit on a terminal. It is written to in TSV with a header, and must be closed.
//
//	group  documents      words
//	web        1,204  3,120,554
type Grid struct {
	lineWriter
	out    io.Writer
	header []string
	held   [][]string
	widths []int
}

// NewGrid starts a table.
func NewGrid(out io.Writer) *Grid {
	g := &Grid{out: out}
	g.take = g.add
	return g
}

func isTextColumn(name string) bool { return name == "group" || name == "document" }

func (g *Grid) add(line []byte) error {
	cells := strings.Split(string(line), "\t")
	if g.header == nil {
		g.header, g.widths = slices.Clone(cells), make([]int, len(cells))
	}
	for i, cell := range cells {
		cells[i] = g.show(g.header[i], cell)
		g.widths[i] = max(g.widths[i], runewidth.StringWidth(cells[i]))
	}
	if g.held = append(g.held, cells); len(g.held) < measuredRows {
		return nil
	}
	return g.Close()
}

func (*Grid) show(column, cell string) string {
	const widestText = 40
	whole, notWhole := strconv.ParseUint(cell, 10, 64)
	share, notShare := strconv.ParseFloat(cell, 64)
	switch {
	case isTextColumn(column):
		text := printable.Text(cell)
		if cut := runewidth.StringWidth(text) - widestText; cut > 0 {
			return runewidth.TruncateLeft(text, cut+1, "…") // Paths differ at their ends.
		}
		return text
	case strings.HasSuffix(column, "coverage") && notShare == nil:
		return printable.Percent(share)
	case notWhole == nil:
		return printable.Commas(whole)
	}
	return cell
}

// Close prints the rows that are held back.
func (g *Grid) Close() error {
	var text strings.Builder
	for _, cells := range g.held {
		for i, cell := range cells {
			if cells[i] = runewidth.FillLeft(cell, g.widths[i]); isTextColumn(g.header[i]) {
				cells[i] = runewidth.FillRight(cell, g.widths[i])
			}
		}
		text.WriteString(strings.Join(cells, columnGap) + "\n")
	}
	g.held = g.held[:0]
	_, err := io.WriteString(g.out, text.String())
	return err
}
