package format

import (
	"path"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

// These name the files that describe a dataset, in lower case. docs/input.md has the same lists.
var (
	descriptionStems    = []string{"readme", "license", "licence", "copying", "notice", "citation", "changelog"}
	descriptionSuffixes = []string{"", ".md", ".txt", ".rst", ".cff", ".bib"}
	// datasetMetadata is what Hugging Face's libraries write beside the data. It is JSON, but it holds no records.
	datasetMetadata = []string{"dataset_info.json", "dataset_infos.json", "dataset_dict.json"}
)

func baseName(at job.Location) string { return strings.ToLower(at.Base()) }

// IsNamedAsDescription reports whether a file has the name of one that describes a dataset, such as README.md.
func IsNamedAsDescription(at job.Location) bool {
	name := baseName(at)
	suffix := path.Ext(name)
	return IsDatasetMetadata(at) ||
		slices.Contains(descriptionSuffixes, suffix) && slices.Contains(descriptionStems, strings.TrimSuffix(name, suffix))
}

// IsDatasetMetadata reports whether a file's name alone shows that it only describes a dataset.
func IsDatasetMetadata(at job.Location) bool { return slices.Contains(datasetMetadata, baseName(at)) }

// JSONSurvey tells a dataset of .json files from text that has some JSON among it.
// One name cannot tell, because both a C4 shard and a package.json end in .json.
type JSONSurvey struct {
	// sample is the .json file whose fields are shown: the first that does not describe the dataset, or else the last.
	sample *job.File
	// hasOthers says that some file is neither JSON nor a description such as a README.
	hasOthers bool
}

// Add adds a file that is not empty.
func (s *JSONSurvey) Add(file job.File, k Kind) {
	switch {
	case s.hasOthers:
	case k.Suffix == ".json":
		if s.sample == nil || IsDatasetMetadata(s.sample.Location) {
			s.sample = new(file)
		}
	case !IsNamedAsDescription(file.Location):
		s.hasOthers = true
	}
}

// Dataset returns one of the files if they are a dataset that a job would count as
// plain text by mistake. A dataset is all JSON, but for its descriptions.
func (s *JSONSurvey) Dataset(reading job.Reading) *job.File {
	if !reading.IsGuessed() || s.hasOthers {
		return nil
	}
	return s.sample
}
