package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/format/jsonrecord"
)

func (t *task) readJSONLines(text io.Reader) error { return t.readJSON(text, false) }

func (t *task) readMultilineJSON(text io.Reader) error { return t.readJSON(text, true) }

func (t *task) readJSON(text io.Reader, multiline bool) error {
	t.records.Reset(text)
	records := jsonrecord.NewReader(t.records, t.budget, jsonrecord.Options{
		Fields: t.fieldsAndGroup(), Multiline: multiline, FirstRelease: t.rules == job.FirstRules,
	})
	for {
		err := records.Next()
		if err == nil {
			err = t.countJSONRecord(records)
		}
		if err == nil {
			continue
		}
		if errors.Is(err, io.EOF) {
			return t.endRecords()
		}
		malformed, ok := errors.AsType[jsonrecord.MalformedError](err)
		if !ok {
			return lineError(records.Offset, err)
		}
		if malformed.Fatal || !t.reading.SkipBadRecords {
			return t.malformed(records.Record, records.Offset, adviseOnJSON(malformed, multiline, records.Record))
		}
		t.counters.BadRecords++
		if err := t.sampleFields(records.Offset, records.ListFields); err != nil {
			return err
		}
	}
}

func adviseOnJSON(e jsonrecord.MalformedError, multiline bool, record []byte) error {
	switch {
	case e.Fatal:
		return fmt.Errorf("%w. In a JSON array or indented JSON, the records after such an error cannot be found: repair the file, or %s", e, LeaveOut)
	case multiline || bytes.HasPrefix(record, []byte("{")) && json.Valid(record):
		return fmt.Errorf("%w. %s", e, skipCost)
	}
	return fmt.Errorf("%w. %s. If records span several lines, give --input-format json. If the file is not JSON, name its --input-format, such as csv, or %s", e, skipCost, LeaveOut)
}

func (t *task) countJSONRecord(r *jsonrecord.Reader) error {
	group, err := t.jsonGroup(r)
	if err != nil {
		return err
	}
	hasText := false
	for field := range t.fields {
		values, present := r.Values(field)
		if hasText = hasText || len(values) > 0; present {
			t.noteField(field)
		}
	}
	if !hasText || len(t.fields) > 1 {
		if err := t.sampleFields(r.Offset, r.ListFields); err != nil {
			return err
		}
	}
	if !hasText {
		t.counters.SkippedRecords++
		return nil
	}

	if err := t.beginRecord(group); err != nil {
		return err
	}
	for field := range t.fields {
		values, _ := r.Values(field)
		for _, v := range values {
			if err := t.addJSONValue(r, v); err != nil {
				return err
			}
		}
	}
	return t.endDocument()
}

func (t *task) addJSONValue(r *jsonrecord.Reader, v jsonrecord.Value) error {
	written := r.Record[v.Start:v.End]
	if charset.FirstInvalid(written) < 0 {
		return t.addText(r.Text(v), r.Offset)
	}
	repaired, err := t.validText(written, r.Offset+int64(v.Start))
	if err != nil {
		return err
	}
	return t.addText(jsonrecord.Decode(repaired), r.Offset)
}

func (t *task) jsonGroup(r *jsonrecord.Reader) ([]byte, error) {
	if t.reading.GroupField == "" {
		return nil, nil
	}
	switch values, _ := r.Values(len(t.fields)); len(values) {
	case 0:
		return nil, nil
	case 1:
		// The value is copied, because the same field may be counted too.
		v := values[0]
		written, err := t.keepGroup(r.Record[v.Start:v.End], r.Offset+int64(v.Start))
		if err != nil {
			return nil, err
		}
		return jsonrecord.Decode(written), nil
	}
	return nil, jsonrecord.MalformedError{Cause: t.severalGroups()}
}
