package planner

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func listCounts(t *testing.T, files testenv.Files, input string, exclude ...string) error {
	t.Helper()
	chosen := selection{Inputs: []string{input}, Exclude: exclude}
	_, _, err := listNames(t, files.Write(t), chosen, job.Reading{InputFormat: job.CountsInput})
	return err
}

func TestIncompleteResultsAreRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ names, input, exclude, says string }{
		{names: "a/_SUCCESS a/part-r-00000 a/part-r-00001", input: "a"},
		{names: "a/part-r-00000", input: "a", says: "lacks _SUCCESS:"},
		{names: "a/part-00000", input: "a", says: "lacks _SUCCESS:"},
		{names: "a/_SUCCESS a/part-r-00001.jsonl a/part-r-00003.jsonl", input: "a", says: "lacks part-r-00000.jsonl, part-r-00002.jsonl:"},
		{names: "a/part-m-00009", input: "a", says: "lacks _SUCCESS, part-m-00000, part-m-00001, part-m-00002, part-m-00003 and 5 more:"},
		{names: "a/_SUCCESS", input: "a", says: "lacks all of its parts"},
		{names: "a/_SUCCESS a/part-r-00000 a/part-r-00000.bak", input: "a", says: "summed twice"},
		{names: "a/_SUCCESS a/part-r-00000 a/part-r-00000.bak", input: "a", exclude: "*.bak"},

		// Each folder is checked, however it was reached.
		{names: "a/1/_SUCCESS a/1/part-r-00000 a/2/part-r-00000", input: "a", says: "a/2/ is not"},
		{names: "a/1/_SUCCESS a/1/part-r-00000 a/2/part-r-00000", input: "a/*", says: "a/2/ is not"},
		{names: "a/_SUCCESS a/part-r-00000 a/2/part-r-00000", input: "a", says: "a/2/ is not"},
		{names: "a/1/_SUCCESS a/1/part-r-00000 a/2/_temporary/0/x", input: "a", says: "a/2/ is not"},
		{names: "a/1/_SUCCESS a/1/part-r-00000 a/2/part-r-00000", input: "a", exclude: "2"},

		// What the user chose part by part is taken as given.
		{names: "a/part-r-00001", input: "a/part-r-00001"},
		{names: "a/part-r-00001", input: "a/part-*"},
		{names: "a/part-r-00001", input: "*/*"},
		{names: "a/_SUCCESS a/part-r-00000 a/part-r-00001", input: "a", exclude: "*0"},

		// These are not numbered parts.
		{names: "a/monday.tsv a/tuesday.tsv", input: "a"},
		{names: "a/_SUCCESS a/day=1/part-00007-5f3a-c000.csv", input: "a"},
	} {
		files := testenv.Files{}
		for name := range strings.FieldsSeq(c.names) {
			files[name] = "w\t1\n"
		}
		err := listCounts(t, files, c.input, strings.Fields(c.exclude)...)
		if (err == nil) != (c.says == "") || err != nil && !strings.Contains(filepath.ToSlash(err.Error()), c.says) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
