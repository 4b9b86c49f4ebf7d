package profile

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/wordmill/wordmill/internal/job"
)

// tallyGroups is how many groups a reducer keeps. It is well above MaxGroups,
// because a group that is among the largest in a job may rank lower in one partition.
const tallyGroups = 256

// Tally is what one reducer knows of the result. It is stored as gzipped JSON, so it has a checksum.
type Tally struct {
	Words    []job.WordCount `json:"words,omitempty"`
	Spectrum Spectrum        `json:"spectrum,omitempty"`
	// NoSpectrum says that there were more than MaxSpectrum different counts.
	NoSpectrum bool `json:"no_spectrum,omitempty"`
	// Groups holds this partition's share of its largest groups. MoreGroups says that it has others too.
	Groups     []Group `json:"groups,omitempty"`
	MoreGroups bool    `json:"more_groups,omitempty"`
	Audit
}

// AddWords offers words for the list of the most frequent.
func (t *Tally) AddWords(words []job.WordCount) {
	t.Words = job.KeepFirst(append(t.Words, words...), MaxWords)
}

// AddCount notes that some more words have a count.
func (t *Tally) AddCount(count, words uint64) {
	if t.NoSpectrum || count == 0 || words == 0 {
		return
	}
	if t.Spectrum == nil {
		t.Spectrum = Spectrum{}
	}
	if t.Spectrum[count] += words; len(t.Spectrum) > MaxSpectrum {
		t.Spectrum, t.NoSpectrum = nil, true
	}
}

// AddGroup takes a group, or a further piece of the group that was added last. It returns a
// total that a later group must exceed to be kept, or zero while there is room for all.
func (t *Tally) AddGroup(group Group) (floor uint64) {
	last := len(t.Groups) - 1
	if last >= 0 && t.Groups[last].Name == group.Name {
		t.Groups[last].add(group)
		return 0
	}
	if len(t.Groups) == 2*tallyGroups {
		t.trimGroups()
		floor = t.Groups[tallyGroups-1].Total
	}
	t.Groups = append(t.Groups, group)
	return floor
}

func (t *Tally) trimGroups() {
	t.MoreGroups = t.MoreGroups || len(t.Groups) > tallyGroups
	t.Groups = keepLargest(t.Groups, tallyGroups)
}

// Encode returns the bytes to store. Nothing may be added afterwards.
func (t *Tally) Encode() []byte {
	t.trimGroups()
	var stored bytes.Buffer
	zipper := gzip.NewWriter(&stored)
	_, _ = zipper.Write(job.Encode(t)) // A Buffer does not fail.
	_ = zipper.Close()
	return stored.Bytes()
}

// ReadTally undoes Encode.
func ReadTally(stored io.Reader) (Tally, error) {
	unzipper, err := gzip.NewReader(stored)
	if err != nil {
		return Tally{}, err
	}
	record, err := io.ReadAll(unzipper)
	if err != nil {
		return Tally{}, err
	}
	return job.Decode[Tally](record)
}
