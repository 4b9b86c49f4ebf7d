package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"regexp"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/format/csvrecord"
	"github.com/wordmill/wordmill/internal/reading/format/jsonrecord"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
)

var (
	// countedLine is a line of uniq -c.
	countedLine = regexp.MustCompile(`^ *(\d+) (\S.*)`)

	errListIsNotUTF8 = record.FileErrorf("is not UTF-8 text: save it as UTF-8")
	errLeftList      = errors.New("the caller has left the list")
)

// ListLines yields the lines of a list of words, which is a local file that is identified as any input is. An earlier result, or
// its folder, gives lines of "word TAB count", and a JSON array gives its strings. A line is valid until the next one.
func ListLines(ctx context.Context, path string, takesCommas bool) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		err := readList(ctx, job.Location(path), takesCommas, func(line []byte) error {
			if !yield(line, nil) {
				return errLeftList
			}
			return nil
		})
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("%s: %w", path, pathErr.Err)
		}
		if err != nil && !errors.Is(err, errLeftList) {
			yield(nil, err)
		}
	}
}

func readList(ctx context.Context, at job.Location, takesCommas bool, take func(line []byte) error) error {
	file, err := os.Open(string(at))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	src := whole(job.File{Location: at, Size: unknownSize}, func(int64, int64) (io.ReadCloser, error) { return io.NopCloser(file), nil })
	switch {
	case info.IsDir():
		folder, err := job.ParseLocation(string(at))
		if err == nil {
			err = takeRows(result.Read(ctx, store.Folders{}, folder, false), take)
		}
		return err
	case info.Mode().IsRegular() && info.Size() > 0:
		src = whole(job.File{Location: at, Size: info.Size()}, func(offset, length int64) (io.ReadCloser, error) {
			return io.NopCloser(io.NewSectionReader(file, offset, length)), nil
		})
	}

	spec := job.Spec{Reading: job.Reading{Encoding: charset.UTF8.Name}}
	c, err := newOpener(ctx, spec, sampleMemory, new(atomic.Int64)).open(src)
	if err == nil {
		err = c.takeList(takesCommas, take)
	}
	// The advice for input would name flags that do not apply to a list.
	if _, invalid := errors.AsType[charset.InvalidError](err); invalid {
		err = cmp.Or(c.kind.Diagnose(at, c.head), errListIsNotUTF8)
	}
	return c.finish(err)
}

func (c *content) takeList(takesCommas bool, take func(line []byte) error) error {
	refuse := func(what string) error {
		return record.FileErrorf("holds %s, but a list is plain text with an entry on each line: save the entries by themselves", what)
	}
	src := c.records
	if c.kind.Archive != "" {
		return refuse("an archive")
	}
	if c.kind.Rows != nil {
		src.Fields = []string{"word"}
		table, err := c.kind.Open(src)
		if err != nil {
			return err
		}
		isResult := table.Has(0) != record.Absent
		if err := table.Close(); err != nil || !isResult {
			return cmp.Or(err, refuse("records"))
		}
		return takeRows(c.kind.Rows(src), take)
	}

	head, whole, err := src.Text.Peek(format.HeadSize)
	if err != nil {
		return err
	}
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	_, notRow := result.ParseLine(firstLine)
	switch shape := jsonrecord.ShapeOf(head, whole); {
	case shape == jsonrecord.Strings:
		return takeStrings(src, take)
	case shape == jsonrecord.Lines && notRow == nil:
		return takeRows(result.LineRows(src), take)
	case shape != jsonrecord.NotJSON, c.kind.HasRecords, c.kind.Suffix == ".json":
		return refuse("records")
	case !takesCommas && (c.kind.Suffix == ".csv" || csvrecord.IsTable(head, whole)):
		return refuse("a table")
	}
	fromUniq := bytes.HasPrefix(head, []byte(" ")) && countedLine.Match(firstLine)
	for {
		line, offset, err := src.Text.Line()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && bytes.IndexByte(line, 0) >= 0 {
			err = charset.InvalidError{}
		}
		if err == nil {
			line, err = src.Valid(line, offset)
		}
		if err == nil && fromUniq {
			line = countedLine.ReplaceAll(line, []byte("$2\t$1"))
		}
		if err == nil {
			err = take(line)
		}
		if err != nil {
			return record.AtOffset(offset, err)
		}
	}
}

func takeRows(rows iter.Seq2[*result.Row, error], take func(line []byte) error) error {
	for row, err := range rows {
		if err == nil && row.HasGroup {
			err = errors.New("cannot take its entries from a result that has groups: count them without --by or --by-file")
		}
		if err == nil {
			err = take(fmt.Appendf(nil, "%s\t%d", row.Word, row.Count))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func takeStrings(src *record.Source, take func(line []byte) error) error {
	src.Fields, src.Counted = []string{""}, 1
	items, err := jsonrecord.Open(src)
	for err == nil {
		if err = items.Next(); err == nil && items.Has(0) == record.Absent {
			err = record.FileErrorf("holds an object among its strings, but each entry of a list must be a string")
		}
		if err == nil {
			err = items.Read(0, func(item *record.Value) error { return take(bytes.Join(bytes.Fields(item.Text), []byte(" "))) })
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
