package csvrecord

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strings"
)

const (
	// headerBytes is how far into a file its header may end.
	headerBytes = 128 << 10
	// headerRows is how many rows are searched for the header. Empty rows are not counted.
	headerRows = 20

	// noSeparator is for a table of one column, where a spreadsheet may leave any separator unquoted.
	noSeparator = '\uFFFF'
)

// header is a row that may be a table's header, if the table has this separator.
type header struct {
	separator rune
	names     []string
	// end is the offset after the row.
	end int
	// filled counts the cells that are not empty, and matches those that are wanted. exact leaves out those in another letter case.
	filled, matches, exact int
	// fits says that the row has several cells, and that the next row has as many.
	fits bool
}

// findHeader finds the first row that names one of the wanted columns. Any rows above it are a title.
// If no row does, it returns the row that looks most like a header, whose matches is zero.
func findHeader(head []byte, whole bool, separators []rune, wanted []string) (best header) {
	for _, separator := range separators {
		h := bestRow(firstRows(head, whole, separator, wanted))
		if cmp.Or(h.matches-best.matches, h.width()-best.width(), h.filled-best.filled) > 0 {
			best = h
		}
	}
	if len(best.names) == 1 {
		best.separator = noSeparator
	}
	return best
}

// width is the number of names, if the next row agrees with it.
func (h header) width() int {
	if !h.fits {
		return 0
	}
	return h.filled
}

func bestRow(rows []header) header {
	first := func(test func(header) bool) int { return slices.IndexFunc(rows, test) }
	at := first(func(h header) bool { return h.matches > 0 })
	switch {
	case len(rows) == 0:
		return header{}
	case at < 0:
		at = max(first(func(h header) bool { return h.fits }), first(func(h header) bool { return h.filled > 1 }), 0)
	case rows[at].names[0] != "" && (rows[at].filled == 1 || rows[at].exact == 0):
		// A title may hold the very word that names a column below it.
		at = max(at, first(func(h header) bool { return h.matches > 0 && h.filled > rows[at].filled }))
	}
	return rows[at]
}

func firstRows(head []byte, whole bool, separator rune, wanted []string) (rows []header) {
	table := csv.NewReader(bytes.NewReader(head))
	table.Comma, table.FieldsPerRecord, table.LazyQuotes, table.TrimLeadingSpace = separator, -1, true, separator != '\t'
	for len(rows) < headerRows {
		cells, err := table.Read()
		h := header{separator: separator, names: cells, end: int(table.InputOffset())}
		if err != nil || !whole && h.end == len(head) {
			break
		}
		for i, cell := range cells {
			if cells[i] = columnName(cell); cells[i] != "" {
				h.filled++
			}
		}
		for _, name := range wanted {
			if name = columnName(name); slices.Contains(cells, name) {
				h.exact++
			}
			if slices.ContainsFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) }) {
				h.matches++
			}
		}
		if h.filled > 0 {
			if above := len(rows) - 1; above >= 0 {
				rows[above].fits = rows[above].filled > 1 && len(rows[above].names) == len(cells)
			}
			rows = append(rows, h)
		}
	}
	return rows
}

// columnName ignores the spaces around a name, and the byte order mark that is left when files are concatenated.
func columnName(cell string) string { return strings.TrimSpace(strings.TrimPrefix(cell, "\uFEFF")) }
