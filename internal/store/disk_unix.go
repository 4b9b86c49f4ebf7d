//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// renameNew moves a file to a name that must be free, or fails with fs.ErrExist.
// File systems differ in how that can be done: NFS has no exclusive rename, and
// many FUSE mounts have no hard links either.
func renameNew(from, to string) (err error) {
	for _, rename := range []func(from, to string) error{renameExclusive, renameByLink, renameUnderLock} {
		if err = rename(from, to); !isUnsupported(err) {
			break
		}
	}
	return err
}

func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EPERM)
}

func renameByLink(from, to string) error {
	if err := os.Link(from, to); err != nil {
		return err
	}
	if err := os.Remove(from); !isMissing(err) {
		return err
	}
	return nil
}

// renameUnderLock keeps other publishers out between its look and its rename.
func renameUnderLock(from, to string) error {
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	} else if !isMissing(err) {
		return err
	}
	return os.Rename(from, to)
}

// syncFolder makes a folder's entries durable, where the system lets this user ask for that.
func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err == nil {
		defer folder.Close()
		err = folder.Sync()
	}
	if isUnsupported(err) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
