package job

import (
	"fmt"
	"regexp"
)

// SuccessName is the empty file that marks an output as complete.
const SuccessName = "_SUCCESS"

// LineFormat is how a word and its count are written.
type LineFormat string

// The formats of a part's lines.
const (
	TSVLines  LineFormat = ""
	JSONLines LineFormat = "jsonl"
)

// PartCodec is how a part is compressed.
type PartCodec string

// The ways to compress a part.
const (
	PlainParts PartCodec = ""
	GzipParts  PartCodec = "gzip"
	ZstdParts  PartCodec = "zstd"
)

// Writing says how the totals become output files. The zero value is Hadoop's way.
type Writing struct {
	// MinCount leaves out the words whose totals are lower.
	MinCount uint64 `json:"min_count,omitempty"`
	// Ranked asks for one part, by falling count and then in byte order.
	Ranked bool `json:"ranked,omitempty"`
	// Top, unless zero, ends a ranking after so many words.
	Top      uint64     `json:"top,omitempty"`
	Format   LineFormat `json:"format,omitempty"`
	Compress PartCodec  `json:"compress,omitempty"`
}

var (
	partPattern    = regexp.MustCompile(`^part-r-\d{5}(\.[a-z.]+)?$`)
	formatSuffixes = map[LineFormat]string{JSONLines: ".jsonl"}
	codecSuffixes  = map[PartCodec]string{GzipParts: ".gz", ZstdParts: ".zst"}
)

// IsPartName reports whether some job could have written a part of this name.
func IsPartName(name string) bool { return partPattern.MatchString(name) }

// Parts says how many parts the output has.
func (s Spec) Parts() int {
	if s.Writing.Ranked {
		return 1
	}
	return s.Reducers
}

// PartName names one of the output's parts.
func (s Spec) PartName(part int) string {
	return fmt.Sprintf("part-r-%05d%s%s", part, formatSuffixes[s.Writing.Format], codecSuffixes[s.Writing.Compress])
}

// OutputNames lists the job's output files in the order in which they are published.
func (s Spec) OutputNames() []string {
	var names []string
	for part := range s.Parts() {
		names = append(names, s.PartName(part))
	}
	return append(names, SuccessName)
}
