package spill

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// openLocked keeps a file that vanishes with its handle, since Windows cannot lock a folder.
func openLocked(dir string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, LockName), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil, ErrLocked
	}
	return file, err
}
