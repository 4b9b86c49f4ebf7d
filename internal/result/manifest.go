package result

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// manifestVersion is stamped on every manifest that this release writes. Adding a field that a reader may ignore needs no new version.
const manifestVersion = 1

// Manifest says how a result was made, and what it consists of. It holds no time, ID or
// other trace of how the job ran, so that equal jobs give equal folders.
type Manifest struct {
	Version int         `json:"version"`
	Edition job.Edition `json:"edition"`
	// Audit is set if the rows are not words with their counts.
	Audit job.Audit `json:"audit,omitempty"`
	// Reading says how the input became text. It may differ among results that are added up.
	Reading job.Reading `json:"reading"`
	// Basis is nil for a sum of results of which none had one.
	Basis   *job.Basis `json:"counting"`
	Grouped bool       `json:"grouped"`
	Ranked  bool       `json:"ranked"`
	// Cut is nil if the result has every row.
	Cut    *job.Cut   `json:"cut"`
	Totals Totals     `json:"totals"`
	Parts  []PartSize `json:"parts"`
}

// Totals are those of the job's summary.
type Totals struct {
	Documents int64  `json:"documents"`
	Words     uint64 `json:"words"`
	// Distinct is nil if the settings allow pruning, since it is then a matter of the splits whether the job learns it.
	Distinct *uint64 `json:"distinct,omitempty"`
	Written  uint64  `json:"written"`
}

// PartSize names a part and gives its size in bytes.
type PartSize struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// NewManifest describes the result of a job whose tasks have all committed.
func NewManifest(spec job.Spec, counters job.Counters, parts []job.Handle) Manifest {
	m := Manifest{
		Version: manifestVersion, Edition: spec.Edition, Audit: spec.Counting.Audit(), Reading: spec.Reading, Basis: basisOf(spec, counters),
		Grouped: spec.Grouped(), Ranked: spec.Writing.Ranked,
		Totals: Totals{Documents: counters.Documents, Words: counters.Words, Written: counters.Written},
	}
	if !spec.Traits().CanPruneRare && m.Audit == "" {
		m.Totals.Distinct = &counters.Distinct
	}
	own, earlier := m.cutBy(spec.Writing), spec.Summed.Cut
	if cut := (job.Cut{Top: cmp.Or(own.Top, earlier.Top), MinCount: max(own.MinCount, earlier.MinCount)}); cut != (job.Cut{}) {
		m.Cut = &cut
	}
	for i, part := range parts {
		m.Parts = append(m.Parts, PartSize{PartName(spec.Writing, i), part.Size})
	}
	return m
}

// cutBy leaves out the limits that are known to have removed no count.
func (m Manifest) cutBy(w job.Writing) (cut job.Cut) {
	if distinct := m.Totals.Distinct; distinct != nil && m.Totals.Written >= *distinct {
		return cut
	}
	if m.Totals.Written >= w.Top {
		cut.Top = w.Top
	}
	if w.MinCount > 1 {
		cut.MinCount = w.MinCount
	}
	return cut
}

func basisOf(spec job.Spec, counters job.Counters) *job.Basis {
	if spec.Reading.InputFormat == job.CountsInput {
		return spec.Summed.Basis
	}
	c := spec.Counting
	b := &job.Basis{
		Tokenizer: c.Tokenizer, Regex: c.Regex, Dictionary: c.Dictionary, Phrases: c.Phrases, Vocabulary: c.Vocabulary, Overlap: c.Overlap,
		StopWords: withDigest(nil, c.StopWords),
		Lowercase: c.Lowercase, MinLength: c.MinLength, NGram: c.NGram, ShortestNGram: c.ShortestNGram,
		CountDocuments: c.CountDocuments, By: spec.Reading.By, ByFile: c.ByFile,
	}
	if c.Mapper != "" {
		b.Mapper = fmt.Sprintf("%x", sha256.Sum256([]byte(c.Mapper)))
	}
	switch traits := spec.Traits(); {
	case !traits.HasSpans:
	case spec.Reading.Field != "" || counters.Records > 0:
		b.Span = traits.RecordSpan
	default:
		b.Span = traits.TextSpan
	}
	return b
}

// withDigest adds a digest, unless it is empty, to a sorted set of them.
func withDigest(set []string, digest string) []string {
	if digest == "" {
		return set
	}
	return slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(set), digest))))
}

// Write writes the manifest as indented JSON.
func (m Manifest) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(m)
}

// DecodeManifest reads what Write wrote in this release or an earlier one. at names it in errors.
func DecodeManifest(at job.Location, from io.Reader) (*Manifest, error) {
	const mostBytes = 1 << 20
	data, err := io.ReadAll(io.LimitReader(from, mostBytes))
	if err != nil {
		return nil, err
	}
	var m Manifest
	switch err := json.Unmarshal(data, &m); {
	case m.Version > manifestVersion || m.Edition > job.CurrentEdition:
		return nil, fmt.Errorf("%s describes a result of a newer release of Wordmill: upgrade to read it", at)
	case err != nil || m.Version < 1 || len(m.Parts) == 0:
		return nil, fmt.Errorf("%s is damaged: copy or count the result again", at)
	}
	return &m, nil
}

// LoadManifest reads the manifest at a location.
func LoadManifest(ctx context.Context, files store.Store, at job.Location) (*Manifest, error) {
	object, err := files.Stat(ctx, at)
	if err != nil {
		return nil, err
	}
	stored, err := files.Open(ctx, at, object.Version, 0, object.Size)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	return DecodeManifest(at, stored)
}
