package store

import (
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

// errShort means that an object ends before the range that was asked for does.
var errShort = fmt.Errorf("is shorter than expected, so it %w", ErrChanged)

// predicates read as the rest of a sentence about an object.
var predicates = []error{ErrNotFound, ErrChanged, ErrTaken, ErrHandleGone, errShort}

// locate puts an object's name before its error, if there is one.
func locate(at job.Location, err error) error {
	switch {
	case err == nil:
		return nil
	case slices.Contains(predicates, err):
		return fmt.Errorf("%s %w", at, err)
	}
	return fmt.Errorf("%s: %w", at, err)
}

// DamagedError means that the store has spoilt or lost a handle's bytes, as MinIO
// may if it crashes while publishing them.
type DamagedError struct{ Handle job.Handle }

func (DamagedError) Error() string { return "the store has damaged the staged upload" }
