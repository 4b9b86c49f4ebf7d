package job

import "errors"

// Edition numbers the built-in rules by which files are read and words are found. A release that
// changes any count takes the next number, and knows no other edition than its own.
type Edition int

// CurrentEdition is that of this release.
const CurrentEdition Edition = 3

// ErrMixedEditions fails a job whose input is partly counted by other rules. One word could otherwise appear in two spellings.
var ErrMixedEditions = errors.New("an earlier release of Wordmill has counted part of this job by other rules, so it cannot be finished exactly: submit it again")

// HasManifest reports whether the job's result describes itself. That came with the third edition, and the submit of an earlier job would not expect the file.
func (s Spec) HasManifest() bool { return s.Edition >= 3 }
