//go:build unix && !linux

package mapper

import "syscall"

// dieWithUs has no means here. A mapper whose worker is killed finds its pipes closed.
func dieWithUs(*syscall.SysProcAttr) {}
