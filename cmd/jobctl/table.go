package main

import (
	"strings"
	"text/tabwriter"

	"github.com/wordmill/wordmill/internal/presenting/printable"
)

// table is rows of cells. Users' text belongs in the last column, where neither
// wide nor right-to-left letters can push another cell out of place.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

// render lines the columns up, and escapes every cell.
func (t table) render(indent string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t {
		// The further lines of a message get empty cells, so that they stay in the last column.
		line := strings.Join(mapped(row, printable.Message), "\t")
		_, _ = columns.Write([]byte(indent + strings.ReplaceAll(line, "\n", "\n"+strings.Repeat("\t", len(row)-1)) + "\n"))
	}
	_ = columns.Flush() // a Builder does not fail
	return text.String()
}

// section is the table under a heading, or nothing if it is empty.
func (t table) section(heading string) string {
	if len(t) == 0 {
		return ""
	}
	return "\n" + heading + "\n" + t.render("  ")
}
