//go:build unix && !linux

package mapper

import "syscall"

// dieWithParent can do nothing on this system. If the worker is killed, the mapper only finds its pipes closed.
func dieWithParent(*syscall.SysProcAttr) {}
