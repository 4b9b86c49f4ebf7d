package job

import "errors"

// Edition numbers the built-in rules by which files are read and words are found. A release that
// changes any count takes the next number, and knows no other edition than its own.
type Edition int

// CurrentEdition is that of this release.
const CurrentEdition Edition = 2

// ErrMixedEditions fails a job whose input is partly counted by other rules. One word could otherwise appear in two spellings.
var ErrMixedEditions = errors.New("an earlier release of Wordmill has counted part of this job by other rules, so it cannot be finished exactly: submit it again")
