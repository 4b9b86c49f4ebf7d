package spill

import "errors"

// ErrLocked means that a live process holds a folder.
var ErrLocked = errors.New("is in use by another process")

// LockName is the file that a lock puts in its folder, on systems that need one.
const LockName = ".wordmill-lock"

// TryLock holds a folder until unlock is called or the process dies. A file
// system that has no locks gives errors.ErrUnsupported.
func TryLock(dir string) (unlock func(), err error) {
	file, err := openLocked(dir)
	if err != nil {
		return func() {}, err
	}
	return func() { _ = file.Close() }, nil
}
