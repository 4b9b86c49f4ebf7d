package input

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/reading/where"
)

// label is a field that says something about a document: its group, its ID, or whether it is counted.
type label struct {
	name  string
	field int
	// values are copies of those of the current document.
	values [][]byte
}

// labels holds those of the current document.
type labels struct {
	// allLabels starts with the consulted fields, in their order. ofField has the label of each of the source's fields, or nil.
	allLabels, ofField []*label
	// naming is that of --by or --id, if the job has one. reading is the one that is being read.
	naming, reading *label
	// offset is that of the record, and copied is how many bytes its copies take.
	offset, copied int64
	// foldersAllow is false if a folder above the file fails a condition.
	foldersAllow bool
}

// addLabels makes the labels, and gives the source their fields after those that are counted.
func (c *counter) addLabels() {
	src := c.src
	c.labels, src.Conditions = labels{ofField: make([]*label, len(src.Fields), len(src.Fields)+len(c.consulted)+1)}, nil
	labelOf := func(name string) *label {
		field := slices.Index(src.Fields, name)
		if field < 0 {
			field, src.Fields, c.ofField = len(src.Fields), append(src.Fields, name), append(c.ofField, nil)
		}
		if c.ofField[field] == nil {
			c.ofField[field] = &label{name: name, field: field}
			c.allLabels = append(c.allLabels, c.ofField[field])
		}
		return c.ofField[field]
	}
	for _, name := range c.consulted {
		labelOf(name)
	}
	for _, condition := range src.Reading.Where {
		src.Conditions = append(src.Conditions, record.Condition{Test: where.NewTest(condition), Index: labelOf(condition.Field).field})
	}
	if name := cmp.Or(src.Reading.By, src.Reading.ID); name != "" {
		c.naming = labelOf(name)
	}
}

// names returns the document's groups, or else its IDs.
func (l *labels) names() [][]byte {
	if l.naming == nil {
		return nil
	}
	return l.naming.values
}

// labelByFolders is readLabels for a whole file that has no records.
func (c *counter) labelByFolders() (kept bool, err error) {
	for i, l := range c.allLabels {
		if l.values = l.values[:0]; !c.src.InPartition(l.field) {
			continue
		}
		if l.values = append(l.values, []byte(*c.src.Partitions[l.field])); i < len(c.consulted) {
			c.src.Counters.FoundConsulted |= 1 << i
		}
	}
	if kept, err = c.meetsConditions(); !kept && c.src.Start == 0 {
		c.src.Counters.LeftOut++
	}
	return kept, err
}

// readLabels reports whether the record is to be counted.
func (c *counter) readLabels(r record.Reader) (kept bool, err error) {
	c.copied = 0
	for _, c.reading = range c.allLabels {
		c.reading.values = c.reading.values[:0]
		if err := r.Read(c.reading.field, c.takeLabel); err != nil {
			return false, err
		}
	}
	if kept, err = c.meetsConditions(); !kept {
		c.src.Counters.LeftOut++
		return false, err
	}
	for _, name := range c.names() {
		if len(name) > group.MaxName {
			what, flag := "a group's name", "--by"
			if c.src.Reading.By == "" {
				what, flag = "an ID", "--id"
			}
			return false, record.Error{What: what + " that is too long", Offset: c.offset, Cause: fmt.Errorf(
				"the field %q must not be longer than %d KiB: choose another field for %s", c.naming.name, group.MaxName>>10, flag)}
		}
	}
	if c.src.Reading.By != "" && r.Has(c.naming.field) == record.Absent {
		c.src.Counters.Ungrouped++
	}
	return true, nil
}

// meetsConditions fails on a value that cannot be tested, but only if no other condition leaves its record out.
func (c *counter) meetsConditions() (bool, error) {
	var untested error
	for i := range c.src.Conditions {
		condition := &c.src.Conditions[i]
		switch holds, err := condition.Holds(c.ofField[condition.Index].values...); {
		case !c.foldersAllow, !holds && err == nil:
			return false, nil
		case untested == nil && err != nil:
			untested = record.Error{What: "a record that cannot be tested", Offset: c.offset, Cause: err}
		}
	}
	return untested == nil, untested
}

func (c *counter) keepLabel(value *record.Value) error {
	l := c.reading
	switch c.offset = value.Offset; {
	case value.Stream != nil:
		return record.FileErrorf("has its documents in the field %q, so that cannot name a group or be tested: choose another field for --by, --id or --where", l.name)
	case len(l.values) == 0 && len(value.Text) <= group.MaxName:
		// Most labels have one short value, which goes into the memory of the last.
		l.values = slices.Grow(l.values, 1)[:1]
		l.values[0] = append(l.values[0][:0], value.Text...)
		return nil
	}
	return c.keepCopy(&l.values, value)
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
	names := c.names()
	slices.SortFunc(names, bytes.Compare)
	for nth, name := range slices.CompactFunc(names, bytes.Equal) {
		err := c.documents.Begin(Document{File: c.src.Location, IsRecord: true, Repeats: nth > 0, Name: name})
		for i := 0; i < len(texts) && err == nil; i++ {
			err = c.addValue(c.src.Value(texts[i], c.offset))
		}
		if err == nil {
			err = c.documents.End()
		}
		if err != nil {
			return err
		}
	}
	c.naming.values = nil
	return nil
}
