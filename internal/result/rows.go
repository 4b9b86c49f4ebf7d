package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// GroupField is the name of the field that holds the group in a result.
const GroupField = "group"

// Row is a word of a result with its count. It is valid until the next row is read.
type Row struct {
	// Group is that in which the word was counted, if HasGroup is set.
	Group    string
	HasGroup bool
	Word     []byte
	Count    uint64
	// Offset is that of a record.Value.
	Offset int64
}

// Key is the row's word with its group, as a line of TSV spells them.
func (r *Row) Key() []byte {
	if !r.HasGroup {
		return r.Word
	}
	return slices.Concat([]byte(group.ToTSV(r.Group)+"\t"), r.Word)
}

var errLineEndInWord = errors.New("its word holds a line end")

// LineRows yields the rows of a part in TSV or JSON Lines. A line of TSV does not show whether it starts
// with a group, since a word may hold tabs too. It is taken to do so if the source has a field to count by.
func LineRows(src *record.Source) iter.Seq2[*Row, error] { return lineRows(src, src.Valid) }

func lineRows(src *record.Source, valid func(line []byte, offset int64) ([]byte, error)) iter.Seq2[*Row, error] {
	parser := lineParser{grouped: src.Reading.By != ""}
	return untilEOF(func(row *Row) error {
		for {
			line, offset, err := src.Text.Line()
			if err != nil {
				return record.AtOffset(offset, err)
			}
			if line, err = valid(line, offset); err != nil {
				return err
			}
			if line[0] <= ' ' && len(bytes.TrimLeft(line, " \t")) == 0 {
				continue
			}
			row.Offset = offset
			if err := parser.parse(line, row); err != nil {
				return record.Error{What: "a line that is not a count", Offset: offset, Cause: err}
			}
			return nil
		}
	})
}

// untilEOF yields each row that next fills in, up to its first error. One Row serves for all, since copying it would take a third of the time.
func untilEOF(next func(*Row) error) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		for row := new(Row); ; {
			err := next(row)
			if err == io.EOF || !yield(row, err) || err != nil { //nolint:errorlint // An error that wraps io.EOF is not the end.
				return
			}
		}
	}
}

// ParseLine reads one line of a result that has no groups.
func ParseLine(line []byte) (*Row, error) {
	row := new(Row)
	return row, new(lineParser).parse(line, row)
}

// lineParser reads a line of either format.
type lineParser struct {
	grouped bool
	// column is the first column of the latest line, and group is the name that it spells.
	column []byte
	group  string
}

// parse cuts a line at its last tab, since a word may hold tabs or be empty. JSON has no tab.
func (p *lineParser) parse(line []byte, row *Row) (err error) {
	tab := bytes.LastIndexByte(line, '\t')
	if tab < 0 {
		return parseJSON(line, row)
	}
	switch row.Count, err = strconv.ParseUint(string(bytes.Trim(line[tab+1:], " ")), 10, 64); {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%.40q does not fit in 64 bits", line[tab+1:])
	case err != nil:
		return fmt.Errorf("it has %.40q after its last tab, where only digits are allowed", line[tab+1:])
	}
	row.HasGroup, row.Group, row.Word = false, "", line[:tab]
	if !p.grouped {
		return nil
	}
	if column, word, found := bytes.Cut(row.Word, []byte("\t")); found {
		if !bytes.Equal(column, p.column) {
			p.column, p.group = append(p.column[:0], column...), group.FromTSV(string(column))
		}
		row.Group, row.HasGroup, row.Word = p.group, true, word
	}
	return nil
}

func parseJSON(line []byte, row *Row) error {
	var object struct {
		Group any     `json:"group"`
		Word  *string `json:"word"`
		Count *uint64 `json:"count"`
	}
	if json.Unmarshal(line, &object) != nil || object.Word == nil || object.Count == nil {
		return fmt.Errorf(`%.40q must be a word, a tab and a number, or {"word":…,"count":…}`, line)
	}
	if strings.ContainsAny(*object.Word, "\n\r") {
		return errLineEndInWord
	}
	row.Group, row.HasGroup = object.Group.(string)
	row.Word, row.Count = []byte(*object.Word), *object.Count
	return nil
}
