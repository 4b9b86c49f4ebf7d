package input

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// These name the files that describe a dataset, in lower case. docs/input.md has the same lists.
var (
	descriptionStems    = []string{"readme", "license", "licence", "copying", "notice", "citation", "changelog"}
	descriptionSuffixes = []string{"", ".md", ".txt", ".rst", ".cff", ".bib"}
	// datasetMetadata is what Hugging Face's libraries write beside the data. It is JSON, but it holds no records.
	datasetMetadata = []string{"dataset_info.json", "dataset_infos.json", "dataset_dict.json"}
)

func baseName(at job.Location) string {
	return strings.ToLower(string(at[strings.LastIndexAny(string(at), `/\`)+1:]))
}

// IsNamedAsDescription reports whether a file has the name of one that describes a dataset, such as README.md.
func IsNamedAsDescription(at job.Location) bool {
	name := baseName(at)
	suffix := path.Ext(name)
	return slices.Contains(datasetMetadata, name) ||
		slices.Contains(descriptionSuffixes, suffix) && slices.Contains(descriptionStems, strings.TrimSuffix(name, suffix))
}

// IsDescription reports whether a file that IsNamedAsDescription really is one. It is data if it starts with a record.
func IsDescription(ctx context.Context, files store.Store, file job.File, reading job.Reading) (bool, error) {
	return isDescription(ctx, wholeFile(ctx, files, file), reading)
}

func isDescription(ctx context.Context, src source, reading job.Reading) (bool, error) {
	if src.Size == 0 || slices.Contains(datasetMetadata, baseName(src.Location)) {
		return true, nil
	}
	reading.SkipBadRecords = false
	t, err := newSample(ctx, reading)
	if err != nil {
		return false, err
	}
	// The head is read first, so that a failure of the store is not mistaken for a malformed record.
	if _, err := t.storedHead(src); err != nil {
		return false, err
	}
	t.documents = stopAtDocument{}
	_ = t.read(src) // It ends with the first record, or with what shows that there is none.
	return t.counters.Records+t.counters.SkippedRecords == 0, context.Cause(ctx)
}

type stopAtDocument struct{}

func (stopAtDocument) Begin(Document) error { return errSampled }

func (stopAtDocument) End() error { return nil }
