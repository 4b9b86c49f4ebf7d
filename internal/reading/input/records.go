package input

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
)

const (
	// sampledRecords is the number of records whose field names are collected for a message.
	sampledRecords = 200
	// MaxGroup is the size in bytes of the longest value of the group's field, as it is written in the file.
	MaxGroup = 64 << 10

	skipCost = "--skip-bad-records skips every such record, and then its words are not counted"
)

// fieldsAndGroup lists the fields that are counted, and then that of the group if there is one.
func (t *task) fieldsAndGroup() []string {
	if t.reading.GroupField == "" {
		return t.fields
	}
	return append(slices.Clip(t.fields), t.reading.GroupField)
}

// noteField records that one of several fields exists, so that a misspelt one can fail the job.
func (t *task) noteField(field int) {
	if len(t.fields) > 1 {
		t.counters.FoundFields |= 1 << field
	}
}

// sampleFields collects the names of a record's fields, for as long as the job might fail for lack of a field.
// A task that has no fields to count only collects them, and ends with errSampled.
func (t *task) sampleFields(offset int64, list func(see func(name string))) error {
	if t.sampled < sampledRecords && !t.counters.HasFound(len(t.fields)) {
		t.sampled++
		list(t.counters.Fields.Add)
	}
	if len(t.fields) == 0 && (t.sampled == sampledRecords || offset > maxSample) {
		return errSampled
	}
	return nil
}

// keepGroup returns a valid copy of a group's name, which starts at offset.
func (t *task) keepGroup(name []byte, offset int64) ([]byte, error) {
	if len(name) > MaxGroup {
		return nil, recordError{"a group's name that is too long", offset, fmt.Errorf("the field %q must not be longer than 64 KiB", t.reading.GroupField)}
	}
	name, err := t.validText(name, offset)
	t.group = append(t.group[:0], name...)
	return t.group, err
}

func (t *task) severalGroups() error {
	return fmt.Errorf("the field %q has several values, but a record can be in only one group", t.reading.GroupField)
}

// malformed explains a record that cannot be parsed. A wrong encoding is reported first, because it can cause syntax errors.
func (t *task) malformed(record []byte, offset int64, cause error) error {
	if _, err := t.validText(charset.WholeRunes(record), offset); err != nil {
		return err
	}
	return recordError{"a malformed record", offset, cause}
}

// addValidText applies --on-invalid to a value of the record at offset, and adds it.
func (t *task) addValidText(text []byte, offset int64) error {
	text, err := t.validText(text, offset)
	if err != nil {
		return err
	}
	return t.addText(text, offset)
}

// validText applies --on-invalid to a record's bytes, which start at offset.
func (t *task) validText(text []byte, offset int64) ([]byte, error) {
	at := charset.FirstInvalid(text)
	if at < 0 {
		return text, nil
	}
	if t.reading.OnInvalid != job.ReplaceInvalid {
		return nil, charset.InvalidError{Charset: charset.UTF8, Byte: text[at], Offset: offset + int64(at)}
	}
	if err := t.budget.Resize(buffer.Repair, &t.repaired, at+len("\uFFFD")*(len(text)-at)); err != nil {
		return nil, lineError(offset, err)
	}
	written, _, err := charset.UTF8.Replacing().Transform(t.repaired, text, true)
	return t.repaired[:written], err
}

// endRecords scans the last records of a file.
func (t *task) endRecords() error {
	if t.documents != nil || t.feeder.scanner == nil {
		return nil
	}
	return t.feeder.end()
}

// readOnlyBytes avoids a copy of what may be a large value.
func readOnlyBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
