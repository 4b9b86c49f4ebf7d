package setup

import (
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
)

// ErrUnexpectedWords means that a job with --expect-none has succeeded, and its result is not empty.
var ErrUnexpectedWords = errors.New("--expect-none was given, but something was found")

// CheckExpectation fails with ErrUnexpectedWords if a job found words although it expected none.
func CheckExpectation(status job.Status) error {
	if !status.FoundUnexpected() {
		return nil
	}
	return fmt.Errorf("%w: see the result", ErrUnexpectedWords)
}
