package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format/parquet"
)

// readCounts reads an earlier result.
func (t *task) readCounts(text io.Reader) error {
	err := t.eachLine(text, func(line []byte, offset int64) error {
		line, err := t.validText(line, offset)
		if err != nil || len(bytes.TrimLeft(line, " \t")) == 0 {
			return err
		}
		word, count, err := t.parseCount(line)
		if err != nil {
			return recordError{"a line that is not a count", offset, err}
		}
		return t.addCount(word, count, offset)
	})
	if err != nil {
		return err
	}
	return t.counted.Flush()
}

// readParquetCounts reads an earlier result in Parquet. Each row is taken as its line in TSV would be.
func (t *task) readParquetCounts(file *parquet.File, piece job.Piece) error {
	var key []byte
	grouped := file.HasGroups()
	err := t.columns.ReadCounts(file, piece.Start, piece.End, func(row parquet.Count) error {
		word := row.Word
		if grouped {
			key = append(append(append(key[:0], group.ToTSV(string(row.Group))...), '\t'), word...)
			word = key
		}
		word, err := t.validText(word, 0)
		switch {
		case err != nil:
		case bytes.ContainsAny(row.Word, lineEnds):
			err = recordError{"a row that is not a count", 0, errLineEndInWord}
		case !grouped && t.reading.GroupField != "":
			err = recordError{"a row with no group", 0, errNoGroup}
		default:
			err = t.addCount(word, row.Count, 0)
		}
		if err != nil {
			return rowError{row.Row, err}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.counted.Flush()
}

var (
	errLineEndInWord = errors.New("its word holds a line end")
	errNoGroup       = errors.New("--by group takes only results that were counted with --by or --by-file")
)

// addCount passes on one count. If it has a group, the word starts with that and a tab.
func (t *task) addCount(word []byte, count uint64, offset int64) (err error) {
	switch {
	case len(word) > words.MaxLength:
		return longWordError{offset: offset}
	case count == 0:
		return nil
	case t.reading.GroupField != "":
		if word, err = t.enterGroup(word, offset); err != nil {
			return err
		}
	}
	return t.counted.AddCount(nil, word, count)
}

// enterGroup takes the group off the start of a key, and announces it unless the line before had it too.
func (t *task) enterGroup(key []byte, offset int64) (word []byte, _ error) {
	column, word, found := bytes.Cut(key, []byte("\t"))
	if !found {
		return nil, recordError{"a line with no group", offset, errNoGroup}
	}
	if t.counted.inGroup && bytes.Equal(column, t.counted.group) {
		return word, nil
	}
	if err := t.counted.Flush(); err != nil {
		return nil, err
	}
	t.counted.inGroup, t.counted.group = true, append(t.counted.group[:0], column...)
	return word, t.announce([]byte(group.FromTSV(string(column))))
}

// eachLine calls take with each line that is not empty, and its offset.
func (t *task) eachLine(text io.Reader, take func(line []byte, offset int64) error) error {
	for t.records.Reset(text); ; {
		line, offset, err := t.records.Line()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return lineError(offset, err)
		}
		if err := take(line, offset); err != nil {
			return err
		}
	}
}

// parseCount reads a line of either output format. A word may hold tabs or be empty, so the line is split at its last tab.
// If the line has a group, the word starts with that and a tab, as it does in TSV.
func (t *task) parseCount(line []byte) (word []byte, count uint64, err error) {
	tab := bytes.LastIndexByte(line, '\t')
	if tab < 0 {
		var record struct {
			Group json.RawMessage `json:"group"`
			Word  *string         `json:"word"`
			Count *uint64         `json:"count"`
		}
		if json.Unmarshal(line, &record) != nil || record.Word == nil || record.Count == nil {
			return nil, 0, fmt.Errorf(`%.40q must be a word, a tab and a number, or {"word":…,"count":…}`, line)
		}
		if strings.ContainsAny(*record.Word, lineEnds) {
			return nil, 0, errLineEndInWord
		}
		var name *string
		if t.rules != job.FirstRules && json.Unmarshal(record.Group, &name) == nil && name != nil {
			word = append([]byte(group.ToTSV(*name)), '\t')
		}
		return append(word, *record.Word...), *record.Count, nil
	}
	switch count, err = strconv.ParseUint(string(bytes.Trim(line[tab+1:], " ")), 10, 64); {
	case errors.Is(err, strconv.ErrRange):
		return nil, 0, fmt.Errorf("%.40q does not fit in 64 bits", line[tab+1:])
	case err != nil:
		return nil, 0, fmt.Errorf("it has %.40q after its last tab, where only digits are allowed", line[tab+1:])
	}
	return line[:tab], count, nil
}

// countedBatch gathers words with their counts for a sink.
type countedBatch struct {
	words.Collector
	// group is the first column of the latest line, if inGroup is set.
	group   []byte
	inGroup bool
}
