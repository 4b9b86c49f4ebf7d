//go:build unix && !linux

package store

import "errors"

func renameExclusive(_, _ string) error { return errors.ErrUnsupported }
