// Package spill provides temporary disk space that does not outlast its process.
package spill

import (
	"cmp"
	"fmt"
	"io"
	"os"
)

const filePrefix = "wordmill-spill-"

// File is a temporary file that disappears when it is closed or its process dies.
type File struct{ file *os.File }

// Create makes a File in dir, or in the system's temporary folder if dir is empty.
func Create(dir string) (*File, error) {
	file, err := create(cmp.Or(dir, os.TempDir()))
	if err != nil {
		return nil, advise(err)
	}
	return &File{file}, nil
}

// Write names --spill-dir in its error, as when the disk is full.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, advise(err)
}

// WriteAt is Write at an offset.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, advise(err)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) { return f.file.ReadAt(p, offset) }

// OpenRange returns a reader of a range of the file. Closing it leaves the file open.
func (f *File) OpenRange(offset, length int64) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(f.file, offset, length)), nil
}

// Close frees the file's space.
func (f *File) Close() error { return f.file.Close() }

// Check says why dir cannot take a temporary file at present, as when it is missing, read-only or full.
func Check(dir string) error {
	file, err := Create(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	var block [16 << 10]byte
	_, err = file.Write(block[:])
	return err
}

// advise adds to an error, if there is one, how the user can move the temporary files.
func advise(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (--spill-dir chooses the folder)", err)
}
