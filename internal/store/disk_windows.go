package store

import (
	"cmp"

	"golang.org/x/sys/windows"
)

// renameNew moves a file to a name that must be free, or fails with fs.ErrExist.
func renameNew(from, to string) error {
	source, sourceErr := windows.UTF16PtrFromString(from)
	target, targetErr := windows.UTF16PtrFromString(to)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	return windows.MoveFileEx(source, target, windows.MOVEFILE_WRITE_THROUGH)
}

// syncFolder has nothing to do, since renameNew writes through.
func syncFolder(string) error { return nil }
