package testenv

import (
	"os/exec"
	"syscall"
)

func signalWhenOrphaned(command *exec.Cmd, signal syscall.Signal) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: signal}
}
