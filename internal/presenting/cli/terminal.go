package cli

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/wordmill/wordmill/internal/presenting/printable"
)

// Terminal reports whether w is a terminal, and how many columns it has.
func Terminal(w io.Writer) (columns int, ok bool) {
	const usualColumns = 80
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0, false
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		return columns, true
	}
	return usualColumns, true
}

// lineWriter passes on what is written to it a line at a time, without the LF.
type lineWriter struct {
	take    func(line []byte) error
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.pending = append(w.pending, piece...)
		if line, whole := bytes.CutSuffix(w.pending, []byte{'\n'}); whole {
			if err := w.take(line); err != nil {
				return 0, err
			}
			w.pending = w.pending[:0]
		}
	}
	return len(data), nil
}

// PrintableLines passes a result's lines on to a terminal, with whatever in the
// words would act as a terminal command escaped. The last tab of a line comes before the count, and stays.
func PrintableLines(terminal io.Writer) io.Writer {
	return &lineWriter{take: func(line []byte) error {
		tab := bytes.LastIndexByte(line, '\t')
		if tab < 0 {
			tab = len(line)
		}
		_, err := io.WriteString(terminal, printable.Text(string(line[:tab]))+string(line[tab:])+"\n")
		return err
	}}
}
