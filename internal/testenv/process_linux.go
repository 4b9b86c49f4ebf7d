package testenv

import (
	"os/exec"
	"syscall"
)

func signalWhenOrphaned(command *exec.Cmd, signal syscall.Signal) {
	if command.SysProcAttr == nil {
		command.SysProcAttr = new(syscall.SysProcAttr)
	}
	command.SysProcAttr.Pdeathsig = signal
}
