//go:build unix && !linux

package spill

import "os"

func create(dir string) (*os.File, error) { return createAndUnlink(dir) }
