//go:build unix

package spill

import "os"

// createAndUnlink leaves an empty file if the process dies between its two steps.
func createAndUnlink(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, filePrefix)
	if err == nil {
		_ = os.Remove(file.Name()) // It serves just as well with a name.
	}
	return file, err
}
