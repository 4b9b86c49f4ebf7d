package main

import (
	"strings"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/presenting/printable"
)

func describeInput(s wordmill.Summary) string {
	text := printable.Count(s.Files, "file") + ", " + printable.Size(s.InputBytes)
	if s.Documents > 0 {
		text += ", " + printable.Count(s.Documents, "document")
	}
	text = row("input", text)
	if s.SkippedNames > 0 {
		text += row("skipped", listSome(s.FirstSkipped, s.SkippedNames)+" (dot names and bookkeeping files are read only with --hidden, and pipes only if named)")
	}
	if s.PassedOver > 0 {
		text += row("skipped", listSome(s.FirstPassedOver, s.PassedOver)+" (passed over: files that describe a dataset hold no records)")
	}
	return text + describeMembers(s) + describeRecords(s) + describeLeftOut(s)
}

func describeLeftOut(s wordmill.Summary) string {
	var parts []string
	if s.LeftOut > 0 && s.Records == 0 {
		parts = append(parts, printable.Count(s.LeftOut, "document"))
	} else if s.LeftOut > 0 {
		parts = append(parts, printable.Count(s.LeftOut, "record"))
	}
	if s.LeftOutFiles > 0 {
		parts = append(parts, printable.Count(s.LeftOutFiles, "file")+" in other partitions")
	}
	if len(parts) == 0 {
		return ""
	}
	return row("left out", strings.Join(parts, " and ")+", by --where")
}

func describeMembers(s wordmill.Summary) string {
	if s.Members+s.SkippedMembers == 0 {
		return ""
	}
	text := printable.Commas(s.Members) + " read"
	if s.SkippedMembers > 0 {
		text += "; skipped " + listSome([]string{s.FirstSkippedMember}, s.SkippedMembers) + " (hidden names, or files that describe a dataset)"
	}
	return row("members", text)
}

func listSome(first []string, total int64) string {
	names := strings.Join(first, ", ")
	if more := total - int64(len(first)); more > 0 {
		names += " and " + printable.Commas(more) + " more"
	}
	return names
}

func describeRecords(s wordmill.Summary) string {
	if s.Records+s.SkippedRecords+s.BadRecords == 0 {
		return ""
	}
	text := printable.Commas(s.Records) + " counted"
	if s.SkippedRecords > 0 {
		text += ", " + printable.Commas(s.SkippedRecords) + " skipped because the field is absent or null"
	}
	if s.BadRecords > 0 {
		text += ", " + printable.Commas(s.BadRecords) + " skipped as malformed"
	}
	return row("records", text)
}
