package planner

import (
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestADatasetsDescriptionsArePassedOverButNeverItsData(t *testing.T) {
	t.Parallel()
	const record = `{"text": "a"}` + "\n"
	dir := testenv.Files{
		"set/README.md": "[![badge](x)]\n" + record, "set/LICENSE": "MIT", "set/dataset_info.json": record, "set/train.jsonl": record,
		"set/README.jsonl": "damaged", "set/license.txt": "{}\n" + record, "set/notice": "[" + record + "]", "info/dataset_info.json": record,
	}.Write(t)
	for input, want := range map[string]string{
		"set": "set/README.jsonl set/train.jsonl set/license.txt set/notice", "set/README.md": "set/README.md", "info": "info/dataset_info.json",
	} {
		got, _, err := listNames(t, dir, selection{Inputs: []string{input}}, job.Reading{Field: "text", SkipBadRecords: true})
		if err != nil || got != want {
			t.Errorf("%s gave %q, %v, want %q", input, got, err, want)
		}
	}
}
