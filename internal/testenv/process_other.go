//go:build !linux

package testenv

import (
	"os/exec"
	"syscall"
)

func signalWhenOrphaned(*exec.Cmd, syscall.Signal) {}
