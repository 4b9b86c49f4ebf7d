// Package setup turns settings into what a process works with: a connection to
// NATS, an object store, and a share of the machine for each task. The commands
// and the Go library both use it, so that they accept and refuse the same settings.
//
// The struct tags declare the commands' flags.
package setup

import (
	"errors"
	"fmt"
)

// ErrInvalid means that there is a mistake in the settings. A command exits with status 2 for it.
var ErrInvalid = errors.New("the settings are not valid")

// Invalidf formats an error that matches ErrInvalid.
func Invalidf(format string, args ...any) error {
	return WithKind(fmt.Errorf(format, args...), ErrInvalid)
}

// WithKind returns an error with the text of err, for which errors.Is also reports each of kinds.
func WithKind(err error, kinds ...error) error { return &kindError{err, kinds} }

type kindError struct {
	error
	kinds []error
}

func (e *kindError) Unwrap() []error { return append([]error{e.error}, e.kinds...) }
