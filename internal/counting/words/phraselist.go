package words

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
)

// parsePhrases takes a phrase from each line. In an earlier result, each line ends with a tab and a count, which are dropped.
// Any other tab parts two columns, which no text would have side by side.
func parsePhrases(lines []byte) ([]byte, error) {
	if len(lines) == 0 {
		return nil, errors.New("the file holds no phrases")
	}
	if bytes.IndexByte(lines, '\t') < 0 {
		return lines, nil
	}
	found := lines[:0]
	for line := range entries(lines) {
		phrase, count, _ := bytes.Cut(line, []byte("\t"))
		if len(count) == 0 || len(bytes.TrimLeft(count, "0123456789")) > 0 {
			return nil, fmt.Errorf("the file has tabs, so it holds a table, but the line %.60q is not a phrase with its count: give a file with nothing but a phrase on each line", line)
		}
		found = append(append(found, phrase...), '\n')
	}
	return found, nil
}

// A tokenizer that drops symbols makes "c" of both C++ and C#. In a long phrase the other words still say what is meant, so
// that is refused only in a phrase of up to shortPhrase words, or if two phrases differ in nothing but their signs.
const shortPhrase = 3

// isSymbol is true for the characters that change what a word stands for, and false for punctuation.
func isSymbol(r rune) bool {
	return strings.ContainsRune("#%@", r) || unicode.In(r, unicode.Sm, unicode.Sc, unicode.So) && !strings.ContainsRune("™®©|", r)
}

// edgeSymbols returns the symbols before and after the letters and digits of each word of a phrase, as in $5, .NET and C++.
func edgeSymbols(phrase []byte) (leading, trailing []rune) {
	isInside := func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) }
	notSymbol := func(r rune) bool { return !isSymbol(r) }
	for word := range bytes.FieldsSeq(phrase) {
		start := bytes.IndexFunc(word, isInside)
		if start < 0 {
			start = len(word)
		} else if string(word[:start]) == "." {
			leading = append(leading, '.')
		}
		leading = append(leading, slices.DeleteFunc(bytes.Runes(word[:start]), notSymbol)...)
		trailing = append(trailing, slices.DeleteFunc(bytes.Runes(word[max(start, bytes.LastIndexFunc(word, isInside)):]), notSymbol)...)
	}
	return leading, trailing
}

// losesSymbol reports whether the row of a phrase lacks one of its edgeSymbols.
func losesSymbol(phrase, row []byte) bool {
	leading, trailing := edgeSymbols(phrase)
	return slices.ContainsFunc(slices.Concat(leading, trailing), func(r rune) bool { return !bytes.ContainsRune(row, r) })
}

// lostSigns is a checksum of the plus and sharp signs that follow a letter in a phrase, unless its row has them. It is zero for none.
func lostSigns(phrase, row []byte) (sum uint8) {
	if bytes.IndexByte(phrase, '+') < 0 && bytes.IndexByte(phrase, '#') < 0 || bytes.ContainsAny(row, "+#") {
		return 0
	}
	for word := range bytes.FieldsSeq(phrase) {
		word = bytes.TrimRight(word, ".,;:!?)")
		if stem := bytes.TrimRight(word, "+#"); len(stem) > 0 && isASCIILetter(rune(stem[len(stem)-1])) {
			for _, sign := range word[len(stem):] {
				sum += sign
			}
		}
	}
	return sum
}

func refuseSymbols(phrase, row []byte) error {
	leading, trailing := edgeSymbols(phrase)
	symbols := string(slices.Compact(slices.Sorted(slices.Values(slices.Concat(leading, trailing, []rune("#+"))))))
	expression := `\w+[` + symbols + `]*`
	if len(leading) > 0 {
		expression = `\w+|[` + symbols + `]`
	}
	return fmt.Errorf("the phrase %.60q would be counted as %.60q, which stands for other text too: to tell them apart, "+
		"find the words with --regex '%s' --span paragraph, or else take the symbols out of the list", phrase, row, expression)
}

// appendUnspaced appends a row without the spaces that lie between two Han characters.
func appendUnspaced(to, row []byte) []byte {
	afterHan := false
	for word := range bytes.SplitSeq(row, []byte(" ")) {
		first, _ := utf8.DecodeRune(word)
		isHan := chars.IsHan(first)
		if afterHan && isHan {
			to = to[:len(to)-1]
		}
		to, afterHan = append(append(to, word...), ' '), isHan
	}
	return to[:len(to)-1]
}

// unspacing returns a Sink that passes on the rows of phrases as appendUnspaced spells them.
func unspacing(sink Sink) Sink {
	rows, row := Collector{Sink: sink}, []byte(nil)
	return func(batch Batch) error {
		if len(batch.Positions) == 0 {
			return sink(batch)
		}
		for i, pos := range batch.Positions {
			row = appendUnspaced(row[:0], batch.Text[pos.Start:pos.End])
			if err := rows.AddCount(nil, row, batch.Counts[i]); err != nil {
				return err
			}
		}
		return rows.Flush()
	}
}
