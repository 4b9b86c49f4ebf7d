//go:build !linux

package hugepage

// Advise does nothing, since only Linux takes such advice.
func Advise([]byte) {}
