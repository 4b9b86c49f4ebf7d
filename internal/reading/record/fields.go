package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

// IgnoresCase reports whether a field may go by a name in another letter case, if none matches exactly. It may
// not if the job has another field that differs from it only so, since both would then count the same text.
func (s *Source) IgnoresCase(field int) bool {
	name := s.Fields[field]
	return !slices.ContainsFunc(s.Fields, func(other string) bool { return other != name && strings.EqualFold(other, name) })
}

// FindColumn returns the index of a field among the names of a table's columns, or -1. It fails if two columns have the name.
func (s *Source) FindColumn(field int, names []string) (int, error) {
	name := s.Fields[field]
	if !slices.Contains(names, name) {
		name = strings.TrimSpace(name)
	}
	anyCase := !slices.Contains(names, name) && s.IgnoresCase(field)
	matches := func(other string) bool {
		return name != "" && (other == name || anyCase && strings.EqualFold(other, name))
	}
	at := slices.IndexFunc(names, matches)
	if at >= 0 && slices.ContainsFunc(names[at+1:], matches) {
		return 0, FileErrorf("has two columns that are named %q: rename one of them", name)
	}
	return at, nil
}

// InPartition reports whether the file's folders give a field its value.
func (s *Source) InPartition(field int) bool {
	return len(s.Partitions) > 0 && s.Partitions[field] != nil
}

// MayLackFields reports whether the file is read even if its records have none of the counted fields.
func (s *Source) MayLackFields() bool {
	needsOwn := false
	for field := range s.Counted {
		needsOwn = needsOwn || !s.InPartition(field)
	}
	return !needsOwn || s.Reading.Field != "" && (s.Reading.AllowMissingField || s.InTable)
}

// LacksField is the error for a file that has records and none of the counted fields, or for any such file if the job names no field.
// lacks leads up to the field's name, and others are the fields that the file has.
func (s *Source) LacksField(lacks string, others job.FieldNames) error {
	return FieldError{s.explainLack(lacks, others), others}
}

func (s *Source) explainLack(lacks string, others job.FieldNames) error {
	var has, otherwise string
	if s.Reading.Field == "" {
		if others != "" {
			has = fmt.Sprintf(" (it has %s)", others)
		}
		if !s.ReadsRanges {
			otherwise = ". With --input-format text, every file is counted as plain text, including the field names and punctuation of JSON"
		}
		return FileErrorf("holds records: name the field to count with --field%s%s", has, otherwise)
	}
	if has = "check the name"; others != "" {
		has = fmt.Sprintf("choose a --field among %s (the flag may be repeated)", others)
	}
	if list, nested := others.Holding(s.Fields[0]); nested && s.Reading.Records == "" && !s.ReadsRanges {
		has += fmt.Sprintf(", make records of the items of a list with --records %q", list)
	}
	return FileErrorf("%s %q: %s, skip the file's records with --allow-missing-field%s", lacks, s.Fields[0], has, OrLeaveOut(s.Location))
}

// ListWithinRecordError is for a text and another field that come from the items of one list, as the content and the role of a chat's messages do.
func (s *Source) ListWithinRecordError(field int, list string, offset int64) error {
	const advice = "in JSON, give --records %s, and name the fields as they are within an item"
	if name := s.Fields[field]; name != s.Reading.By {
		return Error{"a record whose items differ in a field", offset, fmt.Errorf(
			"%q and --field both name something in each item of %q, but --where and --id apply to whole records: "+advice, name, list, list)}
	}
	return Error{"a record whose items are in different groups", offset, fmt.Errorf(
		"--by %s and --field both name something in each item of %q, so every group would get the text of all items: "+advice, s.Reading.By, list, list)}
}

// WithPartitions returns a Reader in which a record that lacks a field has the value that its folders give.
func WithPartitions(r Reader, src *Source) Reader {
	if len(src.Partitions) == 0 {
		return r
	}
	return partitioned{r, src}
}

type partitioned struct {
	Reader
	src *Source
}

func (p partitioned) Has(field int) Presence {
	switch own := p.Reader.Has(field); {
	case own != Absent || !p.src.InPartition(field):
		return own
	case *p.src.Partitions[field] == "":
		return Null
	}
	return Filled
}

func (p partitioned) Read(field int, take func(*Value) error) error {
	if p.Reader.Has(field) != Absent || p.Has(field) != Filled {
		return p.Reader.Read(field, take)
	}
	return take(p.src.Value([]byte(*p.src.Partitions[field]), 0))
}
