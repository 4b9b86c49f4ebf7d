// Package result owns the files of a result: their names, their formats, how they are
// written and read, and what makes a folder of them complete.
//
// A Part writes the words of a merge as lines, or as the rows of a table. For a result by descending count, a
// Ranker first sorts each partition into a ranking, and a merge of the rankings
// goes to the Part. Both are a shuffle.Sink. In a job that counts by group, what they
// call a word is a key of package group, and each group is ranked by itself.
package result

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/wordmill/wordmill/internal/job"
)

const (
	// SuccessName is the empty file that marks a result as complete.
	SuccessName = "_SUCCESS"
	// ManifestName is the file that holds a result's Manifest. The dot makes other programs pass over it.
	ManifestName = ".wordmill.json"
)

// IsMarker reports whether a file of a result holds no counts.
func IsMarker(name string) bool { return name == SuccessName || name == ManifestName }

// PartName names one of a result's parts.
func PartName(w job.Writing, part int) string {
	name := fmt.Sprintf("part-r-%05d%s", part, formatOf(w.Format).suffix)
	if w.Format == job.ParquetRows {
		return name // Its codec compresses the pages inside the file.
	}
	return name + codecOf(w.Compress).suffix
}

// PartNames lists the parts of a job's result.
func PartNames(spec job.Spec) (names []string) {
	for part := range spec.Parts() {
		names = append(names, PartName(spec.Writing, part))
	}
	return names
}

// FileNames lists the files of a job's result in the order in which they are published.
func FileNames(spec job.Spec) []string {
	if spec.HasManifest() {
		return append(PartNames(spec), ManifestName, SuccessName)
	}
	return append(PartNames(spec), SuccessName)
}

// numberedPart matches the parts that Wordmill and Hadoop write: a prefix, a number and any suffixes.
// It does not match Spark's part-00000-<uuid>, whose numbers have gaps where partitions were empty.
var numberedPart = regexp.MustCompile(`^(part-(?:[mr]-)?)(\d{5})(\..*)?$`)

func partNumber(name string) (number int, isPart bool) {
	match := numberedPart.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	number, _ = strconv.Atoi(match[2])
	return number, true
}

// IsPartName reports whether a job could have written a part of exactly this name.
// --overwrite deletes such files, so a user's part-r-00000.bak must not match.
func IsPartName(name string) bool {
	number, isPart := partNumber(name)
	return isPart && slices.ContainsFunc(formats, func(f partFormat) bool {
		return slices.ContainsFunc(codecs, func(c codec) bool {
			return name == PartName(job.Writing{Format: f.stored, Compress: c.stored}, number)
		})
	})
}
