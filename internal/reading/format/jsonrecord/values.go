package jsonrecord

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/wordmill/wordmill/internal/reading/record"
)

// checkTypes refuses a record that has text which the fields would lose, or would put in the wrong group.
func (r *reader) checkTypes() error {
	for i, values := range r.values {
		for _, v := range values {
			if r.written[v.Start] == '{' && r.mayBeObjects&(1<<i) == 0 {
				return r.skippable(r.explainObject(i, v))
			}
		}
	}
	if strayed := r.stray.below & r.counted &^ r.dotted; strayed != 0 && !r.src.Reading.AllowMissingField {
		name := r.nameOf(r.stray)
		return r.skippable(fmt.Errorf("the field %q is text here and not an object: add --field %[1]s to count that text too, or --allow-missing-field to leave it out", name))
	}
	for others := r.sharedList.below &^ r.counted; others != 0; others &= others - 1 {
		if field := bits.TrailingZeros64(uint64(others)); len(r.values[field]) > 0 {
			return r.src.ListWithinRecordError(field, r.nameOf(r.sharedList), r.offset)
		}
	}
	return nil
}

func (r *reader) explainObject(field int, object place) error {
	name := r.fields[field]
	var inside []string
	r.data = r.written
	r.listFields(int(object.Start), 0, "."+name, func(name string) { inside = append(inside, name) })
	if len(inside) == 0 || field >= r.src.Counted {
		return fmt.Errorf("the field %q is an object, so name one of the fields in it, after a dot", name)
	}
	return fmt.Errorf("the field %q is an object here, so name one of the fields in it, after a dot. If it is text elsewhere, give both, as in --field %[1]s --field %s",
		name, inside[max(slices.Index(inside, name+".text"), 0)])
}

// isCounted is true for a string, a number or a boolean. The parser also keeps nulls and the starts of lists and objects, which show that a field is there.
func (r *reader) isCounted(v place) bool {
	first := r.written[v.Start]
	return !isNull(first) && first != '[' && first != '{'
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
