package jsonrecord

import (
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/reading/record"
)

// checkTypes refuses a record in which a field names an object.
func (r *reader) checkTypes() error {
	for i, values := range r.values {
		for _, v := range values {
			if r.written[v.Start] == '{' {
				return r.skippable(fmt.Errorf("the field %q is an object, so name one of the fields in it, after a dot", r.fields[i]))
			}
		}
	}
	return nil
}

// isCounted is true for a string, a number or a boolean. The parser also keeps nulls and the starts of lists, which show that a field is there.
func (r *reader) isCounted(v place) bool {
	first := r.written[v.Start]
	return !isNull(first) && first != '['
}

func (r *reader) Has(field int) record.Presence {
	switch values := r.values[field]; {
	case len(values) == 0:
		return record.Absent
	case slices.ContainsFunc(values, r.isCounted):
		return record.Filled
	}
	return record.Null
}

func (r *reader) Read(field int, take func(*record.Value) error) error {
	for _, v := range r.values[field] {
		if !r.isCounted(v) {
			continue
		}
		written := r.written[v.Start:v.End]
		text, err := r.src.Valid(written, r.offset+int64(v.Start))
		if err != nil {
			return err
		}
		// The parser may have decoded the string already, but that is of no use if it had to be repaired.
		if v.textEnd > 0 && &text[0] == &written[0] {
			text = r.texts[v.textStart:v.textEnd]
		} else {
			text = decode(text)
		}
		if err := take(r.src.Value(text, r.offset)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) ListFields(see func(name string)) {
	if r.data = r.written; r.peek(0) == '{' {
		r.listFields(0, 0, "", see)
	}
}
