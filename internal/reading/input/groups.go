package input

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// groups holds the groups of the current document.
type groups struct {
	// groupField is the index of the field that names them, or -1.
	groupField int
	// names are copies of its values, and groupOffset is the offset of those.
	names       [][]byte
	groupOffset int64
	// copied is how many bytes the copies of the current record take.
	copied int64
}

func (c *counter) readGroups(r record.Reader) error {
	if c.groupField < 0 {
		return nil
	}
	if r.Has(c.groupField) == record.Absent {
		c.src.Counters.Ungrouped++
	}
	c.names, c.copied = c.names[:0], 0
	return r.Read(c.groupField, c.takeGroup)
}

func (c *counter) keepGroup(value *record.Value) error {
	switch by := c.src.Reading.By; {
	case value.Stream != nil:
		return record.FileErrorf("has its documents in the field %q, so that cannot name a group: choose another field for --by", by)
	case len(value.Text) > group.MaxName:
		return record.Error{What: "a group's name that is too long", Offset: value.Offset, Cause: fmt.Errorf(
			"the field %q must not be longer than %d KiB: choose another field for --by", by, group.MaxName>>10)}
	case len(c.names) == 0:
		// Most records have one group, whose name goes into the memory of the last.
		c.names, c.groupOffset = slices.Grow(c.names, 1)[:1], value.Offset
		c.names[0] = append(c.names[0][:0], value.Text...)
		return nil
	}
	return c.keepCopy(&c.names, value)
}

func (c *counter) keepCopy(in *[][]byte, value *record.Value) error {
	const perCopy = 64
	c.copied += int64(len(value.Text) + perCopy)
	if err := c.src.Budget.Hold(buffer.Groups, c.copied); err != nil {
		return record.AtOffset(value.Offset, err)
	}
	*in = append(*in, bytes.Clone(value.Text))
	return nil
}

// countInEachGroup counts a record whose field of groups is a list. A name that is there twice counts once.
func (c *counter) countInEachGroup(r record.Reader) error {
	var texts [][]byte
	if err := c.readFields(r, func(value *record.Value) error { return c.keepCopy(&texts, value) }); err != nil {
		return err
	}
	slices.SortFunc(c.names, bytes.Compare)
	for _, name := range slices.CompactFunc(c.names, bytes.Equal) {
		err := c.documents.Begin(Document{File: c.src.Location, IsRecord: true, Group: name})
		for i := 0; i < len(texts) && err == nil; i++ {
			err = c.addValue(c.src.Value(texts[i], c.groupOffset))
		}
		if err == nil {
			err = c.documents.End()
		}
		if err != nil {
			return err
		}
	}
	c.names = nil
	return nil
}
