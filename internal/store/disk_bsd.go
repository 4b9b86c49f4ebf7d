//go:build unix && !linux

package store

import (
	"errors"
	"os"
)

func renameExclusive(_, _ string) error { return errors.ErrUnsupported }

func startWriteBack(*os.File, int64, int64) {}
